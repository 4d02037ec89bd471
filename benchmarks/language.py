"""What an edit costs with a language model, and how fast terms are found: `language.py TEXT_FOLDER`."""

import random
import sys
import time
from pathlib import Path
from statistics import mean

from factloom.extract.language.passages import passages, text_of
from factloom.extract.language.spend import estimate_tokens
from factloom.extract.terms import Term, Terms
from factloom.records import Document, Name
from factloom.sentences import blocks, sentences


def cut(text):
    return [text_of(passage) for passage in passages(Document(text))]


def edits(texts, rng):
    """Insert, change or delete one sentence in each long text, and count the passages that are new."""
    sizes, counts, changed = [], [], []
    for text in texts:
        if len(before := cut(text)) >= 10:
            start, end = rng.choice(
                [span for block in blocks(Document(text)) for span in sentences(text, block)]
            )
            new = rng.choice(["", "Something else was said here.", f"{text[start:end]} And then it rained."])
            changed.append(len(set(cut(text[:start] + new + text[end:])) - set(before)))
            sizes += map(estimate_tokens, before)
            counts.append(len(before))
    print(f"{len(counts)} documents of {mean(counts):.0f} passages of {mean(sizes):.0f} tokens")
    few = sum(count <= 2 for count in changed) / len(changed)
    print(f"an edit changes {mean(changed):.2f} passages; two or fewer in {few:.0%}; most {max(changed)}")


def terms(texts, rng):
    words = sorted({word for text in texts for word in text.split() if word.isalpha()})
    documents = [Document(text) for text in texts]
    for count in (1_000, 10_000, 100_000):
        wordings = [" ".join(rng.choices(words, k=rng.choice([1, 2, 2, 3]))) for _ in range(count)]
        started = time.process_time()
        vocabulary = Terms((Term(wording, Name(wording)) for wording in wordings), {})
        loaded = time.process_time()
        found = sum(1 for document in documents for _ in vocabulary.mentions(document))
        speed = sum(map(len, texts)) / (time.process_time() - loaded) / 1e6
        print(f"{count:,} terms: loaded in {loaded - started:.2f} s, {speed:.1f} MB/s, {found:,} mentions")


if __name__ == "__main__":
    corpus = [path.read_text("utf-8") for path in sorted(Path(sys.argv[1]).rglob("*.txt"))]
    edits(corpus, random.Random(0))
    terms(corpus[-40:], random.Random(0))
