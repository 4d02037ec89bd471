"""Find entities by a part of a name, or by the names that a sentence holds. The work is bounded."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from factloom.knowledge import lookup, terms
from factloom.knowledge.align import keys
from factloom.knowledge.search import wording
from factloom.knowledge.snapshot import Snapshot

_CANDIDATES = 100
_LONGEST_NAME = 16
_NAMESAKES = 3
_INDEXED_PREFIX = 3  # a longer one costs a step for each name that has it
_NAMES = """SELECT link.entity, name.label, uses, value FROM ({names}) AS found
            CROSS JOIN name ON name.id = found.id CROSS JOIN link ON link.name = name.id
            CROSS JOIN term ON term.id = name.term WHERE role != 'predicate' LIMIT {most}"""


class Candidate(NamedTuple):
    """An entity under one of its names. They sort best first: `distance` is 0 for the very name."""

    distance: int
    rarity: int
    length: int
    iri: str
    entity: int


class Named(NamedTuple):
    """Some words of a sentence, and the entities that they may name: in full, or only in part."""

    text: str
    entities: tuple[int, ...]
    in_full: bool


def completing(snapshot: Snapshot, typed: str, limit: int) -> list[int]:
    """Return the entities with a name that has all the words typed, of which the last may be unfinished."""
    if ":" in typed and (entity := lookup.by_iri(snapshot, typed.strip("<> "))):
        return [entity]
    words = wording.tokens(wording.folded(typed[:300]))[: wording.MOST_WORDS]
    found = _candidates(snapshot, words)
    finished = found and len(words) > 1 and len(words[-1]) > _INDEXED_PREFIX
    if not finished and len(found) < _CANDIDATES:
        found += _candidates(snapshot, words, unfinished=True)
    return list(dict.fromkeys(candidate.entity for candidate in sorted(found)))[:limit]


def named_in(snapshot: Snapshot, sentence: str) -> list[Named]:
    """Return the names in a sentence, the longest first. None overlaps another."""
    words = wording.tokens(wording.folded(sentence[:1000]))[: 2 * wording.MOST_WORDS]
    spans = [span for start in range(len(words)) for span in _spans(snapshot, words, start)]
    taken: set[int] = set()
    chosen = []
    for span, named in sorted(spans, key=lambda pair: (-len(pair[0]) - pair[1].in_full / 2, pair[0].start)):
        if taken.isdisjoint(span):
            taken.update(span)
            chosen.append(named)
    return chosen


def _spans(snapshot: Snapshot, words: list[str], start: int) -> Iterator[tuple[range, Named]]:
    """Lengthen a span for as long as any name has its words."""
    if wording.is_common(words[start]):
        return
    for end in range(start + 1, min(start + _LONGEST_NAME, len(words)) + 1):
        span = words[start:end]
        found = sorted(_candidates(snapshot, span))
        if not found:
            return
        best = list(dict.fromkeys(c.entity for c in found if c.distance == found[0].distance))
        in_full = found[0].distance == 0
        in_part = found[0].distance == 1 and len(best) <= _NAMESAKES and not wording.is_common(span[-1])
        if (in_full or in_part) and len("".join(span)) > 1:
            yield range(start, end), Named(wording.joined(span), tuple(best[:_NAMESAKES]), in_full)


def _candidates(snapshot: Snapshot, words: list[str], *, unfinished: bool = False) -> list[Candidate]:
    """Return the names spelled so, and the first few that have the words.

    The first are those that were read first, as the names that many sources use tend to be.
    """
    if not words:
        return []
    text = wording.joined(words)
    match = " ".join(f'"{word}"' for word in words) + "*" * unfinished
    rows = _rows(snapshot, "SELECT rowid AS id FROM name_words WHERE name_words MATCH ?", match)
    found = [_candidate(text, *row) for row in rows]
    if not unfinished:
        type_ = keys.LOCATION if keys.has_other_names(text) else keys.ORGANIZATION
        block = keys.block_of(keys.mint(text, type_))
        spelled = "SELECT id FROM name WHERE block = ?1 UNION ALL SELECT name FROM alias WHERE block = ?1"
        found += [_candidate(text, *row)._replace(distance=0) for row in _rows(snapshot, spelled, block)]
    return found


def _rows(snapshot: Snapshot, names: str, parameter: str | int) -> list[tuple[int, str, int, str]]:
    query = _NAMES.format(names=names, most=_CANDIDATES)
    return snapshot.db.execute(query, (parameter,)).fetchall()


def _candidate(text: str, entity: int, label: str, uses: int, iri: str) -> Candidate:
    name = (label or terms.local_name(iri)).lower()
    if not (name.isascii() and name.replace(" ", "").isalnum()):  # most need no folding, which is slow
        name = wording.joined(wording.tokens(keys.fold(name)))
    name = name.removeprefix("the ")
    distance = 0 if name == text else 1 if text in name else 2
    return Candidate(distance, -uses, len(name), iri, entity)
