"""Dates and numbers as people write them, turned into literals with one spelling each.

Nothing is guessed. What can be read in two ways is read only when the caller says which is meant.
"""

from __future__ import annotations

import re
import unicodedata
from datetime import UTC, date, datetime
from decimal import Context, Decimal
from typing import Literal

from factloom.records import DATE, NUMBER, Name

XSD = "http://www.w3.org/2001/XMLSchema#"
DateOrder = Literal["day-first", "month-first"]
DecimalMark = Literal[".", ","]

_INTEGER, _DECIMAL, _STRING = XSD + "integer", XSD + "decimal", XSD + "string"
_EXACT = Context(prec=400)
_LONGEST = 64
_DASHES = str.maketrans("−–‐’", "---'")


def typed(name: Name) -> Name:
    """Return a date or number from prose as a literal at its stated precision. Other names are unchanged.

    What cannot be read for sure, such as "the 1990s" or "01/02/2024", becomes a string in its own words.
    """
    if name.type == DATE:
        literal = parse_date(name.label) or parse_year(name.label)
    elif name.type == NUMBER:
        literal = _parse_amount(name.label)
    else:
        return name
    return literal or Name(name.label, name.type, datatype=_STRING)


def _plain(text: str) -> str:
    """Return text with ordinary digits, spaces and signs. Superscripts stay, as 10² is not 102."""
    if text.isascii() or re.search("[²³¹⁰-₉①-⒛]", text):
        return text.strip()
    return unicodedata.normalize("NFKC", text).translate(_DASHES).strip()


def _numerals(group: str, mark: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}"
    return re.compile(rf"(?=[{mark}]?\d)({grouped}|0|[1-9]\d*|)(?:[{mark}](\d+))?([eE][-+]?\d\d?)?", re.ASCII)


_NUMERALS = {".": _numerals(",", "."), ",": _numerals(r"\.", ",")}
_GROUPING = str.maketrans("", "", ",. '")
_SCALES = {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12, "万": 4, "亿": 8}
_SCALED = re.compile(rf"(.+?) ?({'|'.join(_SCALES)})")
_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: n for n, word in enumerate(f"{_UNITS} sixteen seventeen eighteen nineteen".split())} | {
    f"{tens} {unit}".removesuffix(" zero"): 10 * ten + one
    for ten, tens in enumerate(_TENS.split(), 2)
    for one, unit in enumerate(_UNITS.split()[:10])
}


def parse_number(text: str, mark: DecimalMark = ".") -> Name | None:
    """Return the number in `text`, whose decimal mark is `mark`. With a leading zero, it is no number."""
    if len(text) > _LONGEST:
        return None
    if text.isdigit() and text.isascii() and text[0] != "0":
        return Name(text, NUMBER, None, _INTEGER)
    sign, digits = _signed(_plain(text))
    match = _NUMERALS[mark].fullmatch(digits)
    if match is None:
        return None
    whole, fraction, exponent = match.groups("")
    return _number(Decimal(f"{sign}0{whole.translate(_GROUPING)}.{fraction}{exponent}"))


def _signed(text: str) -> tuple[str, str]:
    if text.startswith("(") and text.endswith(")"):
        return "-", text[1:-1]
    if text.endswith("-"):
        return "-", text[:-1]
    return (text[0], text[1:]) if text.startswith(("-", "+")) else ("", text)


def _number(value: Decimal) -> Name:
    label = f"{value.normalize(_EXACT):f}" if value else "0"
    return Name(label, NUMBER, None, _DECIMAL if "." in label else _INTEGER)


def _parse_amount(text: str) -> Name | None:
    words = " ".join(text.lower().split())
    if len(words) > _LONGEST or words.endswith((")", "-", "–")):  # in prose, these are no minus signs
        return None
    scaled = _SCALED.fullmatch(words)
    words, power = (scaled[1], _SCALES[scaled[2]]) if scaled else (words, 0)
    number = parse_number(str(_WORDS.get(words.replace("-", " "), words)))
    return number and _number(Decimal(number.label).scaleb(power, _EXACT))


_MONTH_NAMES = (
    "january jan januar jänner janvier janv enero ene janeiro gennaio januari",
    "february feb februar février févr febrero fevereiro febbraio februari",
    "march mar märz mär mrz mars marzo março maart",
    "april apr avril avr abril abr aprile",
    "may mai mayo maio maggio mei",
    "june jun juni juin junio junho giugno",
    "july jul juli juillet juil julio julho luglio",
    "august aug août agosto augustus",
    "september sep sept septembre septiembre setembro settembre",
    "october oct oktober okt octobre octubre outubro ottobre",
    "november nov novembre noviembre novembro",
    "december dec dezember dez décembre déc diciembre dic dezembro dicembre",
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_WEEKDAY = re.compile(r"^(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?\.?,? ")
_DAY, _MONTH = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?", r"(?P<month>[^\W\d]+)"
_GAP, _YEAR = r"(?: of | de |[ ,./-]+)", r"(?P<year>\d{3,4})"
_DATES = [
    re.compile(pattern)
    for pattern in (
        r"(?P<year>\d{4})([-/.]) ?(?P<month>\d\d?)\2 ?(?P<day>\d\d?)",
        r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})",  # no country puts the month first with dots
        rf"(?:the )?{_DAY}{_GAP}?{_MONTH}{_GAP}?{_YEAR}",
        rf"{_MONTH}{_GAP}(?:the )?{_DAY}{_GAP}{_YEAR}",
        rf"(?P<year>\d{{4}}){_GAP}{_MONTH}(?:{_GAP}{_DAY})?",
        rf"{_MONTH}{_GAP}(?P<year>\d{{4}})",
        r"(?P<month>\d\d?)/(?P<year>\d{4})",
        rf"{_YEAR} ?[年년] ?(?P<month>\d\d?) ?[月월](?: ?(?P<day>\d\d?) ?[日号일])?",
    )
]
_EITHER_WAY = re.compile(r"(\d\d?)([/-])(\d\d?)\2(\d{4})")
_TIMED = re.compile(
    r"(.+?)(?:t|,? (?:at )?)(\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?) ?([ap]m)? ?(z|utc|gmt|[+-]\d\d(?::?\d\d)?)?"
)
_LONE_YEAR = re.compile(r"(?i)(?:ad |the year )?([1-9]\d{2,3}) ?(?:ad|ce|年)?", re.ASCII)


def parse_year(text: str) -> Name | None:
    """Return the year in `text`, if that is all it holds."""
    match = _LONE_YEAR.fullmatch(_plain(text))
    return Name(match[1].zfill(4), DATE, None, XSD + "gYear") if match else None


def parse_date(text: str, order: DateOrder | None = None) -> Name | None:
    """Return the month, day or instant in `text`. Without `order`, 01/02/2024 is none, and 31/01/2024 is."""
    if len(text) > _LONGEST:
        return None
    words = _WEEKDAY.sub("", " ".join(_plain(text).lower().split()))
    if ":" in words:
        return _parse_instant(words, order)
    for pattern in _DATES:
        if match := pattern.fullmatch(words):
            return _date(match["year"], match["month"], match.groupdict().get("day"))
    if match := _EITHER_WAY.fullmatch(words):
        first, _, second, year = match.groups()
        day_first, month_first = _date(year, second, first), _date(year, first, second)
        if order:
            return day_first if order == "day-first" else month_first
        readings = {day_first, month_first} - {None}
        return readings.pop() if len(readings) == 1 else None
    return None


def _date(year: str, month: str, day: str | None) -> Name | None:
    try:
        label = date(int(year), _MONTHS.get(month) or int(month), int(day or 1)).isoformat()
    except ValueError:
        return None
    return Name(label, DATE, None, XSD + "date") if day else Name(label[:7], DATE, None, XSD + "gYearMonth")


def _parse_instant(words: str, order: DateOrder | None) -> Name | None:
    match = _TIMED.fullmatch(words)
    day = parse_date(match[1], order) if match and ":" not in match[1] else None
    if match is None or day is None or (match[4] and int(match[2]) > 12):
        return None
    hour = int(match[2]) % 12 + 12 * (match[4] == "pm") if match[4] else int(match[2])
    zone = "Z" if match[5] in ("z", "utc", "gmt") else match[5] or ""
    try:
        moment = datetime.fromisoformat(f"{day.label}T{hour:02}{match[3]}{zone}")
        label = (moment.astimezone(UTC).replace(tzinfo=None) if zone else moment).isoformat()
    except (ValueError, OverflowError):
        return None
    label = label.rstrip("0") if moment.microsecond else label
    return Name(label + ("Z" if zone else ""), DATE, None, XSD + "dateTime")
