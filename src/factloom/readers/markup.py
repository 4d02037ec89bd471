"""One walk from a tree of elements to blocks, for every format that is HTML or XML underneath."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from enum import IntEnum, auto

from lxml import etree

from factloom.readers.blocks import Block, has_sentence, is_mostly_numbers

Element = etree._Element
_SPACES = re.compile(r"[ \t\n\r\f\v\xa0]+")
_LINE_BREAK = "\u2028"


class Role(IntEnum):
    """What an element does to the text in it."""

    INLINE = auto()
    BLOCK = auto()
    HEADING = auto()
    CODE = auto()  # verbatim, with its line breaks
    LISTING = auto()  # verbatim, as one line of words: a reference, a formula
    ROW = auto()  # its children are cells
    ASIDE = auto()  # a footnote or a text box, which follows the paragraph that it interrupts
    SPACE = auto()
    BREAK = auto()
    HYPHEN = auto()
    SKIP = auto()


Roles = Callable[[Element], Role]
_WALKED = frozenset({Role.INLINE, Role.BLOCK, Role.HEADING})
_BLOCKS = frozenset({Role.BLOCK, Role.HEADING, Role.CODE, Role.LISTING, Role.ROW})
_CHARACTERS = {Role.SPACE: " ", Role.BREAK: _LINE_BREAK, Role.HYPHEN: "-"}


def tag_of(element: Element) -> str:
    """Return an element's name without its namespace; a comment has none."""
    tag = element.tag
    return tag[tag.rfind("}") + 1 :] if isinstance(tag, str) else ""


def role_table(**tags: str) -> dict[str, Role]:
    """Return the role of each tag, from arguments such as `heading="h1 h2"`."""
    return {"": Role.SKIP} | {
        tag: Role[role.upper()] for role, names in tags.items() for tag in names.split()
    }


def blocks_of(root: Element, roles: Roles) -> list[Block]:
    """Return the blocks under `root`, in reading order."""
    # No recursion by level: old pages leave tags open, and so nest a thousand deep.
    walk, events = _Walk(roles), etree.iterwalk(root, ("start", "end"))
    for event, element in events:
        if event == "end":
            walk.leave(element.tail if element is not root else None)
        elif not walk.enter(element):
            events.skip_subtree()
    walk.end_block()
    return walk.blocks


class _Walk:
    def __init__(self, roles: Roles) -> None:
        self.roles = roles
        self.blocks: list[Block] = []
        self.pieces: list[str] = []
        self.asides: list[Block] = []
        self.open: list[Role] = []

    def enter(self, element: Element) -> bool:
        """Take in an element's start, and tell whether its children are still to be walked."""
        role = self.roles(element)
        if role in _BLOCKS:
            self.end_block()
        self.open.append(role)
        if role in _WALKED:
            self.pieces += filter(None, [element.text])
        elif role in _CHARACTERS:
            self.pieces.append(_CHARACTERS[role])
        elif role is Role.ASIDE:
            self.asides += (block for child in element for block in blocks_of(child, self.roles))
        elif role is not Role.SKIP:
            self.blocks += _whole(element, role, self.roles)
        return role in _WALKED

    def leave(self, tail: str | None) -> None:
        if self.open[-1] in _BLOCKS:
            self.end_block()
        self.open.pop()
        if tail:
            self.pieces.append(tail)

    def end_block(self) -> None:
        if self.pieces:
            lines = "\n".join(map(_squeezed, "".join(self.pieces).split(_LINE_BREAK)))
            paragraphs = filter(None, (text.strip() for text in lines.split("\n\n")))
            self.blocks += (Block(text, Role.HEADING in self.open) for text in paragraphs)
            self.pieces.clear()
        self.blocks += self.asides
        self.asides.clear()


def _whole(element: Element, role: Role, roles: Roles) -> list[Block]:
    if role is Role.ROW:
        return _row([blocks_of(cell, roles) for cell in element if roles(cell) is not Role.SKIP])
    if role is Role.CODE:
        return [Block("".join(_with_breaks(element, roles)), verbatim=True)]
    return [Block(_squeezed(" ".join(element.itertext())), verbatim=True)]


def _squeezed(text: str) -> str:
    return _SPACES.sub(" ", text).strip()


def _with_breaks(element: Element, roles: Roles) -> Iterator[str]:
    role = roles(element)
    if role is not Role.SKIP:
        yield {Role.BREAK: "\n", Role.SPACE: " "}.get(role) or element.text or ""
        for child in element:
            yield from _with_breaks(child, roles)
            yield child.tail or ""


def _row(cells: list[list[Block]]) -> list[Block]:
    """Return a row of data as one line, and a row that lays out prose as its paragraphs."""
    blocks = [block for cell in cells for block in cell]
    if len(cells) == 1 or any(has_sentence(block.text) or len(block.text) > 200 for block in blocks):
        return blocks
    line = "\t".join(_squeezed(" ".join(block.text for block in cell)) for cell in cells)
    return [Block(line, verbatim=is_mostly_numbers(line))] if blocks else []
