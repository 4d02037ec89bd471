"""Plain text, and the decoding that every text format shares."""

from __future__ import annotations

import re
import unicodedata

from factloom.readers.errors import UnreadableError
from factloom.readers.options import Content
from factloom.records import Document

_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f\ufffd]")
COLOUR = re.compile(r"\x1b\[[\d;]*m")  # in what was saved from a terminal


def read(content: Content) -> Document:
    """Return the file's text."""
    return Document(decode(content))


def decode(content: Content, *, is_markup: bool = False) -> str:
    """Return a file's text, normalized: in the encoding that was declared for it, or else that it shows."""
    from factloom.readers.charsets import characters

    text = characters(content, is_markup=is_markup)
    sample = COLOUR.sub("", text[:20_000])
    if len(_CONTROL.findall(sample)) * 20 > len(sample):
        raise UnreadableError(
            "It is not text in any known encoding: it is binary data, or damaged. "
            "Save it as UTF-8, or give it the extension of its real format."
        )
    return normalized(COLOUR.sub("", text).replace("\0", ""))


def normalized(text: str) -> str:
    """Return text as a document holds it: NFC, with `\\n` newlines and no byte order mark."""
    return unicodedata.normalize("NFC", text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))


def unfenced(text: str) -> str:
    """Return data without the Markdown code fence that it was copied with."""
    if not text.startswith("```") or not text[-20:].rstrip().endswith("\n```"):
        return text
    return text[text.index("\n") + 1 : text.rindex("```")]
