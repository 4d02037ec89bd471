"""The graph as nodes and edges: a node for each entity and each value, and an edge for each fact."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from factloom.knowledge import facts, spreadsheets
from factloom.knowledge.export.tables import CITATION, Cell, all_facts, citation
from factloom.knowledge.rdf import written_node
from factloom.knowledge.snapshot import Snapshot
from factloom.records import Node

if TYPE_CHECKING:
    import networkx

_NODE = dict.fromkeys(("label", "type", "datatype", "language"), str)
_EDGE = {"fact": str, "label": str, "predicate": str} | CITATION
_TYPE_NAMES = {str: "string", int: "long", float: "double", bool: "boolean"}  # in GraphML and Neo4j alike
_NOT_XML_TEXT = re.compile('[&<>"\x00-\x1f\ufffe\uffff]')


def to_networkx(snapshot: Snapshot) -> networkx.MultiDiGraph[str]:
    """Return a directed multigraph whose nodes are IRIs or values, and whose edge keys are fact ids."""
    import networkx

    graph: networkx.MultiDiGraph[str] = networkx.MultiDiGraph()
    graph.add_nodes_from((name, _present(_NODE, cells)) for name, cells in _nodes(snapshot))
    for start, end, cells in _edges(snapshot):
        graph.add_edge(start, end, cells[0], **_present(_EDGE, cells))
    return graph


def write_graphml(snapshot: Snapshot, path: Path) -> None:
    """Write GraphML, as Gephi, Cytoscape and yEd read it."""
    with path.open("w", encoding="utf-8", newline="") as output:
        output.write(
            '<?xml version="1.0" encoding="UTF-8"?>\n'
            '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
        )
        for kind, columns in (("node", _NODE), ("edge", _EDGE)):
            output.writelines(
                f'<key id="{kind}_{name}" for="{kind}" attr.name="{name}" '
                f'attr.type="{_TYPE_NAMES[type_]}"/>\n'
                for name, type_ in columns.items()
            )
        output.write('<graph edgedefault="directed">\n')
        for name, cells in _nodes(snapshot):
            output.write(f'<node id="{_xml(name)}">{_data("node", _NODE, cells)}</node>\n')
        for start, end, cells in _edges(snapshot):
            ends = f'source="{_xml(start)}" target="{_xml(end)}"'
            output.write(f'<edge id="{cells[0]}" {ends}>{_data("edge", _EDGE, cells)}</edge>\n')
        output.write("</graph>\n</graphml>\n")


def write_neo4j(snapshot: Snapshot, folder: Path) -> None:
    """Write `nodes.csv` and `relationships.csv` for `neo4j-admin database import`."""
    nodes = ((name, *cells, _neo4j_labels(*cells[1:3])) for name, cells in _nodes(snapshot))
    edges = ((start, end, _symbol(cells[1]).upper(), *cells) for start, end, cells in _edges(snapshot))
    folder.mkdir()
    with (folder / "nodes.csv").open("w", encoding="utf-8", newline="") as output:
        spreadsheets.write_csv(output, ["id:ID", *_NODE, ":LABEL"], nodes)
    with (folder / "relationships.csv").open("w", encoding="utf-8", newline="") as output:
        typed = (f"{name}:{_TYPE_NAMES[type_]}" for name, type_ in _EDGE.items())
        spreadsheets.write_csv(output, [":START_ID", ":END_ID", ":TYPE", *typed], edges)


def _nodes(snapshot: Snapshot) -> Iterator[tuple[str, tuple[Cell, ...]]]:
    rows = snapshot.db.execute(
        """SELECT id FROM term WHERE id IN
           (SELECT term FROM entity WHERE listed UNION SELECT s FROM fact UNION SELECT o FROM fact)
           ORDER BY value, datatype, language"""
    )
    for (term,) in rows:
        node = facts.node(snapshot, term)
        yield _name(node), (node.label, node.type, node.datatype, node.language)


def _edges(snapshot: Snapshot) -> Iterator[tuple[str, str, tuple[Cell, ...]]]:
    for fact in all_facts(snapshot):
        cells = fact.id, fact.predicate.label, fact.predicate.iri, *citation(fact)
        yield _name(fact.subject), _name(fact.object), cells


def _name(node: Node) -> str:
    return node.iri or written_node(node)


def _present(columns: Mapping[str, type], cells: tuple[Cell, ...]) -> dict[str, Cell]:
    return {name: cell for name, cell in zip(columns, cells, strict=True) if cell is not None}


def _data(kind: str, columns: Mapping[str, type], cells: tuple[Cell, ...]) -> str:
    return "".join(
        f'<data key="{kind}_{name}">{_xml(cell) if isinstance(cell, str) else str(cell).lower()}</data>'
        for name, cell in _present(columns, cells).items()
    )


def _xml(text: str) -> str:
    """Escape text for an element or an attribute. XML has no way to write most control characters."""
    return _NOT_XML_TEXT.sub(lambda char: f"&#{ord(char[0])};" if char[0] in '&<>"\t\n\r' else "\ufffd", text)


def _neo4j_labels(type_: Cell, datatype: Cell) -> str:
    return ("Value" if datatype else "Entity") + (f";{_symbol(type_)}" if type_ else "")


def _symbol(label: Cell) -> str:
    """Spell a label as a name that Cypher takes: "place of birth" is "place_of_birth"."""
    return re.sub(r"\W+", "_", str(label)).strip("_") or "_"
