"""Entities by spaCy, relations by its default patterns, and a graph without merging.

It runs in one thread, which is its own choice for spaCy. It has no store, so the result is pickled.
"""

import pickle
from pathlib import Path

from semantica.kg import GraphBuilder
from semantica.semantic_extract import NERExtractor, RelationExtractor

names, relations = NERExtractor(method="ml", model="en_core_web_sm"), RelationExtractor(method="pattern")
texts, found = [file.read_text("utf-8") for file in sorted(Path("documents").iterdir())], []
for text in texts:
    entities = names.extract_entities(text)
    found.append({"entities": entities, "relationships": relations.extract_relations(text, entities)})
read = [text for text, one in zip(texts, found, strict=True) if one["entities"]]
graph = GraphBuilder(merge_entities=False, resolve_conflicts=False).build(sources=found)
Path("semantica.pickle").write_bytes(pickle.dumps((read, graph)))
