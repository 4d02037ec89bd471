"""DocRED's sparsely labelled documents, and Re-DocRED's densely labelled ones."""

from __future__ import annotations

import gzip
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from factloom.extract.labels import LABELS, LOCATION, ORGANIZATION, OTHER, PERSON, PHRASE, SAME
from factloom.extract.local.pairs import GAPS
from factloom.records import DATE, NUMBER
from factloom.sentences import Span
from training.examples import COLUMN, Example, Floats, Marked, Triple, coverage

TYPES = {"PER": PERSON, "ORG": ORGANIZATION, "LOC": LOCATION, "TIME": DATE, "NUM": NUMBER, "MISC": OTHER}
VALIDATION_START = 400
# DocRED has no such labels, so its silence says little.
FOREIGN = {"P169": 0.1, "P1951": 0.3, "P2652": 0.3, "P3320": 0.2, PHRASE: 0.3}
MIN_SUPPORT, MIN_CONFIDENCE = 8, 0.8

_TIGHT_LEFT = re.compile(r"[,.;:!?%)\]-]|'s|n't")
_TIGHT_RIGHT = re.compile(r"[(\[$-]")


def join(tokens: Sequence[str]) -> tuple[str, list[Span]]:
    """Return tokens as prose, and the span of each."""
    text, spans = "", []
    for previous, token in zip(["(", *tokens], tokens, strict=False):
        text += "" if _TIGHT_LEFT.fullmatch(token) or _TIGHT_RIGHT.fullmatch(previous) else " "
        spans.append((len(text), len(text) + len(token)))
        text += token
    return text, spans


def example(document: dict[str, Any]) -> Example:
    text, spans = join([token for sentence in document["sents"] for token in sentence])
    offsets = np.cumsum([0, *map(len, document["sents"])])
    mentions = {
        (spans[offset + mention["pos"][0]][0], spans[offset + mention["pos"][1] - 1][1]): (mention, entity)
        for entity, vertex in enumerate(document["vertexSet"])
        for mention in vertex
        for offset in [offsets[mention["sent_id"]]]
    }
    marked = [Marked(*span, TYPES[mention["type"]], entity) for span, (mention, entity) in mentions.items()]
    triples = {(label["h"], label["t"], label["r"]) for label in document["labels"]}
    return Example(text, marked, triples, coverage=coverage(1.0, **FOREIGN))


def revised(data: Path) -> list[Example]:
    return [example(document) for document in json.loads((data / "redocred/dev_revised.json").read_bytes())]


def dense(data: Path) -> list[Example]:
    return revised(data)[:VALIDATION_START]


def annotated(data: Path) -> list[dict[str, Any]]:
    documents = json.loads(gzip.decompress((data / "redocred/docred_train_annotated.json.gz").read_bytes()))
    return [document for document in documents if document["title"] != "Lark Force"]  # it is in dev too


def sparse(data: Path) -> list[Example]:
    """Return DocRED's documents, filled in by rules, each knowing how much of the truth it still lacks."""
    examples = [example(document) for document in annotated(data)]
    complete = dense(data)
    rules = mine_rules(complete)
    for one in examples * 2:
        one.triples |= {(a, b, label) for body, a, b in bodies(one) for label in rules.get(body, ())}
    share = labelled_share(examples, complete)
    for one in examples:
        one.coverage = share
    return examples


def bodies(one: Example) -> Iterator[tuple[tuple[Any, ...], int, int]]:
    """Yield each path of one or two triples between two entities, with the types at its ends."""
    types = {mention.entity: mention.type for mention in one.mentions}
    edges = defaultdict(list)
    for a, b, label in one.triples:
        edges[a].append((label, b))
        edges[b].append((f"~{label}", a))
    for a, leaving in list(edges.items()):
        for first, b in leaving:
            yield (types.get(a), types.get(b), first), a, b
            yield from (
                ((types.get(a), types.get(c), first, second), a, c) for second, c in edges[b] if c != a
            )


def mine_rules(examples: list[Example]) -> dict[tuple[Any, ...], list[str]]:
    """Return the labels that nearly always go with a path, in enough documents."""
    seen, held, documents = Counter(), Counter(), Counter()
    for one in examples:
        labels = defaultdict(list)
        for a, b, label in one.triples:
            labels[a, b].append(label)
        paths = set(bodies(one))
        found = [(body, label) for body, a, b in paths for label in labels[a, b]]
        seen.update(body for body, _, _ in paths)
        held.update(found)
        documents.update(set(found))
    rules = defaultdict(list)
    for (body, label), count in held.items():
        if documents[body, label] >= MIN_SUPPORT and count >= MIN_CONFIDENCE * seen[body]:
            rules[body].append(label)
    return rules


def labelled_share(examples: list[Example], complete: list[Example]) -> Floats:
    """Estimate the share of each relation's true triples that the sparse documents give."""

    def rates(some: list[Example]) -> Floats:
        triples: list[Triple] = [triple for one in some for triple in one.triples]
        return np.bincount([COLUMN[label] for *_, label in triples], minlength=len(LABELS)) / len(some)

    ratio = ((rates(examples) + 0.01) / (rates(complete) + 0.02)).clip(0.15, 0.9)
    # Annotators miss more of what spans sentences.
    odds = ratio / (1 - ratio) * np.array([1.6] + [0.9] * (GAPS - 1))[:, None]
    fixed = coverage(np.nan, **FOREIGN, **{SAME: 1.0})
    return np.where(np.isnan(fixed), odds / (1 + odds), fixed).astype(np.float32)
