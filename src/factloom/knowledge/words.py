"""Text as the full-text indexes take it."""

from __future__ import annotations

import re

UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff]")
"""A character of a script that puts no spaces between words."""

# SQLite's tokenizer knows Unicode 6.1, in which these letters of today were marks, and so end a word.
_WORD = re.compile(r"[^\W_\u19b0-\u19c0\u19c8\u19c9\u1cf2\u1cf3]+")
_UNREADABLE = re.compile("[\0\ud800-\udfff]")


def typed(text: str) -> str:
    """Return a user's words without the bytes that are no text, which no name in the graph can have."""
    return _UNREADABLE.sub("\ufffd", text)


def indexable(text: str) -> str:
    """Set each Chinese or Japanese character apart, so that a word of any length can be found."""
    return text if text.isascii() else UNSPACED.sub(r" \g<0> ", text)


def quoted_words(text: str) -> list[str]:
    """Return the words of a text as FTS5 strings, in which nothing is an operator."""
    return [f'"{word}"' for word in _WORD.findall(indexable(text))]
