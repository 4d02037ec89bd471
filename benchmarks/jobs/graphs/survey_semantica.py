import json
import pickle
from pathlib import Path

texts, graph = pickle.loads(Path("semantica.pickle").read_bytes())
# When spaCy fails it turns to patterns without a word, so only what spaCy found counts.
names = [one["name"] for one in graph["entities"] if one["metadata"].get("extraction_method") == "ml"]
words = sum(len(text.split()) for text in texts)
survey = {"documents": len(texts), "words": words, "names": names, "relations": len(graph["relationships"])}
print(json.dumps(survey))
