"""Text as the full-text indexes take it."""

from __future__ import annotations

import re

UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff]")
"""A character of a script that puts no spaces between words."""


def indexable(text: str) -> str:
    """Set each Chinese or Japanese character apart, so that a word of any length can be found."""
    return text if text.isascii() else UNSPACED.sub(r" \g<0> ", text)


def quoted_words(text: str) -> list[str]:
    """Return the words of a text as FTS5 strings, in which nothing is an operator."""
    return [f'"{word}"' for word in re.findall(r"[^\W_]+", indexable(text))]
