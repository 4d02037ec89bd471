"""What sets some kinds of text apart: encyclopaedia entries, and the citations of papers."""

from __future__ import annotations

import re
from collections.abc import Sequence

from factloom.extract.local.pairs import Tagged
from factloom.extract.local.windows import Window
from factloom.sentences import Span, sentences

_ENTRY_LETTERS, _OPENING_LETTERS = 4000, 900
_COPULA = re.compile(r"\b(?:is|was|are|were|refers|has\s+been)\b")
_VOICE = re.compile(r"\b(?:[Ww]e|our|your?|(?<!is )(?<!are )(?<!was )said|I (?:am|have|shall|will))\b")
_QUOTED = re.compile(r'["“][^"“”]*["”]')
_CITATION = re.compile(
    r"(?<=[(;])(?:[^();\d]{0,120}[a-z][,.]{1,2} )?(?:19|20)\d\d[a-z]?(?=[),;])|[\w’'-]{1,40} et al\b"
)


def is_entry(text: str, blocks: Sequence[Span]) -> bool:
    """Return whether a document opens like a short encyclopaedia entry, by saying what a thing is."""
    if len(text) > _ENTRY_LETTERS:
        return False
    opening = [block for block in blocks if block[1] <= _OPENING_LETTERS] or blocks[:1]
    found = [sentence for block in opening for sentence in sentences(text, block)]
    if len(found) < len(opening) + 2:
        return False
    return bool(_COPULA.search(text, found[0][0], found[2][1])) and not _VOICE.search(_QUOTED.sub("", text))


def uncited(window: Window, mentions: list[Tagged]) -> list[Tagged]:
    """Leave out the authors and years of citations such as "(Hunter et al., 2007)"."""
    start, end = window.span(0, -1)
    cited = [found.span() for found in _CITATION.finditer(window.text[start:end].replace("\n", " "))]
    return [
        one
        for one in mentions
        if not any(left < window.words[one.last].end - start <= right for left, right in cited)
    ]
