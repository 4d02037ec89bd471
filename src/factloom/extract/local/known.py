"""Put the mentions that a user's terms give in among those that the model tagged."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from factloom.extract.labels import TERM, TYPES
from factloom.extract.local.pairs import Tagged
from factloom.extract.local.windows import Window
from factloom.records import Mention


def with_known(window: Window, tagged: list[Tagged], known: Sequence[Mention]) -> list[Tagged]:
    """A known mention replaces the tags that it overlaps, unless one is a longer name around it."""
    given = [one for one in _given(window, known) if not any(_around(tag, one) for tag in tagged)]
    # The relater knows only the model's types, so a term of another keeps the tag that has its very words.
    same = {tag[:2]: tag for tag in tagged}
    given = [same.get(one[:2], one) if one.type == TERM else one for one in given]
    taken = {word for one in given for word in range(one.first, one.last + 1)}
    return sorted(given + [tag for tag in tagged if taken.isdisjoint(range(tag.first, tag.last + 1))])


def _given(window: Window, known: Sequence[Mention]) -> Iterator[Tagged]:
    words = window.words
    since, until = (bisect_left(known, edge, key=lambda one: one.start) for edge in window.span(0, -1))
    for mention in known[since:until]:
        first = bisect_right(words, mention.start, key=lambda word: word.end)
        last = bisect_left(words, mention.end, key=lambda word: word.start) - 1
        if first <= last:
            yield Tagged(first, last, mention.name.type if mention.name.type in TYPES else TERM)


def _around(outer: Tagged, inner: Tagged) -> bool:
    return outer[:2] != inner[:2] and outer.first <= inner.first and inner.last <= outer.last
