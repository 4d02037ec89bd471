"""Choose the document's own words for a link that no known relation fits."""

from __future__ import annotations

import re
from collections.abc import Sequence

from factloom.extract.labels import LOCATION, ORGANIZATION, PHRASE, TERM, phrase
from factloom.extract.local.graphs import Floats
from factloom.extract.local.outlines import describes_next, outline
from factloom.extract.local.pairs import Tagged
from factloom.extract.local.windows import Window
from factloom.records import VALUE_TYPES, Predicate

_MAX_WORDS = 6
_WORDS = re.compile(r"[^\W\d_].*\w")
_NO_VERB = re.compile(r"(?:along|formerly|in|of|on|at|by|with|from|for)\b")
_GERUND, _BEFORE_GERUND = re.compile(r"\w*[aeiouy]\w*ing\b"), re.compile("is|are|was|were|been|now|still")
_BEFORE_NOUN = re.compile("in|of|on|at|by|with|from|than")
_OWNED = re.compile(r"\b[A-Z]\w+ of (?:the )?\w+$")
_BEFORE_OBJECT = re.compile(
    r"(?:(?!(?:of|in|on|at|to|by|for|from|with|after|as|and|that)\b)[a-z-]++ ?){0,4}(?:[LN][ ,&]*+)*+"
    r"(?:(?:and|or|as well as)(?: the)?)?"
)


def best_phrase(
    window: Window, mentions: Sequence[Tagged], subject: Tagged, object_: Tagged, scores: Floats
) -> Predicate | None:
    """Return the best words of the later mention's sentence, by each one's score as first and as last."""
    sentence = window.sentence_words(max(subject, object_).first)
    named = {
        word for one in mentions if one.type not in VALUE_TYPES for word in range(one.first, one.last + 1)
    }
    spans = (
        Tagged(first, last, PHRASE)
        for first in sentence
        for last in range(first, min(first + _MAX_WORDS, sentence.stop))
        if named.isdisjoint(range(first, last + 1))
    )
    best = max(spans, key=lambda span: scores[span.first, 0] + scores[span.last, 1], default=None)
    if not best or best < min(subject, object_) or object_.type in VALUE_TYPES:
        return None
    if subject < best < object_ and not _links(window, mentions, subject, best, object_):
        return None
    label = window.wording(best.first, best.last).lower()
    before = window.wording(best.first - 1, best.first - 1) if best.first else ""
    return phrase(label) if _states(label, before) else None


def _states(label: str, before: str) -> bool:
    """Say whether words can state a link, as those of "in cultured cells" or "for viewing" cannot."""
    if _GERUND.match(label):
        return bool(_BEFORE_GERUND.fullmatch(before))
    return bool(_WORDS.fullmatch(label)) and not (_BEFORE_NOUN.fullmatch(before) or _NO_VERB.match(label))


def _links(
    window: Window, mentions: Sequence[Tagged], subject: Tagged, words: Tagged, object_: Tagged
) -> bool:
    """In "the Secretary of Defense passed sweeping IRS reforms", the verb is about neither name."""
    before = window.wording(max(0, subject.first - 3), subject.first)
    return not (
        (subject.type != TERM and words.first == subject.last + 1 and _OWNED.search(before))
        or (object_.type in (ORGANIZATION, LOCATION) and describes_next(window, mentions, object_))
        or not _BEFORE_OBJECT.fullmatch(outline(window, mentions, words.last + 1, object_.first))
    )
