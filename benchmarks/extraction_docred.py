"""Entity and triple scores of the local model, from raw text, on Re-DocRED's documents that it never saw.

python benchmarks/extraction_docred.py [DATA] [--model FOLDER]

A found entity is the gold one with which it shares most names. Each gold entity or triple is credited once.
"""

import argparse
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from harness import DATA

from factloom.extract.local import DEFAULT_MIN_CONFIDENCE, LocalModel
from factloom.records import Claim, Document, Mention, Name

HELD_OUT = slice(400, None)
ENTITY_F1, TRIPLE_F1, TRIPLE_PRECISION = 0.89, 0.56, 0.70


class Judged(NamedTuple):
    confidence: float
    right: bool


def raw_text(document: dict[str, Any]) -> str:
    text = " ".join(word for sentence in document["sents"] for word in sentence)
    return re.sub(r" (?=[,.;:!?%)\]]|'s\b|n't\b)|(?<=[(\[$]) ", "", text).replace(" - ", "-")


def spelling(name: str) -> str:
    return re.sub(r"\s", "", name.casefold())


def matches(text: str, mentions: list[Mention], document: dict[str, Any]) -> dict[Name, int | None]:
    spellings = defaultdict(set)
    for mention in mentions:
        spellings[mention.name].add(spelling(text[mention.start : mention.end]))
    gold = [{spelling(mention["name"]) for mention in entity} for entity in document["vertexSet"]]
    return {
        name: max(
            (n for n in range(len(gold)) if gold[n] & own), key=lambda n: len(gold[n] & own), default=None
        )
        for name, own in spellings.items()
    }


def judge(claims: list[Claim], match: dict[Name, int | None], document: dict[str, Any]) -> Iterator[Judged]:
    gold = {(label["h"], label["r"], label["t"]) for label in document["labels"]}
    ordered = sorted(claims, key=lambda claim: claim.confidence)
    best = {(claim.subject, claim.predicate.iri, claim.object): claim.confidence for claim in ordered}
    for (subject, iri, object_), confidence in sorted(best.items(), key=lambda one: -one[1]):
        triple = match[subject], iri.rpartition("/")[2], match[object_]
        yield Judged(confidence, triple in gold)
        gold.discard(triple)


def report(title: str, right: int, made: int, gold: int) -> tuple[float, float]:
    precision, f1 = right / made, 2 * right / (made + gold)
    print(f"{title}: precision {precision:.3f}, recall {right / gold:.3f}, F1 {f1:.3f}")
    return precision, f1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=DATA)
    parser.add_argument("--model", type=Path)
    options = parser.parse_args()
    documents = json.loads((options.data / "redocred/dev_revised.json").read_bytes())[HELD_OUT]
    model, judged, right, made = LocalModel(options.model), [], 0, 0
    for document in documents:
        text = raw_text(document)
        findings = list(model.extract(Document(text)))
        match = matches(text, [one for one in findings if isinstance(one, Mention)], document)
        judged += judge([one for one in findings if isinstance(one, Claim)], match, document)
        right, made = right + len(set(match.values()) - {None}), made + len(match)
    _, entity_f1 = report("entities", right, made, sum(len(one["vertexSet"]) for one in documents))
    scores, gold = {}, sum(len(one["labels"]) for one in documents)
    for least in sorted({0.3, 0.5, 0.7, 0.9, DEFAULT_MIN_CONFIDENCE}):
        kept = [one.right for one in judged if one.confidence >= least]
        scores[least] = report(f"triples from {least}", sum(kept), len(kept), gold)
    for tenth in range(3, 10, 2):
        band = [one.right for one in judged if tenth <= 10 * one.confidence < tenth + 2]
        print(f"from {tenth / 10}, in a band of 0.2: {sum(band) / len(band):.0%} of {len(band)} right")
    precision, f1 = scores[DEFAULT_MIN_CONFIDENCE]
    return int(entity_f1 < ENTITY_F1 or f1 < TRIPLE_F1 or precision < TRIPLE_PRECISION)


if __name__ == "__main__":
    sys.exit(main())
