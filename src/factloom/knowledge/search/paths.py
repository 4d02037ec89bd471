"""The shortest chain of stated facts between two entities."""

from __future__ import annotations

from collections.abc import Iterator

from factloom.knowledge import facts, lookup, terms
from factloom.knowledge.errors import KnowledgeError, NotFoundError
from factloom.knowledge.snapshot import Snapshot
from factloom.knowledge.terms import RDF, Term, Triple
from factloom.records import Fact

MAX_LENGTH = 6
MOST_LINKS = 500_000

# Two things are not connected by having the same class, or the same number.
_LINKS = """SELECT {far}, confidence, s, p, o FROM fact WHERE {near} = ?1 AND NOT inferred AND p IS NOT ?2
            AND (SELECT datatype FROM term WHERE id = {far}) = ''"""
_BOTH_WAYS = (
    f"{_LINKS.format(near='s', far='o')} UNION ALL {_LINKS.format(near='o', far='s')} LIMIT {MOST_LINKS + 1}"
)


def path(snapshot: Snapshot, start: str, end: str, max_length: int = MAX_LENGTH) -> list[Fact]:
    """Return the facts that lead from one entity to another, followed either way. There may be none."""
    one, other = (_Side(snapshot, resolve(snapshot, name)) for name in (start, end))
    for _ in range(0 if one.rim & other.rim else max_length):
        min(one, other, key=_Side.cost).grow()
        if meetings := one.rim & other.rim:
            middle = min(
                meetings, key=lambda term: (-min(one.surety[term], other.surety[term]), one.iri(term))
            )
            return list(
                facts.load(snapshot, [*reversed([*one.way_back(middle)]), *other.way_back(middle)], 3)
            )
        if not (one.rim and other.rim):
            break
    return []


def resolve(snapshot: Snapshot, name: str) -> int:
    """Return the one entity that an IRI, a name or some words of a name can mean."""
    found = lookup.named(snapshot, name) or lookup.search(snapshot, name)
    if not found:
        raise NotFoundError(
            f"Version {snapshot.version} has no entity {name!r}. Search for a part of the name."
        )
    if len(found) > 1:
        nodes = (facts.node(snapshot, term) for term in found[:10])
        choices = "".join(f"\n  {node.iri or node.label}" for node in nodes)
        raise KnowledgeError(f"{len(found)} entities are named {name!r}. Give one by its IRI:{choices}")
    return found[0]


class _Side:
    """A search outward from one end. Of the equally short ways to a term, it keeps the surest."""

    def __init__(self, snapshot: Snapshot, entity: int) -> None:
        self._snapshot = snapshot
        self._typing = terms.find(snapshot.db, Term(RDF + "type"))
        self._steps: dict[int, Triple] = {}
        self._links_read = 0
        self.rim = set(lookup.terms_of(snapshot, entity))
        self.surety = dict.fromkeys(self.rim, 1.0)

    def cost(self) -> int:
        """Estimate the work of growing. A hub is one term, and has many links."""
        links = "SELECT count(*) FROM (SELECT 1 FROM fact_history WHERE s = ?1 OR o = ?1 LIMIT 10000)"
        return (
            5 * len(self.rim) if len(self.rim) > 20 else sum(self._snapshot.value(links, t) for t in self.rim)
        )

    def grow(self) -> None:
        reached: dict[int, float] = {}
        for near in sorted(self.rim, key=self.iri):
            links = self._snapshot.db.execute(_BOTH_WAYS, (near, self._typing)).fetchall()
            self._count(len(links))
            for far, confidence, s, p, o in links:
                surety = min(confidence, self.surety[near])
                if far not in self.surety and surety > reached.get(far, -1):
                    reached[far], self._steps[far] = surety, (s, p, o)
        self.rim = set(reached)
        self.surety |= reached

    def way_back(self, term: int) -> Iterator[Triple]:
        while step := self._steps.get(term):
            yield step
            term = step[0] if term == step[2] else step[2]

    def iri(self, term: int) -> str:
        return str(self._snapshot.value("SELECT value FROM term WHERE id = ?", term))

    def _count(self, links: int) -> None:
        self._links_read += links
        if self._links_read > MOST_LINKS:
            raise KnowledgeError(
                f"The search stopped after {MOST_LINKS:,} links. Ask for a shorter path, or use SPARQL."
            )
