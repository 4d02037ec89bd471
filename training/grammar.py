"""Word lists and their expansion: `[a|b|]` picks one choice, and `$name` one entry of that list."""

from __future__ import annotations

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from lemminflect import getInflection

from training import docred

FOLDER = Path(__file__).parent / "data"

_CHOICE = re.compile(r"\[([^\[\]]*)\]")
_COMMA = re.compile(r"(?<!\\), (?![^\[]*\])")
_FORMS = {"present": "VBZ", "past": "VBD", "participle": "VBN", "gerund": "VBG"}
# The public data supplies real names: those at one end (0 the subject, 1 the object) of some relations.
_PUBLIC_NAMES = {
    "person": [("P569", 0), ("P27", 0), ("P161", 1)],
    "city": [("P19", 1), ("P159", 1), ("P20", 1)],
    "company": [("P176", 1), ("P178", 1), ("P355", 0), ("P749", 0), ("P127", 1), ("P123", 1), ("P272", 1)],
    "institution": [("P69", 1)],
    "F": [("P54", 1)],
    "V": [("P50", 0), ("P57", 0)],
    "Z": [("P166", 1)],
}


def lines(name: str) -> Iterator[str]:
    """Yield the lines of a data file, without comments and blanks."""
    text = (FOLDER / name).read_text("utf-8")
    return (line for line in text.splitlines() if line.strip() and not line.startswith("#"))


class Grammar:
    def __init__(self, data: Path) -> None:
        self.lists = public_names(data)
        for line in lines("words.txt"):
            name, entries = line.split(": ", 1)
            self.lists[name] += [entry.replace("\\,", ",") for entry in _COMMA.split(entries)]
        self._reference = re.compile(rf"\$({'|'.join(sorted(self.lists, key=len, reverse=True))})")

    def expand(self, text: str) -> str:
        while choice := _CHOICE.search(text):
            text = text[: choice.start()] + random.choice(choice[1].split("|")) + text[choice.end() :]
        return self._reference.sub(lambda reference: self.draw(reference[1]), text)

    def draw(self, name: str) -> str:
        return self.expand(random.choice(self.lists[name]))


def public_names(data: Path) -> dict[str, list[str]]:
    ends = defaultdict(set)
    for document in docred.annotated(data):
        for label in document["labels"]:
            for end, entity in enumerate((label["h"], label["t"])):
                mention = document["vertexSet"][entity][0]
                if re.fullmatch(r"[A-Z][\w&' ]{2,32}", mention["name"]):
                    ends[label["r"], end].add((mention["name"], mention["type"]))
    kinds = {"person": "PER", "city": "LOC", "company": "ORG", "institution": "ORG", "F": "ORG"}
    names = defaultdict(list)
    for name, sources in _PUBLIC_NAMES.items():
        found = {one for source in sources for one, kind in ends[source] if kind == kinds.get(name, "MISC")}
        names[name] = sorted(found)
    pairs = [name.split() for name in names["person"] if len(name.split()) == 2]
    names["forename"], names["surname"] = map(list, zip(*pairs, strict=True))
    return names


@cache
def inflect(verb: str, form: str) -> str:
    """Return a verb in one form: base, present, past, participle or gerund."""
    prefix, dash, stem = verb.rpartition("-")
    return verb if form == "base" else prefix + dash + getInflection(stem, _FORMS[form])[0]
