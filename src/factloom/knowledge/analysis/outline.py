"""The costly part of a summary: what takes a pass over the graph."""

from __future__ import annotations

from msgspec import Struct

from factloom.knowledge import facts
from factloom.knowledge.analysis.network import SCOPES, Network
from factloom.knowledge.snapshot import Snapshot
from factloom.records import Node

_FEWEST_LINKS = 6  # two triangles
_NAMED_MEMBERS = 6
_DRAWN_GROUPS, _DRAWN_MEMBERS = 8, 7


class Relation(Struct, frozen=True):
    """A relation, and how many facts have it."""

    label: str
    stated: int
    inferred: int


class Group(Struct, frozen=True):
    """A community's size, and the labels of its best connected members."""

    size: int
    labels: list[str]


class Sketch(Struct, frozen=True):
    """A few entities to draw, as (label, community, neighbours), and the links between them by position."""

    entities: list[tuple[str, int, int]]
    links: list[tuple[int, int]]


class Outline(Struct, frozen=True):
    """The leading rows of each kind at one version. `share` is the part of the facts that was read."""

    version: int
    level: str
    share: float
    key_entities: list[tuple[Node, int]]
    relations: list[Relation]
    relation_count: int
    groups: list[Group]
    group_count: int
    sketch: Sketch


def outline(snapshot: Snapshot, level: str) -> Outline:
    """Work out the outline at a level of depth."""
    rows = SCOPES[level].rows
    network = Network(snapshot, SCOPES[level])
    groups = network.groups() if len(network.links) >= _FEWEST_LINKS else []
    named = [Group(len(g), [network.node(iri).label for iri in g[:_NAMED_MEMBERS]]) for g in groups[:rows]]
    relations = count_relations(snapshot)
    return Outline(
        version=snapshot.version,
        level=level,
        share=network.share,
        key_entities=key_entities(network, rows),
        relations=relations[:rows],
        relation_count=len(relations),
        groups=named,
        group_count=len(groups),
        sketch=_sketch(network, groups),
    )


def key_entities(network: Network, rows: int) -> list[tuple[Node, int]]:
    """Count twice as many as are listed, because a sample only nominates them."""
    counted = sorted((-network.neighbours(iri), iri) for iri in network.ranked(network.degrees, rows * 2))
    return [(network.node(iri), -count) for count, iri in counted[:rows]]


def count_relations(snapshot: Snapshot) -> list[Relation]:
    """Return every relation, the commonest first."""
    # The plus sign makes this one pass over the table, and not a jump into it for each entry of an index.
    counts = snapshot.db.execute(
        "SELECT p, sum(NOT inferred), sum(inferred) FROM fact GROUP BY +p"
    ).fetchall()
    found = (Relation(facts.node(snapshot, p).label, stated, inferred) for p, stated, inferred in counts)
    return sorted(found, key=lambda relation: (-relation.stated, -relation.inferred, relation.label))


def _sketch(network: Network, groups: list[list[str]]) -> Sketch:
    drawn = {iri: n for n, members in enumerate(groups[:_DRAWN_GROUPS]) for iri in members[:_DRAWN_MEMBERS]}
    position = {iri: n for n, iri in enumerate(drawn)}
    return Sketch(
        [(network.node(iri).label, group, network.degrees[iri]) for iri, group in drawn.items()],
        sorted((position[a], position[b]) for a, b in network.links if a in drawn and b in drawn),
    )
