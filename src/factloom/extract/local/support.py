"""Hold a claim to the words of its quote.

The model learned most from short encyclopaedia entries, where every sentence is about one subject and a
town named near a country lies in it. In other text such guesses are mostly wrong, so there a claim stands
only if the words between its two names can bear it.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from math import inf

from factloom.extract.labels import LOCATION, ORGANIZATION, OTHER, PERSON
from factloom.extract.local import places
from factloom.extract.local.cues import CUES, LEAD_INS, MISLEADS, NEEDS_CUE
from factloom.extract.local.outlines import describes_next, outline
from factloom.extract.local.pairs import Tagged
from factloom.extract.local.windows import Window
from factloom.extract.names.demonyms import COUNTRY, DEMONYM, FAITH
from factloom.extract.pronouns import IMPERSONAL, PERSONAL
from factloom.negation import NEGATION
from factloom.records import DATE

_FREE_WORDS, _PLAIN_SENTENCE, _CUE_REACH, _PRONOUN_REACH = 10, 20, 5, 2
_COST_OF_WORD, _COST_OF_NAME, _COST_OF_PRONOUN, _COST_OF_LENGTH, _COST_OF_NO_CUE = 0.12, 0.4, 0.7, 0.04, 0.13
_COST_OF_RIVAL, _WORTH_OF_PATTERN, _WORTH_OF_LEAD_IN = 2.0, 0.6, 1.0

_NEGATED = re.compile(rf"(?:[a-z]+ )?{NEGATION.pattern}")
_ASIDE = re.compile(r", (?:an?|the|who) [^,;.]*")
_CLOCK = re.compile(r"[\d:. ]+[ap]\.?m\.?|\d\d?:\d\d")
_YEARS = re.compile(r"\((\d{4}) ?[–—-] ?(\d{4})\)")
_SHORTEST_LIFE = 16
_GENERIC = re.compile(
    r"(?i)(?:the )?(?:the|province|state|nation|territor(?:y|ie)|department|government|union|republic|act"
    r"|convention|treaty|commission|committee|board|university|college|company|city|district|island|isthmus)s?"
)
_ENDS = {
    **dict.fromkeys(["P17", "P30", "P131", "P206", "P706"], ({LOCATION, ORGANIZATION, OTHER}, {LOCATION})),
    **dict.fromkeys(["P19", "P20", "P27", "P551"], ({PERSON}, {LOCATION})),
    **dict.fromkeys(["P69", "P102", "P108"], ({PERSON}, {ORGANIZATION})),
    **dict.fromkeys(["P169", "P488", "P3320"], ({ORGANIZATION}, {PERSON})),
    **dict.fromkeys(["P22", "P25", "P26", "P40", "P3373"], ({PERSON}, {PERSON})),
    "P1001": ({ORGANIZATION, OTHER}, {LOCATION}),
    "P150": ({LOCATION}, {LOCATION}),
    "P577": ({OTHER}, {DATE}),
}
_TAKE_DEMONYMS = {"P17", "P27", "P37", "P172", "P364", "P495", "P1412"}


def is_misread(window: Window, label: str, object_: Tagged) -> bool:
    """Say whether the words around an object speak against a relation, as they may in an entry too."""
    words = window.sentence_words(object_.first)
    if label in ("P569", "P570"):  # the years of "Hale (1985-1992)" are a term of office
        around = window.wording(max(words[0], object_.first - 3), min(words[-1], object_.last + 3))
        years = _YEARS.search(around)
        return bool(years and int(years[2]) - int(years[1]) < _SHORTEST_LIFE)
    return label in MISLEADS and bool(MISLEADS[label].search(outline(window, (), words[0], object_.first)))


def doubt(window: Window, mentions: Sequence[Tagged], subject: Tagged, label: str, object_: Tagged) -> float:
    """Return how much to take from a claim's log odds: little if it is plain, `inf` if it has no basis."""
    earlier, later = sorted([subject, object_])
    words = window.sentence_words(later.first)
    start = max(earlier.last + 1, words[0])
    if not _fits(window, subject, label, object_) or _NEGATED.match(window.wording(start, later.first)):
        return inf
    between = outline(window, mentions, start, later.first)
    gap = int(window.sentence_of[later.first] - window.sentence_of[earlier.first])
    if label in places.INSIDE | places.OUTSIDE:
        stated = not gap and places.is_stated(window, mentions, subject, label, object_)
        return -_WORTH_OF_PATTERN if stated else inf
    cost = _cost_of_sentence(window, earlier, label, later)
    if gap:
        pronoun = (PERSONAL if earlier.type == PERSON else IMPERSONAL).search(between)
        if not pronoun or gap > _PRONOUN_REACH or earlier.type == LOCATION:
            return inf
        cost, between = cost + _COST_OF_PRONOUN * (gap - 1), between[pronoun.end() :]
    if label in LEAD_INS and LEAD_INS[label].fullmatch(between):
        cost -= _WORTH_OF_LEAD_IN
    return cost + _remoteness(between) + _COST_OF_RIVAL * _has_rival(window, mentions, earlier, later)


def _cost_of_sentence(window: Window, earlier: Tagged, label: str, later: Tagged) -> float:
    words = window.sentence_words(later.first)
    cost = _COST_OF_LENGTH * min(max(0, len(words) - _PLAIN_SENTENCE), _PLAIN_SENTENCE)
    near = max(words[0], earlier.first - _CUE_REACH), min(words[-1], later.last + _CUE_REACH)
    if label not in CUES or CUES[label].search(window.wording(*near).lower()):
        return cost
    return cost + _COST_OF_NO_CUE * max(len(words), _PLAIN_SENTENCE * (label in NEEDS_CUE))


def _has_rival(window: Window, mentions: Sequence[Tagged], earlier: Tagged, later: Tagged) -> bool:
    """In "Hale married Pike, a professor at Yale", the aside is about the nearer person."""
    return earlier.type == PERSON and any(
        one.type == PERSON
        and earlier.last + 2 < one.first < later.first
        and _ASIDE.fullmatch(window.wording(one.last + 1, later.first - 1))
        for one in mentions
    )


def _fits(window: Window, subject: Tagged, label: str, object_: Tagged) -> bool:
    if label in _ENDS and not (subject.type in _ENDS[label][0] and object_.type in _ENDS[label][1]):
        return False
    one, other = (window.wording(end.first, end.last) for end in (subject, object_))
    if any(pattern.fullmatch(one) for pattern in (_GENERIC, DEMONYM, FAITH)):
        return False
    if one.isdigit() and describes_next(window, (), subject):  # "its 2025 bond"
        return False
    if _GENERIC.fullmatch(other) or _CLOCK.fullmatch(other):
        return False
    if subject.type == PERSON and object_.first == subject.last + 2 and _are_initials(other, one):
        return False
    if label in ("P17", "P27") and COUNTRY.fullmatch(one):
        return False
    if DEMONYM.fullmatch(other):
        return label in _TAKE_DEMONYMS
    return label not in ("P17", "P27") or bool(COUNTRY.fullmatch(other))


def _are_initials(letters: str, name: str) -> bool:
    """The "HP" of "Hana Pike (HP)" is no employer."""
    return letters.isupper() and letters[0] == name[0] and letters[-1] == name.split()[-1][0]


def _remoteness(between: str) -> float:
    words = between.split()
    names = words.count("L") + words.count("N") + 3 * words.count(";")
    return _COST_OF_WORD * max(0, len(words) - _FREE_WORDS) + _COST_OF_NAME * max(0, names - 1)
