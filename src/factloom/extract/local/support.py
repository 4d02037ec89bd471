"""Hold a claim to the words of its quote.

The model learned most from short encyclopaedia entries, where every sentence is about one subject and a
town named near a country lies in it. In other text such guesses are mostly wrong, so there a claim stands
only if the words between its two names can bear it.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from math import inf

from factloom.extract.local.cues import CUES
from factloom.extract.local.demonyms import DEMONYM
from factloom.extract.local.labels import LOCATION, ORGANIZATION, OTHER, PERSON
from factloom.extract.local.pairs import Tagged
from factloom.extract.local.windows import Window
from factloom.records import DATE

_ENTRY_LETTERS = 4000
_FREE_WORDS, _PLAIN_SENTENCE, _CUE_REACH = 10, 20, 5
_COST_OF_WORD, _COST_OF_NAME, _COST_OF_PRONOUN, _COST_OF_LENGTH, _COST_OF_NO_CUE = 0.12, 0.4, 0.7, 0.04, 0.13

_COPULA = re.compile(r"\b(?:is|was|are|were|refers|has been)\b")
_VOICE = re.compile(r"\b(?:[Ww]e|our|your?|(?<!is )(?<!are )(?<!was )said|I (?:am|have|shall|will))\b")
_QUOTED = re.compile(r'["“][^"“”]*["”]')
_CITATION = re.compile(
    r"(?<=[(;])(?:[^();\d]{0,120}[a-z][,.]{1,2} )?(?:19|20)\d\d[a-z]?(?=[),;])|[\w’'-]{1,40} et al\b"
)
_PERSONAL = re.compile(r"\b(?:he|she|his|her)\b")
_IMPERSONAL = re.compile(r"(?:^|, )(?:it|its|the (?:company|firm|group|startup|business|round|band))\b")

# Between two names, other places are written L, and all other mentions N.
_PLACES = r"(?:L ?,? ?)*"
_WITHIN = re.compile(
    rf"[,(]? ?{_PLACES}"
    r"|(?:\([^()]*\) )?"
    r"(?:(?:, )?(?:which )?(?:is|was|are|were|lies|sits|an?|one|located|based)\b[^;,L]{0,45})?"
    rf"\b(?:in|of|within|on|at|from|near)(?: the)?(?: (?!and|or)[a-z-]+){{0,2}} ?{_PLACES}"
    r"|(?:\([^()]*\) )?(?:is|was|are|were|,) (?:an?|the)(?: [a-z-]+){0,2}(?: L -)?"
)
_AROUND = re.compile(
    r"(?:['’] s ?)?(?:(?!(?:and|or|to|in|at|by|with|for|from|the|as|is|was|\w+ed)\b)[a-z-]+ ?){0,3}"
    r"|['’] s [a-z ]+ ,|(?:includes|contains|comprises|consists of)[a-zLN ,]*"
)
_INSIDE = {"P17", "P27", "P30", "P131", "P205", "P206", "P276", "P361", "P495", "P706", "P1001"}
_OUTSIDE = {"P150", "P194", "P527"}
_LISTED = re.compile(r"(?: ?, L)* ,? ?(?:and|or) (?:the )?L")
_GENERIC = re.compile(
    r"(?i)(?:the )?(?:state|nation|territor(?:y|ie)|department|government|union|republic|convention|treaty"
    r"|act|commission|committee|board|university|college|company|city|district|island|isthmus|secretary)s?"
)
_BEFORE_OBJECT = re.compile(
    r"(?:(?!(?:of|in|on|at|to|by|for|from|with|after|as|and|that)\b)[a-z-]+ ?){0,4}(?:[LN] ?(?:[,&] ?)?)*"
    r"(?:(?:and|or|as well as)(?: the)?)?"
)
_ENDS = {
    **dict.fromkeys(["P17", "P30", "P131", "P206", "P706"], ({LOCATION, ORGANIZATION, OTHER}, {LOCATION})),
    **dict.fromkeys(["P19", "P20", "P27", "P551"], ({PERSON}, {LOCATION})),
    **dict.fromkeys(["P69", "P102", "P108"], ({PERSON}, {ORGANIZATION})),
    **dict.fromkeys(["P169", "P488", "P3320"], ({ORGANIZATION}, {PERSON})),
    **dict.fromkeys(["P22", "P25", "P26", "P40", "P3373"], ({PERSON}, {PERSON})),
    "P150": ({LOCATION}, {LOCATION}),
    "P577": ({OTHER}, {DATE}),
}
_TAKE_DEMONYMS = {"P17", "P27", "P37", "P172", "P364", "P495", "P1412"}


def is_entry(window: Window) -> bool:
    """Return whether a document, by its first window, reads like a short encyclopaedia entry."""
    if len(window.text) > _ENTRY_LETTERS or sum(not one.opens_block for one in window.sentences) < 2:
        return False
    start = window.wording(0, window.sentence_words(2)[-1])
    return bool(_COPULA.search(start)) and not _VOICE.search(_QUOTED.sub("", window.text))


def uncited(window: Window, mentions: list[Tagged]) -> list[Tagged]:
    """Leave out the authors and years of citations such as "(Hunter et al., 2007)"."""
    start, end = window.span(0, -1)
    cited = [found.span() for found in _CITATION.finditer(window.text[start:end].replace("\n", " "))]
    return [
        one
        for one in mentions
        if not any(left < window.words[one.last].end - start <= right for left, right in cited)
    ]


def doubt(window: Window, mentions: Sequence[Tagged], subject: Tagged, label: str, object_: Tagged) -> float:
    """Return how much to take from a claim's log odds: nothing if it is plain, `inf` if it has no basis."""
    earlier, later = sorted([subject, object_])
    words = window.sentence_words(window.sentence_of[later.first])
    between = _outline(window, mentions, max(earlier.last + 1, words[0]), later.first)
    gap = int(window.sentence_of[later.first] - window.sentence_of[earlier.first])
    if not _fits(window, subject, label, object_):
        return inf
    if label in _INSIDE | _OUTSIDE:
        inner_first = (earlier == subject) == (label in _INSIDE)
        listed = between.strip(", L") == "" and _LISTED.match(
            " " + _outline(window, mentions, later.last + 1, words.stop)
        )
        return inf if gap or listed or not (_WITHIN if inner_first else _AROUND).fullmatch(between) else 0.0
    cost = _COST_OF_LENGTH * min(max(0, len(words) - _PLAIN_SENTENCE), _PLAIN_SENTENCE)
    near = max(words[0], earlier.first - _CUE_REACH), min(words[-1], later.last + _CUE_REACH)
    if label in CUES and not CUES[label].search(window.wording(*near).lower()):
        cost += _COST_OF_NO_CUE * len(words)
    if not gap:
        return cost + _remoteness(between)
    pronoun = (_PERSONAL if earlier.type == PERSON else _IMPERSONAL).search(between)
    if not pronoun or gap > 2 or earlier.type == LOCATION:
        return inf
    return cost + _COST_OF_PRONOUN * (gap - 1) + _remoteness(between[pronoun.end() :])


def reads_on(window: Window, mentions: Sequence[Tagged], words: Tagged, ends: tuple[Tagged, Tagged]) -> bool:
    """Return whether a phrase follows one of its ends and, if it is between them, leads to the object."""
    subject, object_ = ends
    if words.first < min(ends).first:
        return False
    if not subject < words < object_:
        return True
    return bool(_BEFORE_OBJECT.fullmatch(_outline(window, mentions, words.last + 1, object_.first)))


def _fits(window: Window, subject: Tagged, label: str, object_: Tagged) -> bool:
    if label in _ENDS and not (subject.type in _ENDS[label][0] and object_.type in _ENDS[label][1]):
        return False
    if any(_GENERIC.fullmatch(window.wording(one.first, one.last)) for one in (subject, object_)):
        return False
    named = [subject] if label in _TAKE_DEMONYMS else [subject, object_]
    return not any(DEMONYM.fullmatch(window.wording(one.first, one.last)) for one in named)


def _outline(window: Window, mentions: Sequence[Tagged], start: int, end: int) -> str:
    words = [window.wording(word, word).lower() for word in range(start, end)]
    for first, last, kind in sorted(mentions, reverse=True):
        if start <= first and last < end:
            words[first - start : last - start + 1] = "L" if kind == LOCATION else "N"
    return " ".join(words)


def _remoteness(between: str) -> float:
    words = between.split()
    names = words.count("L") + words.count("N") + 3 * words.count(";")
    return _COST_OF_WORD * max(0, len(words) - _FREE_WORDS) + _COST_OF_NAME * max(0, names - 1)
