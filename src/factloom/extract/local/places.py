"""Whether the words between two names, in outline, put one inside the other."""

from __future__ import annotations

import re
from collections.abc import Sequence

from factloom.extract.local.outlines import ENDS_NAME, outline
from factloom.extract.local.pairs import Tagged
from factloom.extract.local.windows import Window
from factloom.extract.names.demonyms import DEMONYM

INSIDE = {"P17", "P27", "P30", "P131", "P205", "P206", "P276", "P361", "P495", "P706", "P1001"}
"""The relations whose subject lies in their object."""
OUTSIDE = {"P150", "P194", "P527"}

_ADDRESSED = {"P17", "P30", "P131", "P150", "P276"}
_PLACES = r"(?:L[ ,]*+)*+"
_ASIDE = r"(?:\([^()]*+\) )?"
_INNER_FIRST = re.compile(
    rf"[,(]? ?{_PLACES}|{_ASIDE}"
    r"(?:(?:, )?(?:which )?(?:is|was|are|were|lies|sits|an?|one|located|based)\b[^;,L]{0,45})?"
    rf"\b(?:in|of|within|on|at|from|near)(?: the)?(?: (?!and|or)[a-z-]++){{0,2}} ?{_PLACES}"
)
_DESCRIBED = re.compile(rf"{_ASIDE}(?:is|was|are|were|,)(?: an?| the)?(?: [a-z-]++){{0,2}}(?: L -)?")
_OUTER_FIRST = re.compile(
    r"(?:['’] s ?)?"
    r"(?:(?!(?:and|or|to|in|at|by|with|for|from|the|as|is|was|after|before|during|\w+ed)\b)[a-z-]++ ?){0,3}"
    r"|['’] s [a-z ]+ ,|(?:includes|contains|comprises|consists of)[a-zLN ,]*"
)
_LISTED = re.compile(r"(?:, L )*+(?:, )?(?:and|or) (?:the )?L")
_PRESENT = re.compile(r"\b(?:in|at|on|near|within)\b[a-z ]*$")


def is_stated(
    window: Window, mentions: Sequence[Tagged], subject: Tagged, label: str, object_: Tagged
) -> bool:
    """Say whether a sentence puts one of its names inside the other, in the way that `label` has it."""
    earlier, later = sorted([subject, object_])
    between = outline(window, mentions, earlier.last + 1, later.first)
    if (earlier == subject) != (label in INSIDE):
        return bool(_OUTER_FIRST.fullmatch(between))  # "America's Navy", "the French island St. Pierre"
    after = outline(window, mentions, later.last + 1, window.sentence_words(later.first).stop)
    adjective = bool(DEMONYM.fullmatch(window.wording(later.first, later.last)))
    return _inner_then_outer(label, between, after, adjective)


def _inner_then_outer(label: str, between: str, after: str, adjective: bool) -> bool:
    """Accept "Tampa, Florida", "a port in Chile" and, for an adjective, "Curie, a Polish chemist"."""
    if label == "P27" and _PRESENT.search(between):  # to be in a country is not to be its citizen
        return False
    if label not in ("P27", "P495") and "from" in between.split():
        return False
    commas = "," in between and not between.strip(", L")
    if commas and not (label in _ADDRESSED and ENDS_NAME.match(after) and not _LISTED.match(after)):
        return False  # a list, or the end of one clause and the start of another
    return bool((_DESCRIBED if adjective else _INNER_FIRST).fullmatch(between))
