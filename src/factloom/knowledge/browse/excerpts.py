"""A stretch of a source's text, with a span marked in it."""

from __future__ import annotations

from msgspec import Struct

from factloom.knowledge import passages
from factloom.knowledge.errors import NotFoundError
from factloom.knowledge.snapshot import Snapshot

LONGEST_SPAN = 50_000


class Excerpt(Struct, frozen=True):
    """`before + quote + after` is `text[start:end]` of a source whose text has `length` characters."""

    source: str
    page: int | None
    location: str | None
    start: int
    end: int
    length: int
    before: str
    quote: str
    after: str


def excerpt(snapshot: Snapshot, source: str, start: int, end: int, margin: int) -> Excerpt:
    """Return a span of the source with this key, and `margin` characters each side."""
    number = snapshot.value("SELECT id FROM source WHERE key = ?", source)
    if number is None:
        raise NotFoundError(f"Version {snapshot.version} has no source {source!r}.")
    last = snapshot.db.execute(
        "SELECT start, text FROM passage WHERE source = ? ORDER BY start DESC LIMIT 1", (number,)
    ).fetchone()
    length = last[0] + len(last[1]) if last else 0
    start = min(max(start, 0), length)
    end = min(max(end, start), start + LONGEST_SPAN, length)
    cuts = max(start - margin, 0), start, end, min(end + margin, length)
    before, quote, after = (passages.quote(snapshot.db, number, *cuts[n : n + 2]) for n in range(3))
    place = passages.place(snapshot.db, number, start)
    return Excerpt(source, place.page, place.location, cuts[0], cuts[3], length, before, quote, after)


def page_span(snapshot: Snapshot, source: str, page: int) -> slice:
    """Return where a page lies in the text of the source with this key."""
    first = """SELECT min(start) FROM source CROSS JOIN place ON place.source = source.id
               WHERE key = ? AND page >= ?"""
    return slice(snapshot.value(first, source, page), snapshot.value(first, source, page + 1))
