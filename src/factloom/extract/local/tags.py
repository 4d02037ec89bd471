"""Turn the encoder's scores for each word's tag into mentions."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from factloom.extract.labels import TAGS
from factloom.extract.local.graphs import Floats
from factloom.extract.local.pairs import Tagged
from factloom.extract.local.windows import Window

_FORBIDDEN = np.array([[after[0] == "I" and after[2:] != before[2:] for after in TAGS] for before in TAGS])
_DANGLING = re.compile(r"and|of|the|for|in|on|at|to|de|[-–—&,/(:;‘“]")
_SHORTENED = re.compile(r"(?:\b(?:Inc|Ltd|Corp|Co|Bros|Jr|Sr)|\b[A-Z]\.[A-Z])\.\Z")


def decode(scores: Floats, window: Window) -> dict[Tagged, float]:
    """Return the mentions in order, each with the chance that it begins and ends there, whatever its type."""
    chances = np.exp(scores - scores.max(1, keepdims=True))
    chances /= chances.sum(1, keepdims=True)
    begins, goes_on = chances[:, 1::2].sum(1).tolist(), [*chances[:, 2::2].sum(1).tolist(), 0.0]
    found = _spans(scores, np.diff(window.sentence_of, prepend=-1) > 0)
    return {
        whole: min(begins[one.first], *goes_on[one.first + 1 : one.last + 1], 1 - goes_on[one.last + 1])
        for one in _rejoined(found, window)
        if (whole := _tidied(one, window))
    }


def _spans(scores: Floats, opens_sentence: NDArray[np.bool_]) -> Iterator[Tagged]:
    """Yield the mentions of the best well-formed tags. None runs from one sentence into another."""
    scores = np.where(opens_sentence[:, None] & _FORBIDDEN[0], -np.inf, scores)
    tags = scores.argmax(1)
    if _FORBIDDEN[tags[:-1], tags[1:]].any():
        tags = _viterbi(scores)
    path = [TAGS[tag] for tag in tags.tolist()] + ["O"]
    for first, tag in enumerate(path):
        if tag[0] == "B":
            end = next(index for index in range(first + 1, len(path)) if path[index][0] != "I")
            yield Tagged(first, end - 1, tag[2:])


def _viterbi(scores: Floats) -> NDArray[np.intp]:
    penalties = np.where(_FORBIDDEN, -np.inf, 0.0)
    best = [scores[0]]
    for row in scores[1:]:
        best.append((best[-1][:, None] + penalties).max(0) + row)
    tags = [best.pop().argmax()]
    while best:
        tags.append((best.pop() + penalties[:, tags[-1]]).argmax())
    return np.array(tags[::-1])


def _rejoined(mentions: Iterable[Tagged], window: Window) -> list[Tagged]:
    """Mend names that were cut after a linking word, as in "Foreign and" "Commonwealth Office"."""
    whole: list[Tagged] = []
    for one in mentions:
        before = one.first - 1
        touches = (
            whole and whole[-1].last == before and window.sentence_of[before] == window.sentence_of[one.first]
        )
        whole.append(whole.pop()._replace(last=one.last) if touches and _dangles(window, before) else one)
    return whole


def _tidied(mention: Tagged, window: Window) -> Tagged | None:
    """Drop an "&" at the start and a linking word at the end, and take in the full stop of "Inc."."""
    first, last, kind = mention
    first += window.wording(first, first) == "&"
    while last >= first and _dangles(window, last):
        last -= 1
    if last < first or not any(map(str.isalnum, window.wording(first, last))):
        return None
    shortened = last + 1 < len(window.words) and _SHORTENED.search(window.wording(first, last + 1))
    return Tagged(first, last + bool(shortened), kind)


def _dangles(window: Window, word: int) -> bool:
    return bool(_DANGLING.fullmatch(window.text, *window.span(word, word)))
