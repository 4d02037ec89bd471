"""One table of a document, read a row at a time."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, zip_longest

from factloom.extract.tables.mapping import column_name
from factloom.extract.tables.vocabulary import words_of
from factloom.records import Document, Table

Row = tuple[int, int, list[str]]
"""A row's number in its source, its offset in the document, and a cell for each column."""

MISSING = frozenset(
    {"", "-", "–", "—", "--", "?", "n/a", "N/A", "n.a.", "NaN", "nan", "NULL", "null", "\\N"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
)
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_SAMPLE_CELLS = 200


class TableView:
    """The columns and rows of a table. `samples` has the first values of each column."""

    def __init__(self, document: Document, table: Table) -> None:
        self.text, self.table = document.text, table
        self._place = document.place_of(table.start).location or table.name
        header = _LINE.match(self.text, table.start, table.end)
        self._body = header.end() if header else table.end
        self.headers = header[0].rstrip("\n").split("\t") if header else []
        widest = max((line[0].count("\t") + 1 for line in self._lines()), default=0)
        self.headers += (f"column {number + 1}" for number in range(len(self.headers), widest))
        self.names = _distinct([column_name(header) or "column" for header in self.headers])
        self.words = [words_of(header) for header in self.headers]
        self.samples = self._samples()

    def rows(self) -> Iterator[Row]:
        """Yield the rows. Under three columns or more, a row of one cell is a note, and is left out."""
        width = len(self.headers)
        numbers = islice(self.table.rows, 1, None)
        for index, line in enumerate(self._lines(), 2):
            number, cells = next(numbers, index), line[0].rstrip("\n").split("\t")
            if len(cells) > 1 or width < 3:
                yield number, line.start(), cells + [""] * (width - len(cells))

    def cells(self, column: int) -> Iterator[str]:
        """Yield all the cells of a column."""
        return (cells[column] for _, _, cells in self.rows())

    def location(self, row: int) -> str:
        """Return where a person finds a row."""
        return f"{self._place}, row {row}" if self._place else f"row {row}"

    def _lines(self) -> Iterator[re.Match[str]]:
        return _LINE.finditer(self.text, self._body, self.table.end)

    def _samples(self) -> list[list[str]]:
        samples: list[list[str]] = [[] for _ in self.headers]
        rows = (cells for _, _, cells in self.rows())
        while any(len(sample) < _SAMPLE_CELLS for sample in samples) and (batch := list(islice(rows, 200))):
            for sample, cells in zip(samples, zip_longest(*batch), strict=True):
                if len(sample) < _SAMPLE_CELLS:
                    sample += (cell for cell in cells if cell not in MISSING)
        return samples


def _distinct(names: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct
