"""What the cells of each column mean: numbers, dates, truth values or text.

A cell that reads two ways is settled by the mapping, else by the rest of its column, else by the rest of
its table. If none of them settles it, that is an error.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from datetime import date, timedelta
from functools import cached_property, partial
from typing import Generic, TypeVar, get_args

from factloom.extract.tables import vocabulary
from factloom.extract.tables.mapping import TableError, TableMapping, column_names
from factloom.extract.tables.view import TableView
from factloom.extract.values import XSD, DateOrder, DecimalMark, parse_date, parse_number, parse_year
from factloom.records import Name

Reading = Callable[[str], Name | None]
"""Gives the value of a cell, or None if the cell only says that there is no value."""

_Way = TypeVar("_Way", DateOrder, DecimalMark)
_STRING = XSD + "string"
_NO_VALUE = frozenset({"na", "none", "nil", "nat", "unknown", "tbd", "...", "…", "..", "."})
_DIGITS_AS_TEXT = re.compile(r"0\d+|\+?\d{16,}|\+\d{7,}|\d+(?:,\d\d?){2,}")  # codes, telephones, lists
_SHORT_YEAR = re.compile(r"(\d\d?([/-])(?:\d\d?|[^\W\d]{3,9})\2|\d\d\.\d\d\.)(\d\d)( \d\d?:.*)?")
_WITH_UNIT = re.compile(r"([-−(]?)([$€£¥]?) ?(.*?\d) ?([$€£¥%]|[^\W\d]{1,4}|)(\)?)")
_UNIT_NAMES = {"$": "usd", "€": "eur", "£": "gbp", "¥": "jpy"}
_SPREADSHEET_EPOCH = date(1899, 12, 30)


def as_text(cell: str) -> Name:
    """Return a cell as the string that it is."""
    return Name(cell, None, None, _STRING)


def readings(view: TableView, mapping: TableMapping) -> list[Reading]:
    """Return how to read each column. It is `as_text` for those that hold no other kind of value."""
    dates = _Convention[DateOrder](view, get_args(DateOrder), mapping.date_order, None, "date_order")
    numbers = _Convention[DecimalMark](
        view, get_args(DecimalMark), mapping.decimal, view.table.decimal, "decimal"
    )
    as_written = column_names((*mapping.text, *mapping.ignore))

    def reading(column: int) -> Reading:
        words = view.words[column]
        sample = [cell for cell in view.samples[column] if cell.lower() not in _NO_VALUE]
        if not sample or view.names[column] in as_written or vocabulary.is_code(words):
            return as_text
        if all(cell.lower() in ("true", "false") for cell in sample):
            return partial(_or_text, _truth)
        if dates.fits(column, sample, parse := partial(_date, words, mapping.first_year)):
            return partial(_or_text, partial(dates.read, column, parse))
        if any(map(_DIGITS_AS_TEXT.fullmatch, sample)):
            return as_text
        if numbers.fits(column, sample, amount := partial(_amount, _units(words, sample))):
            return partial(_or_text, partial(numbers.read, column, amount))
        return as_text

    return [reading(column) for column in range(len(view.names))]


class _Convention(Generic[_Way]):
    """Which of two ways of writing a table uses: day or month first, a decimal point or a decimal comma."""

    def __init__(
        self, view: TableView, ways: tuple[_Way, ...], stated: _Way | None, usual: _Way | None, option: str
    ) -> None:
        self.view, self.option = view, option
        self.ways: tuple[_Way, ...] = ways
        self.stated: _Way | None = stated
        self.usual: _Way | None = usual
        self.parsers: dict[int, Callable[[str, _Way], Name | None]] = {}

    def fits(self, column: int, sample: list[str], parse: Callable[[str, _Way], Name | None]) -> bool:
        """Return whether most of a column's cells are such values, and if so take the column in."""
        values = (any(_may_parse(parse, cell, way) for way in self.ways) for cell in sample)
        if 2 * sum(values) > len(sample):
            self.parsers[column] = parse
        return column in self.parsers

    def read(self, column: int, parse: Callable[[str, _Way], Name | None], cell: str) -> Name | None:
        """Return the value in a cell, if it holds one."""
        first, second = parse(cell, self.ways[0]), parse(cell, self.ways[1])
        if first is None or second is None or first == second:
            return first or second
        ways = {self.stated} if self.stated else self._shown[column] or self._otherwise
        if len(ways) != 1:
            options = " or ".join(f'`{self.option}: "{way}"`' for way in self.ways)
            raise TableError(f"{cell!r} could be {first.label} or {second.label}. Set {options}")
        return first if self.ways[0] in ways else second

    @cached_property
    def _shown(self) -> dict[int, set[_Way]]:
        """For each column, the ways that some cell of it alone can be read in."""
        shown: dict[int, set[_Way]] = {column: set() for column in self.parsers}
        for _, _, cells in self.view.rows():
            for column, parse in self.parsers.items():
                possible = [way for way in self.ways if _may_parse(parse, cells[column], way)]
                shown[column].update(possible if len(possible) == 1 else ())
        return shown

    @cached_property
    def _otherwise(self) -> set[_Way]:
        """The ways for a column that shows none itself."""
        return {self.usual} if self.usual else set().union(*self._shown.values())


def _may_parse(parse: Callable[[str, _Way], Name | None], cell: str, way: _Way) -> bool:
    try:
        return parse(cell, way) is not None
    except TableError:  # it is a value, and reading it will say what is unclear
        return True


def _or_text(parse: Reading, cell: str) -> Name | None:
    return parse(cell) or (None if cell.lower() in _NO_VALUE else as_text(cell))


def _truth(cell: str) -> Name | None:
    return Name(cell.lower(), datatype=XSD + "boolean") if cell.lower() in ("true", "false") else None


def _date(words: str, first_year: int | None, cell: str, order: DateOrder) -> Name | None:
    if (digits := cell.removesuffix(".0")).isdecimal() and digits.isascii():
        return _date_in_digits(words, digits)
    if (short := _SHORT_YEAR.fullmatch(cell)) is None:
        return parse_date(cell, order)
    since = first_year or 1950
    found = parse_date(f"{short[1]}{since + (int(short[3]) - since) % 100}{short[4] or ''}", order)
    if found and first_year is None:
        raise TableError(
            f"{cell!r} does not give its century. Set `first_year: 1950` for the years 1950 to 2049"
        )
    return found


def _date_in_digits(words: str, digits: str) -> Name | None:
    """Return the date that a bare number is, if its column's header says that it is one."""
    if len(digits) == 4 and "1000" <= digits < "2200" and vocabulary.is_year(words):
        return parse_year(digits)
    if len(digits) == 5 and "10000" <= digits < "73000" and vocabulary.is_date(words):
        return parse_date((_SPREADSHEET_EPOCH + timedelta(int(digits))).isoformat())
    if len(digits) == 8 and vocabulary.is_date(words):
        return parse_date(f"{digits[:4]}-{digits[4:6]}-{digits[6:]}")
    return None


def _units(words: str, sample: Iterable[str]) -> frozenset[str]:
    """Return the units that a column's numbers can drop: its header's, or the one sign that they all have."""
    matches = (_WITH_UNIT.fullmatch(cell) for cell in sample if len(cell) < 64)
    found = {match[2] + match[4] for match in matches if match} - {""}
    named = {unit for unit in found if {unit.lower(), _UNIT_NAMES.get(unit)} & set(words.split())}
    return frozenset(found if len(found) == 1 and found <= {*_UNIT_NAMES, "%"} else named)


def _amount(units: frozenset[str], cell: str, mark: DecimalMark) -> Name | None:
    if units and len(cell) < 64 and (match := _WITH_UNIT.fullmatch(cell)) and match[2] + match[4] in units:
        cell = match[1] + match[3] + match[5]
    return parse_number(cell, mark)
