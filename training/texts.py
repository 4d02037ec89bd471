"""Real prose without relation labels: news and blogs, speeches, and papers."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree import ElementTree

PASSAGE_LETTERS = 700
SPEECH_STEP, PAPER_STEP = 12, 2
"""One speech and one paper in so many is trained on, which leaves the others for measuring."""


def passages(paragraphs: Iterable[str]) -> Iterator[str]:
    """Join short paragraphs and cut long ones, to about the length of a window."""
    pending = ""
    for paragraph in paragraphs:
        for sentence in re.split(r"(?<=[a-z]{3}[.?!]) (?=[A-Z])", " ".join(paragraph.split())):
            pending += sentence + " "
            if len(pending) > PASSAGE_LETTERS:
                yield pending.strip()[: 2 * PASSAGE_LETTERS]
                pending = ""
        pending = pending.strip() + "\n\n" if pending.strip() else ""
    if pending:
        yield pending.strip()


def news(data: Path) -> list[str]:
    pages = json.loads((data / "docs-web/ground-truth.json").read_bytes()).values()
    bodies = [page["articleBody"][:9000] for page in pages]
    english = [body for body in bodies if body.count(" the ") > len(body) / 400]
    return [passage for body in english for passage in passages(body.split("\n"))]


def speeches(data: Path) -> list[str]:
    paths = sorted((data / "corpus-sotu").rglob("*_*.txt"))[::SPEECH_STEP]
    return [passage for path in paths for passage in passages(path.read_text("utf-8")[:40_000].split("\n\n"))]


def papers(data: Path) -> list[str]:
    bodies = [ElementTree.parse(path).find("body") for path in sorted((data / "docs-jose").rglob("*.jats"))]
    return [
        passage
        for body in bodies[::PAPER_STEP]
        for passage in passages("".join(paragraph.itertext()) for paragraph in body.iter("p"))
    ]


def knowledgenet(data: Path) -> list[dict]:
    return [
        json.loads(line) for line in (data / "knowledgenet/train_passages.jsonl").read_bytes().splitlines()
    ]
