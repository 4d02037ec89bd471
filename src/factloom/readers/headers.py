"""Finding a table's header among the titles, notes and units that people put around it."""

from __future__ import annotations

import re
from collections import Counter
from itertools import pairwise, zip_longest

from msgspec import Struct

Row = tuple[int, list[str]]
"""A row's number in its source, and its cells, with no empty ones at the end."""

SAMPLE_ROWS = 40
_YEAR = re.compile(r"(1[5-9]|20)\d\d")
_DATE = re.compile(r"\d{1,4}([-/.])\w{1,3}\1\d{2,4}([ T]\d\d?:.*)?")
_NUMBER = re.compile(r"[-+−(]?[$€£¥]?-?\d[\d.,' ]*([eE][-+]?\d+)?[%)-]?")


class Header(Struct, frozen=True):
    """The names of a table's columns, the rows that stand above its data, and the number of the last."""

    names: list[str]
    number: int
    notes: list[Row]
    size: int


def find_header(rows: list[Row]) -> Header:
    """Return the header of the table that starts with these rows, none of which is empty."""
    index = _skip_titles(rows)
    notes, (number, names) = rows[:index], rows[index]
    below = [cells for _, cells in rows[index + 1 : index + 3]]
    if below and _is_data(names, below[0]):
        return Header([""] * max(len(cells) for _, cells in rows[index:]), 0, notes, index)
    if len(below) == 2 and _is_subheader(below[0], below[1]):
        if any(name and not above for above, name in zip_longest(names, below[0])):
            return Header(_under_groups(names, below[0]), rows[index + 1][0], notes, index + 2)
        return Header(names, number, [*notes, rows[index + 1]], index + 2)
    if notes and notes[-1][0] == number - 1 and len(notes[-1][1]) > 1:
        names = _under_groups(notes[-1][1], names)
    return Header(names, number, notes, index + 1)


def filled(cells: list[str]) -> int:
    """Return how many cells hold something."""
    return len(cells) - cells.count("")


def heads(names: list[str], cells: list[str]) -> bool:
    """Return whether a row is plainly a header for another: it is all names, and some stand over values."""
    return are_names(names) and any(
        _shape(name) != _shape(cell) != "text" for name, cell in zip(names, cells, strict=False) if name
    )


def are_names(cells: list[str]) -> bool:
    """Return whether cells could be the names of columns. Years often are."""
    return all(_shape(cell) in ("text", "year") for cell in cells)


def _shape(cell: str) -> str:
    if _YEAR.fullmatch(cell):
        return "year"
    return "date" if _DATE.fullmatch(cell) else "number" if _NUMBER.fullmatch(cell) else "text"


def _skip_titles(rows: list[Row]) -> int:
    widths = sorted(filled(cells) for _, cells in rows)
    width = widths[-1] if len(widths) < 8 else widths[-2]  # one ragged row does not make the rest titles
    for index, (row, following) in enumerate(pairwise(rows)):
        if not _is_title(row, following, rows[index + 2 : index + 3], width):
            return index
    return len(rows) - 1 if len(rows) < 4 and are_names(rows[-1][1]) else 0


def _is_title(row: Row, following: Row, after: list[Row], width: int) -> bool:
    (number, cells), (next_number, next_cells) = row, following
    count = filled(cells)
    if count == 1 < width or (2 * count <= width and not (count > 2 and heads(cells, next_cells))):
        return True
    if count >= width or not after:
        return False
    is_remark = cells[0].startswith("# ") or cells[0].endswith(":") or not are_names(cells)
    is_outdone = filled(next_cells) > count and are_names(next_cells)
    if is_remark:
        return is_outdone or filled(next_cells) < width
    return is_outdone and bool(cells[0]) and (next_number > number + 1 or heads(next_cells, after[0][1]))


def _is_data(first: list[str], second: list[str]) -> bool:
    """Return whether a table starts with no header: its first row has values where its second has."""
    values = [(cell, below) for cell, below in zip(first, second, strict=False) if _shape(cell) != "text"]
    counts = [int(cell) for cell, _ in values if cell.isdecimal() and len(cell) < 5]
    is_series = len(counts) == len(values) > 1 and {abs(b - a) for a, b in pairwise(counts)} == {1}
    is_alike = all(_shape(cell) == _shape(below) for cell, below in values)
    is_named = any(
        cell and _shape(cell) == "text" != _shape(below) for cell, below in zip(first, second, strict=False)
    )
    return bool(values) and is_alike and not is_series and not is_named


def _is_subheader(cells: list[str], below: list[str]) -> bool:
    """Return whether a row under the header holds more names, or units: words, each over a value."""
    pairs = [(cell, value) for cell, value in zip_longest(cells, below, fillvalue="") if cell]
    return all(_shape(cell) == "text" != _shape(value) for cell, value in pairs) and not cells[0]


def _under_groups(groups: list[str], names: list[str]) -> list[str]:
    """Return the lower row's names. One that is missing or repeated takes the name of its group."""
    result, group, uses = [], "", Counter(names)
    for above, name in zip_longest(groups, names, fillvalue=""):
        group = above or group
        result.append(f"{group} {name}".strip() if name and uses[name] > 1 else name or above)
    return result
