import json

import pandas as pd

documents, chunks, entities, relations = (
    pd.read_parquet(f"output/{table}.parquet")
    for table in ("documents", "text_units", "entities", "relationships")
)
survey = {
    "documents": chunks[chunks.id.isin(entities.text_unit_ids.explode())].document_id.nunique(),
    "words": sum(len(text.split()) for text in documents.text),
    "names": entities.title.tolist(),
    "relations": len(relations),
}
print(json.dumps(survey))
