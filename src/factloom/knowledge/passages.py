"""A source's text: kept in passages, and read back whole or by span."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator

from factloom.knowledge.words import indexable
from factloom.records import Document, Place

PASSAGE_LENGTH = 1000
_BREAKS = ("\n\n", ". ", "。", "\n", " ")


def cut(text: str) -> Iterator[tuple[int, str]]:
    """Cut a text into passages, each at the strongest break in its second half."""
    start = 0
    while start < len(text):
        end = start + PASSAGE_LENGTH
        if end < len(text):
            found = ((text.rfind(mark, end - PASSAGE_LENGTH // 2, end), mark) for mark in _BREAKS)
            end = next((at + len(mark) for at, mark in found if at >= 0), end)
        yield start, text[start:end]
        start = end


def write(db: sqlite3.Connection, source: int, document: Document) -> None:
    """Keep a document's text and places, and index its words."""
    db.executemany("INSERT INTO passage VALUES (NULL, ?, ?, ?)", ((source, *p) for p in cut(document.text)))
    db.executemany(
        "INSERT OR REPLACE INTO place VALUES (?, ?, ?, ?)",
        ((source, place.start, place.page, place.location) for place in document.places),
    )
    index(db, source)


def index(db: sqlite3.Connection, source: int) -> None:
    """Add a source's passages to the full-text index."""
    rows = db.execute("SELECT id, text FROM passage WHERE source = ?", (source,))
    db.executemany(
        "INSERT INTO passage_words (rowid, words) VALUES (?, ?)", ((id, indexable(text)) for id, text in rows)
    )


def text(db: sqlite3.Connection, source: int) -> str:
    """Return a source's whole text."""
    return "".join(
        p for (p,) in db.execute("SELECT text FROM passage WHERE source = ? ORDER BY start", (source,))
    )


def quote(db: sqlite3.Connection, source: int, start: int, end: int) -> str:
    """Return `text[start:end]` of a source."""
    rows = db.execute(
        """SELECT start, text FROM passage WHERE source = ?1 AND start < ?3
           AND start >= (SELECT max(start) FROM passage WHERE source = ?1 AND start <= ?2) ORDER BY start""",
        (source, start, end),
    )
    return "".join(passage[max(start - at, 0) : end - at] for at, passage in rows)


def place(db: sqlite3.Connection, source: int, offset: int) -> Place:
    """Return the place in a source that holds an offset."""
    row = db.execute(
        "SELECT start, page, location FROM place WHERE source = ? AND start <= ? ORDER BY start DESC LIMIT 1",
        (source, offset),
    ).fetchone()
    return Place(*row) if row else Place(0)
