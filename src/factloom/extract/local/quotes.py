"""Choose the words that show a claim."""

from __future__ import annotations

from factloom.extract.local.labels import PERSON
from factloom.extract.local.pairs import Tagged
from factloom.extract.local.windows import Window
from factloom.sentences import Span

_NEAR = 2
_PERSONAL = {"he", "his", "she", "her"}
_IMPERSONAL = {"it", "its", "they", "their"}


def quote(window: Window, one: Tagged, other: Tagged) -> Span:
    """Return the sentences from one mention to the other; if many, the last alone where a pronoun will do."""
    earlier, later = sorted([one, other])
    first, last = (int(window.sentence_of[mention.first]) for mention in (earlier, later))
    words = window.sentence_words(last)
    pronouns = _PERSONAL if earlier.type == PERSON else _IMPERSONAL
    if last - first > _NEAR and any(window.wording(word, word).lower() in pronouns for word in words[:8]):
        first = last
    return window.span(window.sentence_words(first)[0], words[-1])
