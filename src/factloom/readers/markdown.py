"""Markdown, read as the page that it renders to, so that no markup is left in the prose."""

from __future__ import annotations

import re

from markdown_it import MarkdownIt

from factloom.readers.blocks import Block, assemble
from factloom.readers.errors import DEEPEST, too_deep
from factloom.readers.html import html_blocks
from factloom.readers.options import Content
from factloom.readers.text import decode
from factloom.records import Document

_FRONT_MATTER = re.compile(r"(---|\+\+\+) *\n(?=[\w\"'#-]+ ?[:=])(.*?)\n(\1|\.\.\.) *(\n|$)", re.DOTALL)
_RENDERER = MarkdownIt("commonmark", {"maxNesting": DEEPEST + 2}).enable(["table", "strikethrough"])


def read(content: Content) -> Document:
    """Return the text of a Markdown file. Front matter and code are verbatim."""
    text, blocks = decode(content), []
    if front := _FRONT_MATTER.match(text):
        text, blocks = text[front.end() :], [Block(front[2], verbatim=True)]
    return assemble(blocks + markdown_blocks(text))


def markdown_blocks(text: str) -> list[Block]:
    """Return the blocks of a text in Markdown."""
    tokens = _RENDERER.parse(text)
    if any(token.level > DEEPEST for token in tokens):  # the parser would drop what lies deeper
        raise too_deep()
    return html_blocks(_RENDERER.renderer.render(tokens, _RENDERER.options, {}))
