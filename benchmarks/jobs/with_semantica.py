"""Entities by spaCy, relations by its default patterns, and a graph without merging, in one process."""

import sys
from pathlib import Path

from semantica.kg import GraphBuilder
from semantica.semantic_extract import NERExtractor, RelationExtractor

names, relations = NERExtractor(method="ml", model="en_core_web_sm"), RelationExtractor(method="pattern")
found = []
for file in sorted(Path(sys.argv[1]).glob("*.txt")):
    text = file.read_text(errors="replace")
    entities = names.extract_entities(text)
    found.append({"entities": entities, "relationships": relations.extract_relations(text, entities)})
graph = GraphBuilder(merge_entities=False, resolve_conflicts=False).build(sources=found)
methods = {entity.metadata.get("extraction_method") for one in found for entity in one["entities"]}
print(len(graph["entities"]), "entities by", *methods, "and", len(graph["relationships"]), "relations")
