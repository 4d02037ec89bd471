"""Words in outline, for patterns to match: in lower case, with L for a place and N for another mention."""

from __future__ import annotations

import re
from collections.abc import Sequence

from factloom.extract.labels import LOCATION
from factloom.extract.local.pairs import Tagged
from factloom.extract.local.windows import Window

ENDS_NAME = re.compile(
    r"$|[\W\dLN]|(?:in|on|at|to|for|from|by|with|and|or|but|as|of|over|after|before|since|under|through|about"
    r"|during|without|where|when|while|which|who|that|because|is|was|has|last|this|every|each|an?|the|its"
    r"|yesterday|today|again|earlier|later|twice|directly|internally|instead|using|via|across|between)\b"
)
"""What may follow a name that stands for itself, and does not describe the next word."""


def outline(window: Window, mentions: Sequence[Tagged], start: int, end: int) -> str:
    """Return the words from `start` up to `end`, with a space between each two."""
    words = [window.wording(word, word).lower() for word in range(start, end)]
    for first, last, kind in sorted(mentions, reverse=True):
        if start <= first and last < end:
            words[first - start : last - start + 1] = "L" if kind == LOCATION else "N"
    return " ".join(words)


def describes_next(window: Window, mentions: Sequence[Tagged], name: Tagged) -> bool:
    """Say whether a name only describes the word after it, as in "IRS reforms"."""
    after = outline(window, mentions, name.last + 1, min(name.last + 2, len(window.words)))
    return not ENDS_NAME.match(after)
