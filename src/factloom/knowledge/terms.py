"""RDF terms as the graph numbers them, and the ids of facts."""

from __future__ import annotations

import re
import sqlite3
from typing import NamedTuple
from urllib.parse import unquote

from xxhash import xxh3_64_intdigest

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
WDT = "http://www.wikidata.org/prop/direct/"

Triple = tuple[int, int, int]
"""The numbers of a subject, a predicate and an object. They mean nothing outside one database."""

_SIGN = 1 << 63  # SQLite's integers are signed


class Term(NamedTuple):
    """An IRI, a blank node (`_:x`) or, with a datatype, a literal."""

    value: str
    datatype: str = ""
    language: str = ""


def find(db: sqlite3.Connection, term: Term) -> int | None:
    """Return a term's number, if the graph ever held it."""
    row = db.execute("SELECT id FROM term WHERE value = ? AND datatype = ? AND language = ?", term).fetchone()
    return row[0] if row else None


def numbers(db: sqlite3.Connection, *iris: str) -> list[int]:
    """Return the number of each IRI, or 0, which matches nothing, if the graph never held it."""
    return [find(db, Term(iri)) or 0 for iri in iris]


def intern(db: sqlite3.Connection, term: Term) -> int:
    """Return a term's number, giving it one if need be."""
    return find(db, term) or insert(db, "INSERT INTO term VALUES (NULL, ?, ?, ?)", term)


def insert(db: sqlite3.Connection, statement: str, row: tuple[object, ...]) -> int:
    """Add one row and return its number."""
    number = db.execute(statement, row).lastrowid
    assert number is not None
    return number


def local_name(iri: str) -> str:
    """Return the last part of an IRI, to stand for it where it has no label."""
    return unquote(re.split("[/#:]", iri.rstrip("/#"))[-1]) or iri


def fact_number(subject: str, predicate: str, value: str, datatype: str, language: str) -> int:
    """Derive a fact's id from its content, in the form in which it is stored."""
    return xxh3_64_intdigest("\0".join((subject, predicate, datatype, language, value)).encode()) - _SIGN


def format_id(number: int) -> str:
    """Write a stored id as users see it."""
    return f"{number + _SIGN:016x}"


def id_range(prefix: str) -> tuple[int, int] | None:
    """Return the least and greatest stored id that start with these digits, if they can start one."""
    if not re.fullmatch("[0-9a-fA-F]{6,16}", prefix):
        return None
    return int(prefix.ljust(16, "0"), 16) - _SIGN, int(prefix.ljust(16, "f"), 16) - _SIGN
