"""Source code and settings: text that can be searched and quoted, but is not prose."""

from __future__ import annotations

from factloom.readers.options import Content
from factloom.readers.text import decode
from factloom.records import Document


def read(content: Content) -> Document:
    """Return the file's text, all of it verbatim."""
    text = decode(content)
    return Document(text, verbatim=((0, len(text)),))
