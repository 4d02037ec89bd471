"""The mentions and claims of a document's tables, a row at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache, partial
from itertools import accumulate, islice
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from factloom.extract.tables import vocabulary
from factloom.extract.tables.cells import Reading, as_text, readings
from factloom.extract.tables.mapping import TableError, TableMapping, column_name, column_names, mapping_for
from factloom.extract.tables.prose import (
    Passage,
    ProseReader,
    as_prose,
    passages,
    prose_columns,
    read_passages,
)
from factloom.extract.tables.subjects import TOTAL, Subjects, is_name, referent
from factloom.extract.tables.view import MISSING, Row, TableView
from factloom.extract.values import DecimalMark, parse_number
from factloom.records import Claim, Document, Mention, Name, Predicate

COLUMN_PREFIX = "urn:factloom:column:"
# Past this a claim quotes its cell, or quotes would grow as the square of the width.
_LONGEST_QUOTED_ROW = 300
_MARKS: tuple[DecimalMark, ...] = (".", ",")
_MOST_SUMS_TRIED = 40  # each is a pass over the table


class _Property(Struct, frozen=True):
    column: int
    predicate: Predicate
    read: Reading
    location: str


def extract(
    document: Document, mappings: Sequence[TableMapping] = (), read_prose: ProseReader | None = None
) -> Iterator[Mention | Claim]:
    """Yield what a document's tables say. Each claim quotes its row, and gives its sheet, row and column.

    Columns of running text go to `read_prose`. Without it, their cells are strings like any other.
    """
    prose: list[Passage] = []
    for number, (view, mapping) in enumerate(_views(document, mappings), 1):
        columns = prose_columns(view, mapping) if read_prose else []
        prose += passages(view, columns)
        if len(columns) < len(view.names):
            ignore = (*mapping.ignore, *(view.names[column] for column in columns))
            yield from _records(view, replace(mapping, ignore=ignore), number)
    if read_prose and prose:
        yield from read_passages(document.text, prose, read_prose)


def prose_in(document: Document, mappings: Sequence[TableMapping] = ()) -> Document:
    """Return the document that `extract` gives to `read_prose`, or an empty one."""
    views = _views(document, mappings)
    found = [each for view, mapping in views for each in passages(view, prose_columns(view, mapping))]
    return as_prose(document.text, sorted(found)) if found else Document("")


def _views(document: Document, mappings: Sequence[TableMapping]) -> Iterator[tuple[TableView, TableMapping]]:
    for table in document.tables:
        view = TableView(document, table)
        if _ends_in_totals(view):
            view = TableView(document, replace(table, end=document.text.rindex("\n", 0, table.end)))
        yield view, mapping_for(table.name, view.names, mappings)


def _records(view: TableView, mapping: TableMapping, number: int) -> Iterator[Mention | Claim]:
    values = readings(view, mapping)
    subjects = Subjects(view, mapping, [read is as_text for read in values], number)
    properties = list(_properties(view, mapping, values))
    unnamed = [each for each in properties if [each.column] != subjects.columns]
    for position, row in enumerate(view.rows(), 1):
        subject = subjects.of(row[2], position)
        yield from _findings(view, row, subject, subjects.columns, properties if subject.iri else unnamed)


def _properties(view: TableView, mapping: TableMapping, values: list[Reading]) -> Iterator[_Property]:
    references = {column_name(column): type for column, type in mapping.references.items()}
    iris = {column_name(column): iri for column, iri in mapping.predicates.items()}
    as_written, ignored = column_names(mapping.text), column_names(mapping.ignore)
    for column, (name, read) in enumerate(zip(view.names, values, strict=True)):
        if name in references:
            read = partial(referent, type=references[name])
        elif (
            read is as_text
            and name not in as_written
            and (type := vocabulary.type_referred_to(view.words[column]))
        ):
            read = partial(_thing_or_text, type)
        if name not in ignored and view.samples[column]:
            predicate = Predicate(
                iris.get(name) or COLUMN_PREFIX + quote(name.replace(" ", "_"), safe=""), name
            )
            cached = lru_cache(maxsize=100_000 // len(values))(read)
            yield _Property(column, predicate, cached, f", column {view.headers[column]}")


def _thing_or_text(type: str, cell: str) -> Name:
    return Name(cell, type) if is_name(cell) and ";" not in cell else as_text(cell)


def _findings(
    view: TableView, row: Row, subject: Name, labelled_by: list[int], properties: Iterable[_Property]
) -> Iterator[Mention | Claim]:
    number, start, cells = row
    starts = list(accumulate([len(cell) + 1 for cell in cells], initial=start))
    filled = [column for column, cell in enumerate(cells) if cell]
    if not filled:
        return
    end = starts[filled[-1] + 1] - 1
    naming = [column for column in labelled_by if cells[column]] or filled[:1]
    yield Mention(subject, starts[min(naming)], starts[max(naming) + 1] - 1)
    where, is_short = view.location(number), end - start <= _LONGEST_QUOTED_ROW
    for each in properties:
        if (cell := cells[each.column]) in MISSING:
            continue
        try:
            value = each.read(cell)
        except TableError as error:
            raise TableError(
                f"In {where}{each.location}, {error} under `tables:` in factloom.yaml."
            ) from None
        if value is None:
            continue
        left = starts[each.column]
        if value.datatype is None:
            yield Mention(value, left, left + len(cell))
        span = (start, end) if is_short else (left, left + len(cell))
        yield Claim(subject, each.predicate, value, *span, 1.0, where + each.location)


def _ends_in_totals(view: TableView) -> bool:
    """Return whether the last row is called a total and adds up a column. A company may be called Total."""
    table = view.table
    last = view.text[view.text.rfind("\n", table.start, table.end) + 1 or table.end : table.end].split("\t")
    if not any(map(TOTAL.fullmatch, last)):
        return False
    totals = (
        (column, mark) for column, cell in enumerate(last) for mark in _MARKS if parse_number(cell, mark)
    )
    return any(
        _is_sum([Decimal(value.label) for cell in view.cells(column) if (value := parse_number(cell, mark))])
        for column, mark in islice(totals, _MOST_SUMS_TRIED)
    )


def _is_sum(amounts: list[Decimal]) -> bool:
    return len(amounts) > 2 and 200 * abs(sum(amounts[:-1]) - amounts[-1]) < abs(amounts[-1])
