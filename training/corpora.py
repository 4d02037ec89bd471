"""Public data sets that people labelled: names, and relations in single sentences."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

from factloom.extract.labels import LOCATION, ORGANIZATION, OTHER, PERSON
from factloom.extract.names.demonyms import DEMONYM
from factloom.records import DATE, NUMBER
from training.docred import join
from training.examples import ANY, Example, Marked, coverage

NAME_TYPES = {"PER": PERSON, "ORG": ORGANIZATION, "LOC": LOCATION, "MISC": ANY}
PASSAGE_WORDS = 90

_FEWREL = {
    "P26": (PERSON, PERSON),
    "P25": (PERSON, PERSON),
    "P40": (PERSON, PERSON),
    "P206": (LOCATION, LOCATION),
    "P463": (PERSON, ORGANIZATION),
    "P155": (OTHER, OTHER),
}
_INVERSES = {"P26": "P26", "P25": "P40", "P155": "P156"}

Tokens = list[tuple[str, str]]


def tagged_sentences(path: Path, column: int) -> Iterator[Tokens]:
    """Yield the words and tags of each sentence of a file in CoNLL's style."""
    for block in path.read_text("utf-8").split("\n\n"):
        rows = [line.split() for line in block.splitlines() if not line.startswith(("# ", "-DOCSTART"))]
        if rows := [row for row in rows if row]:
            yield [(row[column], row[column + 1]) for row in rows]


def tagged_passages(sentences: Iterator[Tokens], unmarked: tuple[str, ...]) -> Iterator[Example]:
    pending: Tokens = []
    for sentence in sentences:
        pending += sentence
        if len(pending) > PASSAGE_WORDS or sentence[-1][0] not in ".?!":
            text, spans = join([word for word, _ in pending])
            yield Example(text, list(marks(pending, spans)), unmarked=unmarked)
            pending = []


def marks(tokens: Tokens, spans: list[tuple[int, int]]) -> Iterator[Marked]:
    tags = [tag for _, tag in tokens] + ["O"]
    for first, (word, tag) in enumerate(tokens):
        if tag == "O" and DEMONYM.fullmatch(word):
            yield Marked(*spans[first], ANY, first)
        elif tag[2:] in NAME_TYPES and (tag[0] == "B" or tags[first - 1][2:] != tag[2:]):
            last = next(index for index in range(first, len(tokens)) if tags[index + 1] != f"I-{tag[2:]}")
            yield Marked(spans[first][0], spans[last][1], NAME_TYPES[tag[2:]], first)


def web_names(data: Path) -> list[Example]:
    sentences = tagged_sentences(data / "ner/uner-en-ewt/en_ewt-ud-dev.iob2", 1)
    return list(tagged_passages(sentences, (DATE, NUMBER, OTHER)))


def wikigold(data: Path) -> list[Example]:
    return list(
        tagged_passages(tagged_sentences(data / "ner/wikigold/wikigold.conll.txt", 0), (DATE, NUMBER))
    )


def fewrel(data: Path) -> list[Example]:
    """Return the sentences of the relations that the model knows. Each labels one pair, and no other name."""
    relations = json.loads((data / "fewrel/val_wiki.json").read_bytes())
    known = coverage(**dict.fromkeys(_FEWREL, 0.5))
    examples = []
    for label, types in _FEWREL.items():
        for sentence in relations[label]:
            text, spans = join(sentence["tokens"])
            ends = [sentence[end][2][0] for end in "ht"]
            mentions = [
                Marked(spans[end[0]][0], spans[end[-1]][1], types[n], n) for n, end in enumerate(ends)
            ]
            triples = {(0, 1, label), *([(1, 0, _INVERSES[label])] if label in _INVERSES else [])}
            examples.append(Example(text, mentions, triples, coverage=known, tag_weight=0))
    return examples
