"""CSV, TSV and their kin."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from factloom.readers.errors import UnreadableError
from factloom.readers.grid import Grid, tabulate
from factloom.readers.headers import Row
from factloom.readers.options import Content
from factloom.readers.text import decode, unfenced
from factloom.records import Document

_DELIMITERS = "\t;|,"  # in a tie the first wins, as a comma is the likeliest to be part of a value
_DECLARATION = re.compile(r'"?sep=(.)"?\n')
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_QUOTED_CELL = re.compile(r'(?:^|\t)"(?:[^"]|"")*+"(?:\t|$)', re.MULTILINE)
_SAMPLE = 1 << 17


def read(content: Content) -> Document:
    """Return the tables in a file of delimited text."""
    text = unfenced(decode(content))
    if declared := _DECLARATION.match(text):
        text = text[declared.end() :]
    sample = text[:_SAMPLE]
    delimiter = declared[1] if declared else max(_DELIMITERS, key=lambda mark: _fit(sample, mark))
    if not declared and _fit(sample, delimiter) == 0:
        delimiter = "," if content.extension == ".csv" else "\t"
    return tabulate([Grid(_rows(text, delimiter), delimiter=delimiter)])


def _fit(sample: str, delimiter: str) -> float:
    """Return how many rows a delimiter splits into the same number of cells, if it splits enough of them."""
    rows = [cells for cells in islice(_reader(sample, delimiter, strict=False), 200) if cells]
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    return max(widths.values(), default=0) if 4 * widths.total() >= len(rows) else 0


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    number = 0
    try:
        for number, cells in enumerate(_reader(text, delimiter, strict=True), 1):
            yield number, cells
    except csv.Error as error:
        raise UnreadableError(
            f"Row {number + 1} has a quotation mark out of place ({error}). "
            'Close the quoted cell, and write a quotation mark inside one as "".'
        ) from None


def _reader(text: str, delimiter: str, *, strict: bool) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), min(len(text), 2**31 - 1)))
    lines = (line[0] for line in _LINE.finditer(text))
    if delimiter == "\t" and not _QUOTED_CELL.search(text):  # most TSV has no quoting, and quotes are text
        return csv.reader(lines, delimiter=delimiter, quoting=csv.QUOTE_NONE)
    if delimiter in '" ':
        raise UnreadableError(f"Its first line declares {delimiter!r} as the separator. Use commas or tabs.")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
