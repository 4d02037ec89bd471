import json

from factloom import KnowledgeBase

with KnowledgeBase() as kb:
    entities = [entity for entity in kb.iter_entities() if entity.iri]  # the rest are dates and numbers
    survey = {
        "documents": len({mention.source for entity in entities for mention in entity.mentions}),
        "words": sum(len(kb.text(source).split()) for source in kb.sources()),
        "names": sorted(entity.label for entity in entities),
        "relations": sum(1 for _ in kb.iter_facts()),
    }
print(json.dumps(survey))
