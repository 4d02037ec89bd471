"""What sets some kinds of text apart: encyclopaedia entries, and the citations of papers."""

from __future__ import annotations

import re

from factloom.extract.local.pairs import Tagged
from factloom.extract.local.windows import Window

_ENTRY_LETTERS = 4000
_COPULA = re.compile(r"\b(?:is|was|are|were|refers|has been)\b")
_VOICE = re.compile(r"\b(?:[Ww]e|our|your?|(?<!is )(?<!are )(?<!was )said|I (?:am|have|shall|will))\b")
_QUOTED = re.compile(r'["“][^"“”]*["”]')
_CITATION = re.compile(
    r"(?<=[(;])(?:[^();\d]{0,120}[a-z][,.]{1,2} )?(?:19|20)\d\d[a-z]?(?=[),;])|[\w’'-]{1,40} et al\b"
)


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
