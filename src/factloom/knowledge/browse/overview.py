"""The graph at a glance: its size, its commonest relations, and a map of its best connected entities."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from factloom.knowledge import check, facts, terms, versions
from factloom.knowledge.analysis.network import SCOPES, Link, Network
from factloom.knowledge.analysis.outline import Relation, count_relations, key_entities
from factloom.knowledge.snapshot import Snapshot
from factloom.records import Fact, Node, Version

_ROWS = 10
_HUBS, _SPOKES = 6, 4


class KeyEntity(Struct, frozen=True):
    """An entity, and the number of others that stated facts link it to."""

    entity: Node
    neighbours: int


class Overview(Struct, frozen=True):
    """`sketch` is a few facts, without evidence, that link key entities to their busiest neighbours."""

    version: Version
    conflicts: int
    key_entities: list[KeyEntity]
    relations: list[Relation]
    sketch: list[Fact]


def overview(snapshot: Snapshot) -> Overview:
    """Describe a version. In a large graph the key entities are picked from a sample of the facts."""
    network = Network(snapshot, SCOPES["shallow"])
    key = key_entities(network, _ROWS)
    links = _tree(network, [node.iri for node, _ in key[:_HUBS] if node.iri])
    return Overview(
        versions.current(snapshot),
        check.count_conflicts(snapshot),
        [KeyEntity(*row) for row in key],
        sorted(count_relations(snapshot), key=lambda found: -found.stated - found.inferred)[:_ROWS],
        list(facts.load(snapshot, (_surest(snapshot, *link) for link in links), max_evidence=0)),
    )


def title(workspace: Path) -> str:
    """Name a graph after its workspace or, if that is hidden, after the folder that holds it."""
    return next((part for part in reversed(workspace.resolve().parts) if not part.startswith(".")), "")


def _tree(network: Network, hubs: list[str]) -> Iterator[Link]:
    """Yield each hub's links to its busiest neighbours, and none that closes a ring: a tree draws clearly."""
    neighbours = defaultdict(list)
    for one, other in network.links:
        neighbours[one].append(other)
        neighbours[other].append(one)
    parts = {hub: {hub} for hub in hubs}
    for hub in hubs:
        spokes = network.ranked((iri for iri in neighbours[hub] if iri not in parts), _SPOKES)
        for other in [*sorted(iri for iri in neighbours[hub] if iri in parts), *spokes]:
            if other not in parts[hub]:
                joined = parts[hub] | parts.get(other, {other})
                parts |= dict.fromkeys(joined, joined)
                yield hub, other


def _surest(snapshot: Snapshot, *ends: str) -> terms.Triple:
    triple: terms.Triple = snapshot.db.execute(
        """SELECT s, p, o FROM fact CROSS JOIN term ON term.id = p
           WHERE s IN (?1, ?2) AND +o IN (?1, ?2) AND s != o ORDER BY inferred, confidence DESC, value""",
        [terms.find(snapshot.db, terms.Term(iri)) for iri in ends],
    ).fetchone()
    return triple
