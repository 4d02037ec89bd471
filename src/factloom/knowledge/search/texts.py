"""Find passages in the full-text index, and the sentences or rows in them."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from factloom.knowledge import passages
from factloom.knowledge.search.wording import Word
from factloom.knowledge.snapshot import Snapshot
from factloom.records import Document, Evidence
from factloom.sentences import Span, blocks, sentences

MARGIN = 500  # a passage may begin or end inside a sentence


class Passage(NamedTuple):
    """A stretch of a source's text, as the index holds it."""

    key: str
    start: int
    source: int
    kind: str
    length: int


class Sentence(NamedTuple):
    """A sentence of prose, a row of a table or a statement of RDF."""

    key: str
    start: int
    source: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def matching(snapshot: Snapshot, match: str, limit: int, *, among: int) -> list[Passage]:
    """Return the best by BM25 among the first passages that an FTS5 query matches.

    BM25 counts every passage with each word, so it is left out where there is nothing to choose.
    """
    cost = "bm25(passage_words)" if among > limit else "0"
    rows = snapshot.db.execute(
        f"""SELECT key, start, source, kind, (SELECT length(text) FROM passage WHERE id = found.id) FROM (
                SELECT passage.id, key, start, source, kind, {cost} AS cost FROM passage_words
                CROSS JOIN passage ON passage.id = passage_words.rowid
                CROSS JOIN source ON source.id = passage.source WHERE passage_words MATCH ? LIMIT {among}
            ) AS found ORDER BY cost, key, start LIMIT {limit}""",
        (match,),
    )
    return [Passage(*row) for row in rows]


def around(snapshot: Snapshot, key: str, start: int, end: int) -> list[Passage]:
    """Return the first few passages that hold a span of a source."""
    rows = snapshot.db.execute(
        """SELECT key, start, source.id, kind, length(text) FROM source
           CROSS JOIN passage ON passage.source = source.id WHERE key = ?1 AND start < ?3 AND start >=
           (SELECT max(start) FROM passage WHERE source = source.id AND start <= ?2) LIMIT 3""",
        (key, start, end),
    )
    return [Passage(*row) for row in rows]


def frequency(snapshot: Snapshot, word: Word, most: int) -> int:
    """Count the passages that have a word, up to `most`."""
    count = "SELECT count(*) FROM (SELECT 1 FROM passage_words WHERE passage_words MATCH ? LIMIT ?)"
    return int(snapshot.value(count, word.phrase, most))


def rarity(snapshot: Snapshot, passages_with_it: int) -> float:
    """Weigh a word by the number of passages that have it, as BM25 does."""
    total = snapshot.value("SELECT coalesce(max(id), 0) FROM passage")
    return math.log(1 + (total + 1) / (max(passages_with_it, 1) + 0.5))


def sentences_in(snapshot: Snapshot, passage: Passage) -> Iterator[Sentence]:
    """Yield the sentences that a passage holds, in whole or in part."""
    offset = max(passage.start - MARGIN, 0)
    text = passages.quote(snapshot.db, passage.source, offset, passage.start + passage.length + MARGIN)
    for start, end in _spans(text, passage.kind):
        if passage.start - offset < end and start < passage.start - offset + passage.length:
            yield Sentence(passage.key, offset + start, passage.source, text[start:end])


def cite(snapshot: Snapshot, sentence: Sentence) -> Evidence:
    """Say where a person finds a sentence."""
    place = passages.place(snapshot.db, sentence.source, sentence.start)
    return Evidence(sentence.key, place.page, sentence.start, sentence.end, sentence.text, place.location)


def _spans(text: str, kind: str) -> Iterator[Span]:
    if kind == "prose":
        return (span for block in blocks(Document(text)) for span in sentences(text, block))
    return (line.span() for line in re.finditer(r"\S[^\n]*", text))
