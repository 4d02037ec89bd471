"""Choose the words that show a claim."""

from __future__ import annotations

from factloom.extract.labels import PERSON
from factloom.extract.local.pairs import Tagged
from factloom.extract.local.windows import Window
from factloom.sentences import Span

_NEAR = 2
_PERSONAL = {"he", "his", "she", "her"}
_IMPERSONAL = {"it", "its", "they", "their"}


def quote(window: Window, one: Tagged, other: Tagged) -> Span:
    """Return the sentences from one mention to the other; if many, the last alone where a pronoun will do."""
    earlier, later = sorted([one, other])
    opening, words = window.sentence_words(earlier.first), window.sentence_words(later.first)
    is_far = window.sentence_of[later.first] - window.sentence_of[earlier.first] > _NEAR
    pronouns = _PERSONAL if earlier.type == PERSON else _IMPERSONAL
    if is_far and any(window.wording(word, word).lower() in pronouns for word in words[:8]):
        opening = words
    return window.span(opening[0], words[-1])
