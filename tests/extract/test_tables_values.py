import random
from datetime import date

import pytest

from factloom.extract.values import XSD, parse_date, parse_number, typed
from factloom.records import Name


@pytest.mark.parametrize(
    ("kind", "words", "label", "datatype"),
    [
        ("Date", "7 November 1867", "1867-11-07", "date"),
        ("Date", "Thursday, November 7th, 1867", "1867-11-07", "date"),
        ("Date", "November 7 , 1867", "1867-11-07", "date"),
        ("Date", "the 7th of\nNovember 1867", "1867-11-07", "date"),
        ("Date", "7. November 1867", "1867-11-07", "date"),
        ("Date", "7 de noviembre de 1867", "1867-11-07", "date"),
        ("Date", "1867年11月7日", "1867-11-07", "date"),
        ("Date", "31/01/2024", "2024-01-31", "date"),
        ("Date", "Nov. 1867", "1867-11", "gYearMonth"),
        ("Date", "1867年11月", "1867-11", "gYearMonth"),
        ("Date", "1867", "1867", "gYear"),
        ("Date", "AD 476", "0476", "gYear"),
        ("Date", "2024-02-20 13:35:10+05:30", "2024-02-20T08:05:10Z", "dateTime"),
        ("Date", "20 Feb 2024 12:05 AM", "2024-02-20T00:05:00", "dateTime"),
        ("Number", "3.5 million", "3500000", "integer"),
        ("Number", "1,234.50", "1234.5", "decimal"),
        ("Number", "12,34,567", "1234567", "integer"),
        ("Number", "−40", "-40", "integer"),
        ("Number", "twenty-one", "21", "integer"),
        ("Number", "two hundred", "200", "integer"),
        ("Number", "1.2亿", "120000000", "integer"),
    ],
)
def test_a_value_becomes_a_literal_at_its_stated_precision(kind, words, label, datatype):
    assert typed(Name(words, kind)) == Name(label, kind, datatype=XSD + datatype)


@pytest.mark.parametrize(
    ("kind", "words"),
    [("Date", words) for words in ("the 1990s", "01/02/2024", "last spring", "30 February 2020", "1914–18")]
    + [("Date", words) for words in ("2009-10", "May 12", "447 BC", "spring 1990", "")]
    + [
        ("Number", words) for words in ("$5 million", "12%", "007", "10²", "1,2", "(3)", "1e999999", "½", ".")
    ],
)
def test_what_cannot_be_read_for_sure_keeps_its_words(kind, words):
    assert typed(Name(words, kind)) == Name(words, kind, datatype=XSD + "string")


def test_a_thing_is_not_a_value():
    assert typed(Name("1984", "Other")) == Name("1984", "Other")


def test_every_spelling_of_a_day_or_a_number_gives_one_literal():
    rng = random.Random(1)
    for _ in range(300):
        day = date.fromordinal(rng.randrange(400_000, 750_000))
        for spelling in ("%d %B %Y", "%b %d, %Y", "%Y/%m/%d", "%d.%m.%Y", "%d-%b-%Y", "%m/%d/%Y"):
            assert parse_date(day.strftime(spelling), "month-first").label == day.isoformat()
        number = rng.randrange(-(10**9), 10**9) / 100
        european = f"{number:,.2f}".translate(str.maketrans(",.", ".,"))
        assert parse_number(european, ",") == parse_number(f"{number:,.2f}") == parse_number(repr(number))
