"""The network of entities that stated facts link. Every tie breaks by IRI, so history plays no part."""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct

from factloom.knowledge import facts, versions
from factloom.knowledge.snapshot import Snapshot
from factloom.knowledge.terms import RDF
from factloom.records import Node

Link = tuple[str, str]

_SEED = 1
_LINKS = f"""SELECT ts.value AS one, s, tob.value AS other, o FROM {{facts}}
             CROSS JOIN term tob ON tob.id = o CROSS JOIN term ts ON ts.id = s
             WHERE {{condition}} AND NOT inferred AND s != o AND tob.datatype = ''
             AND p IS NOT (SELECT id FROM term WHERE value = '{RDF}type' AND datatype = '')
             AND ts.value NOT GLOB '_:*' AND tob.value NOT GLOB '_:*'"""


class Scope(NamedTuple):
    """The most facts to read, links to group, and rows to list."""

    facts: int
    links: int
    rows: int


SCOPES = {
    "shallow": Scope(20_000, 2_000, 10),
    "standard": Scope(100_000, 10_000, 20),
    "deep": Scope(200_000, 20_000, 30),
    "archival": Scope(100_000, 10_000, 30),
}


class Community(Struct, frozen=True):
    """Entities that are linked more to each other than to the rest, the best connected first."""

    members: tuple[Node, ...]


def communities(snapshot: Snapshot, level: str = "standard") -> list[Community]:
    """Return the graph's communities, the largest first. The same facts always give the same ones."""
    network = Network(snapshot, SCOPES[level])
    return [Community(tuple(map(network.node, members))) for members in network.groups()]


class Network:
    """All the links of a graph within the scope. Of a larger one, a sample and the links from its hubs."""

    def __init__(self, snapshot: Snapshot, scope: Scope) -> None:
        self._snapshot, self._scope = snapshot, scope
        self._terms: dict[str, int] = {}
        self.links: set[Link] = set()
        self.degrees: Counter[str] = Counter()
        self.share = min(1.0, scope.facts / max(versions.current(snapshot).facts, 1))
        if self.share == 1:
            self._add("fact", "TRUE")
        else:  # an id is a hash of its fact, so a range of ids is a fair sample that an update hardly moves
            self._add(
                "fact_id CROSS JOIN fact USING (s, p, o)", "fact_id.id < ?", int((self.share - 0.5) * 2**64)
            )
            for hub in self.ranked(self.degrees, scope.links // 2):
                self._add("fact", "s = ?", self._terms[hub])

    def _add(self, table: str, condition: str, *parameters: int) -> None:
        for one, s, other, o in self._snapshot.db.execute(
            _LINKS.format(facts=table, condition=condition), parameters
        ):
            link = (one, other) if one < other else (other, one)
            if link not in self.links:
                self.links.add(link)
                self._terms[one], self._terms[other] = s, o
                self.degrees[one] += 1
                self.degrees[other] += 1

    def node(self, iri: str) -> Node:
        """Describe an entity of the network."""
        return facts.node(self._snapshot, self._terms[iri])

    def ranked(self, iris: Iterable[str], most: int) -> list[str]:
        """Return the best connected of some entities."""
        return heapq.nsmallest(most, iris, key=self._rank)

    def neighbours(self, iri: str) -> int:
        """Count an entity's neighbours in the whole graph."""
        if self.share == 1:
            return self.degrees[iri]
        outward, inward = (_LINKS.format(facts="fact", condition=f"{end} = ?1") for end in "so")
        query = f"SELECT count(*) FROM (SELECT o FROM ({outward}) UNION SELECT s FROM ({inward}))"
        return int(self._snapshot.value(query, self._terms[iri]))

    def groups(self) -> list[list[str]]:
        """Group the strongest links by Louvain's method. An entity that is left joins its best neighbour."""
        core = heapq.nsmallest(self._scope.links, self.links, key=self._weakness)
        home = {iri: number for number, members in enumerate(_louvain(core)) for iri in members}
        offers: defaultdict[str, list[str]] = defaultdict(list)
        for one, other in self.links:
            if (one in home) != (other in home):
                inside, outside = (one, other) if one in home else (other, one)
                offers[outside].append(inside)
        home |= {iri: home[min(neighbours, key=self._rank)] for iri, neighbours in offers.items()}
        groups: defaultdict[int, list[str]] = defaultdict(list)
        for iri in sorted(home, key=self._rank):
            groups[home[iri]].append(iri)
        return sorted(groups.values(), key=len, reverse=True)

    def _rank(self, iri: str) -> tuple[int, str]:
        return -self.degrees[iri], iri

    def _weakness(self, link: Link) -> tuple[int, int, Link]:
        one, other = self.degrees[link[0]], self.degrees[link[1]]
        return (-one, -other, link) if one < other else (-other, -one, link)


def _louvain(links: list[Link]) -> list[list[str]]:
    if not links:
        return []
    import networkx

    # The library walks sets of nodes. Only sets of numbers have the same order in every process.
    iris = sorted({iri for link in links for iri in link})
    numbers = {iri: number for number, iri in enumerate(iris)}
    graph: networkx.Graph[int] = networkx.Graph()
    graph.add_edges_from((numbers[one], numbers[other]) for one, other in links)
    return [
        [iris[number] for number in found]
        for found in networkx.community.louvain_communities(graph, seed=_SEED)
    ]
