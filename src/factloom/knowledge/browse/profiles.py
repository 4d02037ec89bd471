"""An entity's facts, grouped by relation: the first few of each, and pages of the rest."""

from __future__ import annotations

from functools import cache, partial

from msgspec import Struct

from factloom.knowledge import facts, lookup, terms
from factloom.knowledge.errors import NotFoundError
from factloom.knowledge.snapshot import Snapshot
from factloom.records import Node, Predicate

FIRST_TIES = 6
MOST_RELATIONS = 200
MOST_SORTED = 500

_SOURCES = """FROM evidence CROSS JOIN claim ON claim.id = evidence.claim
              CROSS JOIN source ON source.id = claim.source
              WHERE (evidence.s, evidence.p, evidence.o) = (page.s, page.p, page.o)"""


class Tie(Struct, frozen=True):
    """A fact seen from one end: its id, its `other` end, and the first of the `sources` that state it."""

    id: str
    other: Node
    confidence: float
    inferred: bool
    source: str | None
    sources: int


class Relation(Struct, frozen=True):
    """Some of the `count` facts with one predicate. The entity is their object if they are `incoming`."""

    predicate: Predicate
    incoming: bool
    count: int
    ties: list[Tie]


class Profile(Struct, frozen=True):
    """An entity, the number of its facts, and its largest relations."""

    entity: Node
    facts: int
    relations: list[Relation]


def profile(snapshot: Snapshot, iri: str) -> Profile:
    """Return an entity with the first facts of each relation: what it has, then what points to it."""
    hub = _Hub(snapshot, iri)
    counts = hub.counts()
    relations = [hub.relation(*row, 0, FIRST_TIES) for row in counts[:MOST_RELATIONS]]
    relations.sort(key=lambda found: (found.incoming, found.predicate.label.casefold(), found.predicate.iri))
    return Profile(hub.node(hub.entity), sum(count for *_, count in counts), relations)


def related(
    snapshot: Snapshot, iri: str, predicate: str, incoming: bool, offset: int, limit: int
) -> list[Tie]:
    """Return a page of one relation of an entity, in the order that its profile begins."""
    hub, p = _Hub(snapshot, iri), terms.find(snapshot.db, terms.Term(predicate))
    return hub.relation(p, incoming, hub.count(p, incoming), offset, limit).ties if p else []


def find(snapshot: Snapshot, iri: str) -> int:
    """Return the entity of an IRI."""
    if entity := lookup.by_iri(snapshot, iri):
        return entity
    raise NotFoundError(f"Version {snapshot.version} has no entity {iri!r}. Search for it by name.")


class _Hub:
    """An entity as one end of facts, where the IRIs that were joined to it keep their own terms."""

    def __init__(self, snapshot: Snapshot, iri: str) -> None:
        self.snapshot, self.entity = snapshot, find(snapshot, iri)
        self._terms = lookup.terms_of(snapshot, self.entity)
        self._is_it = f"IN ({', '.join('?' * len(self._terms))})"
        self.node = cache(partial(facts.node, snapshot))

    def counts(self) -> list[tuple[int, bool, int]]:
        """Return each relation's predicate, direction and size: the outgoing first, then the largest."""
        return self.snapshot.db.execute(
            f"""SELECT p, FALSE, count(*) FROM fact WHERE s {self._is_it} GROUP BY +p UNION ALL
                SELECT p, TRUE, count(*) FROM fact WHERE o {self._is_it} GROUP BY +p ORDER BY 2, 3 DESC""",
            self._terms * 2,
        ).fetchall()

    def count(self, p: int, incoming: bool) -> int:
        """Count a relation's facts, no further than it takes to know that they are too many to sort."""
        held = f"SELECT 1 FROM fact WHERE {'so'[incoming]} {self._is_it} AND p = ? LIMIT {MOST_SORTED + 1}"
        return int(self.snapshot.value(f"SELECT count(*) FROM ({held})", *self._terms, p))

    def relation(self, p: int, incoming: bool, count: int, offset: int, limit: int) -> Relation:
        """List stated facts before inferred ones, the surest first. A huge relation is paged as stored."""
        near, far = "os" if incoming else "so"
        order = f"ORDER BY inferred, confidence DESC, value, datatype, language, {near}"
        rows = self.snapshot.db.execute(
            f"""SELECT s, o, confidence, inferred,
                       (SELECT min(key) {_SOURCES}), (SELECT count(DISTINCT key) {_SOURCES})
                FROM (SELECT s, p, o, confidence, inferred FROM fact CROSS JOIN term ON id = {far}
                      WHERE {near} {self._is_it} AND p = ? {order if 1 < count <= MOST_SORTED else ""}
                      LIMIT ? OFFSET ?) AS page""",
            (*self._terms, p, limit, offset),
        )
        predicate = Predicate(self.node(p).iri or "", self.node(p).label)
        ties = []
        for s, o, confidence, inferred, source, sources in rows.fetchall():
            id = facts.identify(self.node(s), predicate, self.node(o))
            ties.append(Tie(id, self.node(s if incoming else o), confidence, bool(inferred), source, sources))
        return Relation(predicate, bool(incoming), count, ties)
