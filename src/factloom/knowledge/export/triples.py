"""The graph in RDF's syntaxes."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from factloom.knowledge import dataset, provenance, rdf
from factloom.knowledge.snapshot import Snapshot


def write(extension: str, snapshot: Snapshot, path: Path) -> None:
    """Write the facts, their labels and types, and the ontology, as one graph."""
    lines = chain(
        dataset.default_graph(snapshot, in_order=True), dataset.ontology_graph(snapshot, named=False)
    )
    _serialize(lines, extension, path)


def write_with_provenance(extension: str, snapshot: Snapshot, path: Path) -> None:
    """Write all that SPARQL sees, in the same named graphs."""
    lines = chain(
        dataset.default_graph(snapshot, in_order=True),
        dataset.ontology_graph(snapshot),
        provenance.graphs(snapshot, in_order=True),
    )
    _serialize(lines, extension, path)


def _serialize(lines: Iterable[str], extension: str, path: Path) -> None:
    from pyoxigraph import RdfFormat, serialize

    if extension in ("nt", "nq"):
        with path.open("w", encoding="utf-8", newline="") as output:
            output.writelines(lines)
    else:
        serialize(rdf.quads(lines), path, RdfFormat.from_extension(extension), prefixes=dataset.PREFIXES)
