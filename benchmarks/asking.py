"""How often `ask` finds the sentence that answers a question, beside plain full-text search.

    python -m benchmarks.asking [WORKSPACE_TO_KEEP]

The corpus is the 500 documents of Re-DocRED dev. Questions come from the gold facts of the last 100, which
the extractor never trained on, through a template for each relation. A sentence supports an answer if the
gold lists it as evidence and it mentions the answer.
"""

import json
import random
import re
import sqlite3
import sys
import tempfile
import time
from collections import defaultdict
from itertools import accumulate
from pathlib import Path
from statistics import median

from factloom import KnowledgeBase, build_knowledge_base
from training.docred import VALIDATION_START, join

DEV = Path(__file__).parents[2] / "shared" / "data" / "redocred" / "dev_revised.json"
QUESTIONS, TARGET = 50, 0.9
TEMPLATES = {
    "P17": "Which country is {} in?",
    "P19": "Where was {} born?",
    "P20": "Where did {} die?",
    "P22": "Who was the father of {}?",
    "P26": "Who was {} married to?",
    "P27": "What nationality is {}?",
    "P40": "Who are the children of {}?",
    "P50": "Who wrote {}?",
    "P54": "Which team did {} play for?",
    "P57": "Who directed {}?",
    "P69": "Where did {} study?",
    "P86": "Who composed {}?",
    "P102": "Which party did {} belong to?",
    "P108": "Who did {} work for?",
    "P112": "Who founded {}?",
    "P127": "Who owns {}?",
    "P131": "Where is {} located?",
    "P159": "Where is {} based?",
    "P161": "Who appears in {}?",
    "P162": "Who produced {}?",
    "P166": "What award did {} win?",
    "P175": "Who performed {}?",
    "P176": "Who made {}?",
    "P178": "Who developed {}?",
    "P264": "Which label released {}?",
    "P361": "What is {} part of?",
    "P463": "What is {} a member of?",
    "P569": "When was {} born?",
    "P570": "When did {} die?",
    "P571": "When was {} founded?",
    "P577": "When did {} come out?",
    "P607": "Which war did {} fight in?",
    "P3373": "Who is a sibling of {}?",
}


def write_corpus(documents, folder):
    """Write each document, and return the spans of its sentences by its key."""
    folder.mkdir(parents=True, exist_ok=True)
    spans = {}
    for number, document in enumerate(documents):
        text, tokens = join([token for sentence in document["sents"] for token in sentence])
        ends = list(accumulate(map(len, document["sents"])))
        (folder / f"{number}.txt").write_text(text, "utf-8")
        written = [text[tokens[a][0] : tokens[b - 1][1]] for a, b in zip([0, *ends], ends, strict=False)]
        spans[f"docs/{number}.txt"] = written
    return spans


def questions_of(document):
    """Return each question that a document answers, with the numbers of its supporting sentences."""
    found = defaultdict(set)
    for label in document["labels"]:
        head, tail = (document["vertexSet"][label[end]] for end in "ht")
        supporting = {mention["sent_id"] for mention in tail} & set(label["evidence"])
        if label["r"] in TEMPLATES and supporting:
            name = max((mention["name"] for mention in head), key=len)
            found[TEMPLATES[label["r"]].format(join(name.split())[0])] |= supporting
    return found


def located(kb, key, sentence):
    """Return a sentence's span in the source as it was read."""
    found = re.search(r"\s+".join(map(re.escape, sentence.split())), kb.text(key))
    return found.span() if found else (0, 0)


def asked(kb, question, key, supporting):
    """Return the rank of the first finding whose first quote overlaps a supporting sentence by half."""
    spans = [located(kb, key, sentence) for sentence in supporting]
    for rank, finding in enumerate(kb.ask(question, limit=5).evidence, 1):
        for cited in finding.quotes[:1]:
            shared = (
                (min(cited.end, b) - max(cited.start, a), min(b - a, len(cited.quote))) for a, b in spans
            )
            if cited.source == key and any(overlap > shorter / 2 for overlap, shorter in shared):
                return rank
    return None


def full_text(sentences):
    """Return a ranker that is BM25 over the gold sentences, with stemming and any of the question's words."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE s USING fts5 (text, key UNINDEXED, tokenize='porter unicode61')")
    db.executemany("INSERT INTO s VALUES (?, ?)", ((t, key) for key, all_ in sentences.items() for t in all_))

    def rank(question, key, supporting):
        match = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))
        rows = db.execute("SELECT key, text FROM s WHERE s MATCH ? ORDER BY rank LIMIT 5", (match,))
        return next((n for n, (k, text) in enumerate(rows, 1) if k == key and text in supporting), None)

    return rank


def cases(documents, sentences, numbers):
    """Return, for each document, its questions as (question, key, supporting sentences)."""
    keyed = ((f"docs/{number}.txt", documents[number]) for number in numbers)
    made = [
        [(q, key, [sentences[key][n] for n in held]) for q, held in sorted(questions_of(document).items())]
        for key, document in keyed
    ]
    return [some for some in made if some]


def compare(kb, baseline, title, chosen):
    """Print both rankers' hits, and return the share that `ask` has in its top five."""
    print(f"{title + f' ({len(chosen)})':36}{'first':>8}{'top five':>10}{'median ms':>11}")
    shares = {}
    for name, ranker in (("ask", lambda *case: asked(kb, *case)), ("full-text search", baseline)):
        ranks, seconds = [], []
        for case in chosen:
            start = time.process_time()
            ranks.append(ranker(*case))
            seconds.append(time.process_time() - start)
        shares[name] = sum(map(bool, ranks)) / len(ranks)
        print(
            f"  {name:34}{ranks.count(1) / len(ranks):8.0%}{shares[name]:10.0%}{median(seconds) * 1000:11.1f}"
        )
    return shares["ask"]


def main(home):
    documents = json.loads(DEV.read_bytes())
    sentences = write_corpus(documents, home / "docs")
    build_knowledge_base([home / "docs"], workspace=home / "kb")
    held_out = cases(documents, sentences, range(VALIDATION_START, len(documents)))
    rng = random.Random(0)
    fifty = [rng.choice(some) for some in rng.sample(held_out, QUESTIONS)]
    with KnowledgeBase(home / "kb") as kb:
        baseline = full_text(sentences)
        share = compare(kb, baseline, "One question a document", fifty)
        compare(kb, baseline, "Every question", [case for some in held_out for case in some])
    print(
        f"Target, {TARGET:.0%} of the {QUESTIONS} in the top five: {'met' if share >= TARGET else 'MISSED'}"
    )
    return share < TARGET


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(sys.argv[1] if sys.argv[1:] else scratch)))
