"""Markdown, read as the page that it renders to, so that no markup is left in the prose."""

from __future__ import annotations

import re

from markdown_it import MarkdownIt

from factloom.readers.blocks import Block, assemble
from factloom.readers.html import html_blocks
from factloom.readers.options import Content
from factloom.readers.text import decode
from factloom.records import Document

_FRONT_MATTER = re.compile(r"(---|\+\+\+) *\n(?=[\w\"'#-]+ ?[:=])(.*?)\n(\1|\.\.\.) *(\n|$)", re.DOTALL)
_RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def read(content: Content) -> Document:
    """Return the text of a Markdown file. Front matter and code are verbatim."""
    text, blocks = decode(content), []
    if front := _FRONT_MATTER.match(text):
        text, blocks = text[front.end() :], [Block(front[2], verbatim=True)]
    return assemble(blocks + markdown_blocks(text))


def markdown_blocks(text: str) -> list[Block]:
    """Return the blocks of a text in Markdown."""
    return html_blocks(_RENDERER.render(text))
