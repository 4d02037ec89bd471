"""A picture of the PDF page that holds a quote, drawn from the file that the graph was built from."""

from __future__ import annotations

import subprocess
import sys

import msgspec

from factloom.knowledge import KnowledgeBase, NotFoundError
from factloom.knowledge.browse import excerpts
from factloom.server import drawing
from factloom.server.drawing import Order, Picture
from factloom.sources import copy_of

_SECONDS = 30
_CONTEXT = 60


def draw(kb: KnowledgeBase, source: str, start: int, end: int) -> Picture:
    """Draw a span's page, provided that the file still reads as the graph has it."""
    excerpt = kb.excerpt(source, start, end, margin=_CONTEXT)
    path = copy_of(kb.workspace, source) or kb.workspace.resolve().parent / source
    if not (excerpt.page and path.is_file()):
        raise NotFoundError(f"There is no picture of {source}: it is not a PDF file on this computer.")
    text = kb.text(source)
    page_text = text[excerpts.page_span(kb.snapshot, source, excerpt.page)]
    order = Order(str(path), text, page_text, excerpt.page, excerpt.before, excerpt.quote)
    command = [sys.executable, "-P", "-m", drawing.__name__]
    try:
        drawn = subprocess.run(
            command, input=msgspec.json.encode(order), capture_output=True, timeout=_SECONDS, check=True
        )
    except subprocess.SubprocessError as error:
        raise NotFoundError(
            f"There is no picture of {source}: it has changed since the build, is locked, or is no PDF."
        ) from error
    return msgspec.json.decode(drawn.stdout, type=Picture)
