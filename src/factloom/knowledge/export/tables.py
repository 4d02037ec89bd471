"""The facts as a table, a row each."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from factloom.knowledge import facts, listing, spreadsheets
from factloom.knowledge.export.extras import extra
from factloom.knowledge.snapshot import Snapshot
from factloom.records import Fact

if TYPE_CHECKING:
    import pandas

Cell = str | int | float | bool | None

_QUOTE = {"source": str, "page": int, "start": int, "end": int, "quote": str, "location": str}
CITATION = {"confidence": float, "inferred": bool, "sources": int, **_QUOTE}
"""What is known of a fact beyond its triple: how many sources state it, and its surest evidence."""

_LABELS = ("id", "subject", "predicate", "object", "subject_type", "object_type")
_TERMS = ("subject_iri", "predicate_iri", "object_iri", "datatype", "language")
_COLUMNS = dict.fromkeys(_LABELS + _TERMS, str) | CITATION
_ROW_GROUP = 20_000


def all_facts(snapshot: Snapshot) -> Iterator[Fact]:
    """Yield every fact, in an order that does not depend on the graph's history."""
    return facts.load(snapshot, listing.triples(snapshot, None))


def citation(fact: Fact) -> tuple[Cell, ...]:
    """Return a fact's cells under `CITATION`."""
    surest = msgspec.structs.astuple(fact.evidence[0]) if fact.evidence else (None,) * len(_QUOTE)
    return fact.confidence, fact.inferred, len({cited.source for cited in fact.evidence}), *surest


def write_csv(snapshot: Snapshot, path: Path) -> None:
    """Write a row for each fact."""
    with path.open("w", encoding="utf-8", newline="") as output:
        spreadsheets.write_csv(output, list(_COLUMNS), map(_row, all_facts(snapshot)))


def write_parquet(snapshot: Snapshot, path: Path) -> None:
    """Write the same columns as in CSV, and all of each fact's evidence as a list."""
    with extra("frames"):
        import pyarrow as arrow
        from pyarrow.parquet import ParquetWriter

    types = {str: arrow.string(), int: arrow.int64(), float: arrow.float64(), bool: arrow.bool_()}
    evidence = arrow.list_(arrow.struct({name: types[type_] for name, type_ in _QUOTE.items()}))
    schema = arrow.schema({name: types[type_] for name, type_ in _COLUMNS.items()} | {"evidence": evidence})
    rows = ((*_row(fact), list(map(msgspec.structs.astuple, fact.evidence))) for fact in all_facts(snapshot))
    with ParquetWriter(path, schema) as writer:
        while group := list(islice(rows, _ROW_GROUP)):
            writer.write_batch(arrow.record_batch(list(zip(*group, strict=True)), schema))


def to_dataframe(snapshot: Snapshot) -> pandas.DataFrame:
    """Return a pandas frame with a row for each fact."""
    with extra("frames"):
        import pandas

    types = {str: "string", int: "Int64", float: "float64", bool: "bool"}
    frame = pandas.DataFrame(map(_row, all_facts(snapshot)), columns=list(_COLUMNS))
    return frame.astype({name: types[type_] for name, type_ in _COLUMNS.items()})


def _row(fact: Fact) -> tuple[Cell, ...]:
    subject, predicate, object_ = fact.subject, fact.predicate, fact.object
    return (
        *(fact.id, subject.label, predicate.label, object_.label, subject.type, object_.type),
        *(subject.iri, predicate.iri, object_.iri, object_.datatype, object_.language),
        *citation(fact),
    )
