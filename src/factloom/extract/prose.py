"""Recognise the blocks of plain text that are not prose, where the format did not mark them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from factloom.records import Document
from factloom.sentences import Span, blocks

_SAMPLE = 1500
_FIGURE = re.compile(r"[-+(\[$€£]*\d[\d.,:/%)\]–-]*|[|+=-]+")
_CODE = re.compile(
    r"[{}]|[=!<>+:-]=| = |\w\(\)|\);|->|\w\.\w+\(|^\s*(?:import|from|def|#include) \S+", re.MULTILINE
)
_NUMBERED = r"(?:\[\d{1,3}\]|\d{1,3}\.)"
_AUTHOR = r"[A-Z][\w'’-]+(?: [A-Z][\w'’-]+)?"
_REFERENCE = re.compile(
    rf"(?:{_NUMBERED}\s+)?{_AUTHOR},\s[A-Z]\.(?:[ -]?[A-Z]\.)*(?:,|\s\(|\s&|\sand\s|\set al|\s\d{{4}})"
    rf"|{_NUMBERED}\s+{_AUTHOR} [A-Z]{{1,3}}[,.]\s|\[\d{{1,3}}\]\s+[A-Z]\.\s"
)
_YEAR = re.compile(r"\b(?:1[6-9]|20)\d\d[a-z]?\b|n\.d\.")


def prose_blocks(document: Document) -> Iterator[Span]:
    """Yield the blocks of a document that a model should read."""
    return (block for block in blocks(document) if _is_prose(document.text[slice(*block)]))


def _is_prose(block: str) -> bool:
    """Return False for a table of numbers, for code and for an entry in a list of references."""
    sample = block[:_SAMPLE]
    tokens = sample.split()
    figures = sum(bool(_FIGURE.fullmatch(token)) for token in tokens if not token.isalpha())
    code = len(_CODE.findall(sample))
    return not (
        (figures >= 6 and 2 * figures > len(tokens))
        or (code >= 2 and 7 * code > len(tokens) and sample.isascii())
        or (_REFERENCE.match(sample) and _YEAR.search(sample))
    )
