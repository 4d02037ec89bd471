"""Its standard chunks, entities by spaCy, relations by its default patterns, and a graph without merging.

Chunks halve its time on long documents. It runs in one thread, which is its own choice for spaCy. It keeps
the graph in memory, so the result is pickled for the survey.
"""

import pickle
from pathlib import Path

from semantica.kg import GraphBuilder
from semantica.semantic_extract import NERExtractor, RelationExtractor
from semantica.split import TextSplitter

splitter = TextSplitter(method="recursive", chunk_size=1000, chunk_overlap=0)
names, relations = NERExtractor(method="ml", model="en_core_web_sm"), RelationExtractor(method="pattern")


def extract(text):
    entities = names.extract_entities(text)
    return {"entities": entities, "relationships": relations.extract_relations(text, entities)}


read, sources = [], []
for file in sorted(Path("documents").iterdir()):
    text = file.read_text("utf-8")
    found = [extract(chunk.text) for chunk in splitter.split(text)]
    sources += found
    if any(chunk["entities"] for chunk in found):
        read.append(text)
graph = GraphBuilder(merge_entities=False, resolve_conflicts=False).build(sources=sources)
Path("semantica.pickle").write_bytes(pickle.dumps((read, graph)))
