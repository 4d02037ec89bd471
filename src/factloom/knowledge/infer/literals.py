"""The values that literals stand for, so that 1 equals 1.0 and a year holds its days."""

from __future__ import annotations

import re
from datetime import UTC, datetime
from decimal import Decimal, InvalidOperation
from math import inf
from typing import Any, NamedTuple

from factloom.knowledge.terms import XSD, Term

_SIZES = {"Byte": 2**8, "Short": 2**16, "Int": 2**32, "Long": 2**64}
_WHOLE: dict[str, tuple[float, float]] = {
    XSD + "integer": (-inf, inf),
    XSD + "positiveInteger": (1, inf),
    XSD + "nonNegativeInteger": (0, inf),
    XSD + "negativeInteger": (-inf, -1),
    XSD + "nonPositiveInteger": (-inf, 0),
    **{XSD + name.lower(): (-size // 2, size // 2 - 1) for name, size in _SIZES.items()},
    **{f"{XSD}unsigned{name}": (0, size - 1) for name, size in _SIZES.items()},
}
_NUMBERS = {*_WHOLE, XSD + "decimal", XSD + "double", XSD + "float"}
_DATES = {XSD + name for name in ("gYear", "gYearMonth", "date", "dateTime", "dateTimeStamp")}
_DATE = re.compile(r"(-?\d{4,9})(?:-(\d\d)(?!:)(?:-(\d\d)(?!:))?)?(T.+)?(?:Z|[-+]\d\d:\d\d)?", re.ASCII)


class Value(NamedTuple):
    """Values of one `kind` can be compared by their `key`. A date's key is as long as it is precise."""

    kind: str
    key: Any


def value_of(term: Term) -> Value:
    """Return what a term stands for. An IRI, or a malformed literal, stands for its own text."""
    if term.datatype in _NUMBERS and (number := _number(term.value)) is not None:
        return Value("number", number)
    if term.datatype in _DATES and (parts := _date(term.value)):
        return Value("date", parts)
    if term.datatype == XSD + "boolean" and term.value in ("true", "false", "1", "0"):
        return Value("boolean", term.value in ("true", "1"))
    return Value(term.datatype + term.language, term.value)


def order(first: Term, second: Term) -> int | None:
    """Return -1, 0 or 1 as `first` is less, the same or more, or None if they cannot be compared.

    Dates are compared at the precision that both have, and a whole number beside a date is a year.
    """
    one, other = value_of(first), value_of(second)
    one, other = _as_year(one, other), _as_year(other, one)
    if one.kind != other.kind:
        return None
    left, right = one.key, other.key
    if one.kind == "date":
        left, right = _at_shared_precision(left, right)
    return int(left > right) - int(left < right)


def is_outside(term: Term, datatype: Term) -> bool:
    """Say whether a term is plainly no value of a datatype of numbers, dates or truth values.

    Prose gives a date at the precision that it has, so any date or year passes for any datatype of dates.
    """
    kind, key = value_of(term)
    if datatype.value in _WHOLE:
        least, most = _WHOLE[datatype.value]
        number = Decimal(key[0]) if kind == "date" and len(key) == 1 else key
        return not (
            isinstance(number, Decimal) and least <= number <= most and number == number.to_integral()
        )
    if datatype.value in _NUMBERS:
        return kind != "number" and term.value != "NaN"
    if datatype.value in _DATES:
        return _as_year(Value(kind, key), Value("date", ())).kind != "date"
    return datatype.value == XSD + "boolean" and kind != "boolean"


def _at_shared_precision(left: tuple[Any, ...], right: tuple[Any, ...]) -> tuple[Any, Any]:
    shared = min(len(left), len(right))
    return (left[3], right[3]) if shared == 4 else (left[:shared], right[:shared])


def _as_year(value: Value, beside: Value) -> Value:
    if (
        (value.kind, beside.kind) == ("number", "date")
        and -1e9 < value.key < 1e9
        and value.key == int(value.key)
    ):
        return Value("date", (int(value.key),))
    return value


def _number(text: str) -> Decimal | None:
    try:
        number = Decimal(text)
    except InvalidOperation:
        return None
    return None if number.is_nan() else number


def _date(text: str) -> tuple[Any, ...]:
    """Return the year, month and day as far as they are given, and then the instant."""
    if not (match := _DATE.fullmatch(text)):
        return ()
    day = tuple(int(part) for part in match.groups()[:3] if part)
    try:
        instant = datetime.fromisoformat(text)
    except ValueError:
        return day
    return (*day, instant.replace(tzinfo=instant.tzinfo or UTC)) if match[4] else day
