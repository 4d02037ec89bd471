"""Rows of cells, from any format, to a document of tables. It streams: only the text is ever held."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Literal

from msgspec import Struct

from factloom.readers.errors import UnreadableError
from factloom.readers.headers import SAMPLE_ROWS, Header, Row, are_names, filled, find_header, heads
from factloom.readers.text import COLOUR, normalized
from factloom.records import Document, Place, Table

_CONTROL = re.compile(f"{COLOUR.pattern}|[\x00-\x08\x0e-\x1f\x7f\ufeff\ud800-\udfff]")
_BATCH = 2000
_MOST_COLUMNS = 16_384


class Grid(Struct, frozen=True):
    """Numbered rows of cells. `names` is the header, where the format gives one for certain.

    `delimiter` is set where the cells were split at one, so that a row can have too many.
    """

    rows: Iterable[Row]
    name: str | None = None
    noun: str = "sheet"
    names: list[str] | None = None
    delimiter: str | None = None


def tabulate(grids: Iterable[Grid]) -> Document:
    """Return a document with every table in the grids. Titles and notes are in its text, outside them."""
    writer = _Writer()
    for grid in grids:
        rows = _Rows(grid.rows)
        if grid.names is not None:
            writer.write(grid, Header(_tidied(grid.names), 0, [], 0), iter(rows))
        while sample := rows.ahead(SAMPLE_ROWS):
            header = find_header(_first_table(sample))
            rows.skip(header.size)
            writer.write(grid, header, _body(rows, header, grid.delimiter))
    return Document("".join(writer.parts), "table", tuple(writer.places), tables=tuple(writer.tables))


class _Rows:
    """The rows that hold something, tidied, with a look ahead."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self._source = ((number, tidy) for number, cells in rows if (tidy := _tidied(cells)))
        self._waiting: deque[Row] = deque()

    def __iter__(self) -> Iterator[Row]:
        while row := (self._waiting.popleft() if self._waiting else next(self._source, None)):
            yield row

    def ahead(self, count: int) -> list[Row]:
        self._waiting += islice(self._source, max(count - len(self._waiting), 0))
        return list(islice(self._waiting, count))

    def skip(self, count: int) -> None:
        for _ in range(count):
            self._waiting.popleft()

    def put_back(self, row: Row) -> None:
        self._waiting.appendleft(row)


def _tidied(cells: list[str]) -> list[str]:
    tidy = [" ".join(cell.split()) for cell in cells]
    while tidy and not tidy[-1]:
        tidy.pop()
    if len(tidy) > _MOST_COLUMNS:
        raise UnreadableError(f"A row has over {_MOST_COLUMNS:,} cells, the limit for a table. Split it.")
    return tidy


def _first_table(sample: list[Row]) -> list[Row]:
    """Return the rows up to the first gap after data, as a wider table may follow."""
    for index in range(2, len(sample)):
        is_after_gap = sample[index][0] > sample[index - 1][0] + 1
        if is_after_gap and filled(sample[index - 2][1]) > 1 and heads(sample[0][1], sample[index - 1][1]):
            return sample[:index] if index > 2 else sample
    return sample


def _body(rows: _Rows, header: Header, delimiter: str | None) -> Iterator[Row]:
    """Yield a table's rows, up to where another table starts."""
    names, last = header.names, None
    for row in rows:
        number, cells = row
        if last and number > last[0] + 1 and _starts_table([row, *rows.ahead(5)], names, last[1]):
            rows.put_back(row)
            return
        if delimiter and len(cells) > len(names) and header.number:
            raise UnreadableError(
                f"Row {number} has {len(cells)} cells, but the header (row {header.number}) has {len(names)}."
                f" Put quotes around a cell that holds {delimiter!r}, or give every column a name."
            )
        if cells != names:  # a header is often repeated for each printed page
            last = row if filled(cells) > 1 or last is None else (number, last[1])
            yield row


def _starts_table(ahead: list[Row], names: list[str], last: list[str]) -> bool:
    """Return whether the rows after a gap are a new table, and not more of the same."""
    wide = [cells for _, cells in ahead if filled(cells) > 1]
    if len(wide) < 2 or not are_names(wide[0]) or wide[0] == names:
        return False
    is_wider = len(wide[0]) > len(names) and len(wide[1]) > len(names)
    stands_over_values = [not heads([name], [cell]) for name, cell in zip(wide[0], last, strict=False)]
    is_gap_in_values = any(
        name.casefold() in ("n/a", "na", "-", "—", "?", "null", "unknown") for name in wide[0]
    )
    return is_wider or (not all(stands_over_values) and heads(wide[0], wide[1]) and not is_gap_in_values)


class _Writer:
    def __init__(self) -> None:
        self.parts: list[str] = []
        self.places: list[Place] = []
        self.tables: list[Table] = []
        self.size = 0

    def write(self, grid: Grid, header: Header, body: Iterator[Row]) -> None:
        if self.size:
            self._add("\n\n")
        if grid.name:
            self.places.append(Place(self.size, location=f"{grid.noun} {grid.name}"))
        for _, cells in header.notes:
            self._add(" ".join(filter(None, cells)) + "\n\n")
        start, numbers = self.size, list[int]()
        names = [name or f"column {index}" for index, name in enumerate(header.names, 1)]
        rows = chain([(header.number, names)], body)
        while batch := list(islice(rows, _BATCH)):
            self._add("\n" * bool(numbers) + "\n".join("\t".join(cells) for _, cells in batch))
            numbers += (number for number, _ in batch)
        # Semicolons mostly come with decimal commas, but not always.
        decimal: Literal["."] | None = None if grid.delimiter == ";" else "."
        self.tables.append(Table(start, self.size, grid.name, tuple(numbers), decimal))

    def _add(self, text: str) -> None:
        self.parts.append(normalized(_CONTROL.sub("", text)))
        self.size += len(self.parts[-1])
