"""The facts of an entity, as labels to rank before any is loaded with its evidence."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from factloom.knowledge import facts, lookup
from factloom.knowledge.snapshot import Snapshot
from factloom.knowledge.terms import Triple
from factloom.records import Node

_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")


class Link(NamedTuple):
    """A fact, seen from one of its ends: its relation in words, and what is at the far end."""

    triple: Triple
    confidence: float
    inferred: bool
    relation: str
    far: int
    node: Node

    @property
    def inward(self) -> bool:
        return self.far == self.triple[0]


def links(snapshot: Snapshot, entity: int, most: int) -> Iterator[Link]:
    """Yield the facts from an entity, then those to it: up to `most` of each."""
    relation = cache(lambda p: _HUMP.sub(" ", facts.node(snapshot, p).label))
    for near, far in ("so", "os"):
        for term in lookup.terms_of(snapshot, entity):
            query = f"SELECT s, p, o, confidence, inferred, {far} FROM fact WHERE {near} = ? LIMIT ?"
            for s, p, o, confidence, inferred, other in snapshot.db.execute(query, (term, most)).fetchall():
                yield Link((s, p, o), confidence, inferred, relation(p), other, facts.node(snapshot, other))
