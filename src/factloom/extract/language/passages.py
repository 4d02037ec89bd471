"""Cut prose into passages whose edges depend on the words beside them, and not on their position.

Every gap between two sentences has a rank, which comes from its kind and from a hash of the sentence after
it. Text that is too long is cut at its best gap, again and again. An edit changes the rank of one gap, so
the passages away from it stay as they were, and so do their cached replies.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from factloom.extract.language.spend import estimate_tokens
from factloom.extract.pronouns import LEANS_BACK
from factloom.extract.prose import prose_blocks
from factloom.extract.terms.words import one_line
from factloom.records import Document
from factloom.sentences import Span, sentences

MAX_TOKENS, MIN_TOKENS = 700, 150

_SCRAP = re.compile(r"\S(?:.{0,598}\S(?=\s|\Z)|.{0,299})", re.DOTALL)
_FINISHED = re.compile(r"""[.!?。！？]["'”’)\]」\d\[]*\Z""")


class Sentence(NamedTuple):
    """A sentence, or part of an endless one. `words` is its text on one line."""

    start: int
    end: int
    words: str
    opens_block: bool


Passage = tuple[Sentence, ...]


def passages(document: Document) -> list[Passage]:
    """Return the document's prose, in order, as passages of at most `MAX_TOKENS`."""
    found = tuple(_sentences(document))
    sizes = [0, *accumulate(estimate_tokens(sentence.words) + 1 for sentence in found)]
    ranks = [_rank(found[index - 1], sentence) for index, sentence in enumerate(found)]
    done, waiting = [], [(0, len(found))] if found else []
    while waiting:
        first, stop = waiting.pop()
        if sizes[stop] - sizes[first] <= MAX_TOKENS or stop - first == 1:
            done.append(found[first:stop])
        else:
            cut = _best_gap(first, stop, sizes, ranks)
            waiting += [(cut, stop), (first, cut)]
    return [passage for passage in done if any(re.search(r"[^\W\d]", one.words) for one in passage)]


def text_of(passage: Passage) -> str:
    """Return a passage as the model reads it, which is the same however the source wraps its lines."""
    return "".join(("\n\n" if one.opens_block else " ") + one.words for one in passage).lstrip()


def halves(passage: Passage) -> tuple[Passage, Passage]:
    """Cut a passage of several sentences in two."""
    return passage[: len(passage) // 2], passage[len(passage) // 2 :]


def _sentences(document: Document) -> Iterator[Sentence]:
    text = document.text
    for block in prose_blocks(document):
        for sentence in sentences(text, block):
            for start, end in _bounded(text, sentence):
                yield Sentence(start, end, one_line(text[start:end]), start == block[0])


def _bounded(text: str, sentence: Span) -> list[Span]:
    if estimate_tokens(text[slice(*sentence)]) < MAX_TOKENS:
        return [sentence]
    return [scrap.span() for scrap in _SCRAP.finditer(text, *sentence)]


def _rank(before: Sentence, after: Sentence) -> tuple[bool, bool, bool, int]:
    """Prefer a gap between blocks that parts no pronoun from its name, and no heading from its text."""
    return (
        after.opens_block,
        not LEANS_BACK.match(after.words),
        bool(_FINISHED.search(before.words[-12:])),
        xxh3_64_intdigest(after.words.encode(errors="replace")),
    )


def _best_gap(first: int, stop: int, sizes: list[int], ranks: list[tuple[bool, bool, bool, int]]) -> int:
    def merit(gap: int) -> tuple[object, ...]:
        smaller = min(sizes[gap] - sizes[first], sizes[stop] - sizes[gap])
        return min(smaller, MIN_TOKENS), ranks[gap], smaller  # the last keeps repeated text from a deep split

    return max(range(first + 1, stop), key=merit)
