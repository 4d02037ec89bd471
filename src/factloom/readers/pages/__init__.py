"""From text at positions on pages, whether a PDF's own or found by OCR, to a document in reading order."""

from __future__ import annotations

from factloom.readers.blocks import assemble
from factloom.readers.pages.lines import Line, Page, arranged
from factloom.readers.pages.margins import without_margins
from factloom.readers.pages.paragraphs import blocks_of
from factloom.records import Document

__all__ = ["Line", "Page", "lay_out"]


def lay_out(pages: list[Page]) -> Document:
    """Return the pages' paragraphs, whole and in order, without running headers and footers."""
    return assemble(blocks_of([arranged(lines) for lines in without_margins(pages)]))
