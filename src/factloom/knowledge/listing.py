"""Choose the triples to list about a name or an IRI, or those of the whole graph, in a fixed order."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain

from factloom.knowledge import facts, lookup, terms
from factloom.knowledge.snapshot import Snapshot
from factloom.knowledge.terms import OWL, Term, Triple

_WANTED = "SELECT s, p, o FROM fact WHERE confidence >= :least AND inferred = coalesce(:inferred, inferred)"
_TERMS_OF = "(SELECT {0} UNION SELECT term FROM link WHERE entity = {0})"
_ALIKE = f"""SELECT s, p, o FROM fact
             WHERE s IN {_TERMS_OF.format("?1")} AND p = ?2 AND o IN {_TERMS_OF.format("?3")}"""


def triples(
    snapshot: Snapshot, about: str | None, min_confidence: float = 0.0, inferred: bool | None = None
) -> Iterator[Triple]:
    """Return the triples that have, in any position, an entity which some words refer to, or else all."""
    filters: dict[str, object] = {"least": min_confidence, "inferred": inferred}
    if about is None:
        return snapshot.db.execute(facts.all_in_order(_WANTED), filters)
    places = ((entity, position) for entity in lookup.search(snapshot, about) for position in "sop")
    found = _once(chain.from_iterable(_having(snapshot, *place, filters) for place in places))
    is_plain = inferred is None and not lookup.by_iri(snapshot, about)
    return _without_echoes(snapshot, found) if is_plain else found


def _having(snapshot: Snapshot, entity: int, position: str, filters: dict[str, object]) -> Iterable[Triple]:
    is_it, filters = f"{position} IN {_TERMS_OF.format(':it')}", filters | {"it": entity}
    one_of_many = f"SELECT 1 FROM fact WHERE {is_it} LIMIT 1 OFFSET {facts.many(snapshot)}"
    if position != "s" and snapshot.db.execute(one_of_many, filters).fetchone():
        return snapshot.db.execute(facts.all_in_order(f"{_WANTED} AND +{is_it}"), filters)
    return snapshot.db.execute(facts.in_order(f"{_WANTED} AND {is_it}"), filters).fetchall()


def _once(found: Iterable[Triple]) -> Iterator[Triple]:
    seen: set[Triple] = set()
    for triple in found:
        if triple not in seen:
            seen.add(triple)
            yield triple


def _without_echoes(snapshot: Snapshot, found: Iterator[Triple]) -> Iterator[Triple]:
    """Leave out the inferred facts that only repeat another under a second IRI of the same entity."""
    same_as = terms.find(snapshot.db, Term(OWL + "sameAs"))
    if not snapshot.value("SELECT 1 FROM fact WHERE p = ?", same_as):
        return found

    @cache
    def entity_of(term: int) -> int:
        iri = snapshot.value("SELECT value FROM term WHERE id = ? AND datatype = ''", term)
        return (iri and lookup.by_iri(snapshot, iri)) or term

    @cache
    def to_show(*ends: int) -> set[Triple]:
        stated = snapshot.db.execute(f"{_ALIKE} AND NOT inferred", ends).fetchall()
        return set(stated or snapshot.db.execute(f"{facts.in_order(_ALIKE)} LIMIT 1", ends))

    return ((s, p, o) for s, p, o in found if (s, p, o) in to_show(entity_of(s), p, entity_of(o)))
