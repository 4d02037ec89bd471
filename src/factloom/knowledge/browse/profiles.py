"""An entity's facts, grouped by relation: the first few of each, and pages of the rest."""

from __future__ import annotations

from msgspec import Struct

from factloom.knowledge import facts, lookup, terms
from factloom.knowledge.errors import NotFoundError
from factloom.knowledge.snapshot import Snapshot
from factloom.records import Node, Predicate

FIRST_TIES = 6
MOST_RELATIONS = 200
MOST_SORTED = 500

# An IRI that was joined to an entity keeps its place in facts.
_MEMBERS = "(SELECT :entity UNION SELECT term FROM link WHERE entity = :entity)"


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
    entity = find(snapshot, iri)
    counts = snapshot.db.execute(
        f"""SELECT FALSE, count(*), p FROM fact WHERE s IN {_MEMBERS} GROUP BY +p UNION ALL
            SELECT TRUE, count(*), p FROM fact WHERE o IN {_MEMBERS} GROUP BY +p ORDER BY 1, 2 DESC""",
        {"entity": entity},
    ).fetchall()
    relations = []
    for incoming, count, p in counts[:MOST_RELATIONS]:
        predicate = _predicate(snapshot, p)
        ties = _ties(snapshot, entity, p, predicate, incoming, 0, FIRST_TIES)
        relations.append(Relation(predicate, bool(incoming), count, ties))
    relations.sort(key=lambda found: (found.incoming, found.predicate.label.casefold(), found.predicate.iri))
    return Profile(facts.node(snapshot, entity), sum(count for _, count, _ in counts), relations)


def related(
    snapshot: Snapshot, iri: str, predicate: str, incoming: bool, offset: int, limit: int
) -> list[Tie]:
    """Return a page of one relation of an entity, in the order that its profile begins."""
    entity, p = find(snapshot, iri), terms.find(snapshot.db, terms.Term(predicate))
    return _ties(snapshot, entity, p, _predicate(snapshot, p), incoming, offset, limit) if p else []


def find(snapshot: Snapshot, iri: str) -> int:
    """Return the entity of an IRI."""
    if entity := lookup.by_iri(snapshot, iri):
        return entity
    raise NotFoundError(f"Version {snapshot.version} has no entity {iri!r}. Search for it by name.")


def _predicate(snapshot: Snapshot, p: int) -> Predicate:
    node = facts.node(snapshot, p)
    return Predicate(node.iri or node.label, node.label)


def _ties(
    snapshot: Snapshot, entity: int, p: int, predicate: Predicate, incoming: bool, offset: int, limit: int
) -> list[Tie]:
    """Return stated facts before inferred ones, the surest first. Huge relations are paged as stored."""
    near, far = "os" if incoming else "so"
    named = {"entity": entity, "p": p, "limit": limit, "offset": offset, "version": snapshot.version}
    where = f"WHERE {near} IN {_MEMBERS} AND p = :p"
    huge = snapshot.db.execute(f"SELECT 1 FROM fact {where} LIMIT 1 OFFSET {MOST_SORTED}", named).fetchone()
    order = "" if huge else f"ORDER BY inferred, confidence DESC, 6, 7, 8, {near}"
    rows = snapshot.db.execute(
        f"""WITH page AS (
                SELECT s, p, o, confidence, inferred, far.value, far.datatype, far.language
                FROM fact CROSS JOIN term far ON far.id = {far} {where} {order} LIMIT :limit OFFSET :offset)
            SELECT near.value, near.datatype, near.language, page.{far}, page.confidence, inferred,
                   min(source.key), count(DISTINCT source.id)
            FROM page CROSS JOIN term near ON near.id = page.{near} LEFT JOIN evidence_history AS evidence
                ON (evidence.s, evidence.p, evidence.o) = (page.s, page.p, page.o)
                AND +evidence.since <= :version AND coalesce(evidence.until > :version, TRUE)
            LEFT JOIN claim ON claim.id = evidence.claim
            LEFT JOIN source_history AS source ON source.id = claim.source
            GROUP BY inferred, page.confidence, page.value, page.datatype, page.language, page.{near}
            ORDER BY inferred, page.confidence DESC, page.value, page.datatype, page.language, page.{near}""",
        named,
    )
    ties = []
    for value, datatype, language, term, confidence, inferred, source, sources in rows.fetchall():
        own, other = Node(value, value, None, datatype, language), facts.node(snapshot, term)
        id = facts.identify(other, predicate, own) if incoming else facts.identify(own, predicate, other)
        ties.append(Tie(id, other, confidence, bool(inferred), source, sources))
    return ties
