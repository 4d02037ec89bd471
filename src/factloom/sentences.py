"""Find the blocks and sentences of prose, in English and Chinese punctuation."""

from __future__ import annotations

import re
from collections.abc import Iterator

from factloom.records import Document

Span = tuple[int, int]

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_STOP = re.compile(r"""[。！？]+[”’」』）》"]*|(?<![.!?…])[.!?…]++["'”’)\]]*+(?:\[\w{1,3}\])*+(?=\s)""")
_NEXT_WORD = re.compile(r"""\s*+["'“‘(\[]?(\w*)""")
_LAST_WORD = re.compile(r"[\w.]*\Z")
_INITIALS = re.compile(r"(?:[A-Za-z]{1,2}\.)+[A-Za-z]|[A-Z]")

# These stand before a name or a number, so they never end a sentence.
_PREFIXES = re.compile(
    r"Mrs?|Ms|Messrs|Dr|Prof|Rev|Hon|Gov|Sen|Rep|Gen|Col|Lt|Maj|Capt|Sgt|Adm|Pres|Fr|Mt|Ft"
    r"|[Ff]igs?|[Ee]qs?|[Vv]ol|pp?|vs?|cf|ca?|approx|e\.g|i\.e|[bd]"
)
# These end a sentence only if a word follows that opens one.
_SUFFIXES = re.compile(
    r"Inc|Ltd|Co|Corp|Bros|Jr|Sr|St|Ave|Dept|Univ|[Nn]os?|Art|Sec|al|etc|Calif|Fla|Mass"
    r"|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec"
)
_OPENERS = re.compile(
    r"The|A|An|I|It|Its|He|His|She|Her|They|Their|We|Our|You|This|That|These|Those|There|In|On|At|As"
    r"|By|For|But|And|If|When|While|After|Before|Since|However|Both|According"
)


def blocks(document: Document) -> Iterator[Span]:
    """Yield each paragraph, heading or list item that lies outside the document's verbatim spans."""
    text, position = document.text, 0
    for start, end in [*sorted(document.verbatim), (len(text), len(text))]:
        cuts = (gap.end() for gap in _BLANK_LINE.finditer(text, position, start))
        yield from _pieces(text, position, cuts, start)
        position = max(position, end)


def sentences(text: str, block: Span) -> Iterator[Span]:
    """Yield the sentences of one block, without the white space around them."""
    start, end = block
    cuts = (stop.end() for stop in _STOP.finditer(text, start, end) if _ends_sentence(text, stop))
    return _pieces(text, start, cuts, end)


def _pieces(text: str, start: int, cuts: Iterator[int], end: int) -> Iterator[Span]:
    for cut in [*cuts, end]:
        piece = text[start:cut]
        if stripped := piece.strip():
            first = cut - len(piece.lstrip())
            yield first, first + len(stripped)
        start = cut


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    if stop[0][0] in "。！？":
        return True
    following = next(_NEXT_WORD.finditer(text, stop.end()))[1]
    if following.islower():
        return False
    if stop[0] != ".":
        return True
    word = next(_LAST_WORD.finditer(text, max(0, stop.start() - 12), stop.start()))[0]
    if _PREFIXES.fullmatch(word):
        return False
    if _SUFFIXES.fullmatch(word) or _INITIALS.fullmatch(word):
        return bool(_OPENERS.fullmatch(following)) and not text.startswith(f" {following}.", stop.end())
    return True
