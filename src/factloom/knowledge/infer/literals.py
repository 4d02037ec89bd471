"""The values that literals stand for, so that 1 equals 1.0 and a year holds its days."""

from __future__ import annotations

import re
from datetime import UTC, datetime
from decimal import Decimal, InvalidOperation
from typing import Any, NamedTuple

from factloom.knowledge.terms import XSD, Term

_WHOLE = (
    "integer long int short byte unsignedLong unsignedInt unsignedShort unsignedByte "
    "positiveInteger negativeInteger nonPositiveInteger nonNegativeInteger"
)
_NUMBERS = {XSD + name for name in (*_WHOLE.split(), "decimal", "double", "float")}
_DATES = {XSD + name for name in ("gYear", "gYearMonth", "date", "dateTime", "dateTimeStamp")}
_DATE = re.compile(r"(-?\d{4,9})(?:-(\d\d)(?!:)(?:-(\d\d)(?!:))?)?(T.+)?(?:Z|[-+]\d\d:\d\d)?", re.ASCII)


class Value(NamedTuple):
    """Values of one `kind` can be compared by their `key`. A date's key is as long as it is precise."""

    kind: str
    key: Any


def value_of(term: Term) -> Value:
    """Return what a term stands for. An IRI, or a literal that is not well formed, stands for its own text."""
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
