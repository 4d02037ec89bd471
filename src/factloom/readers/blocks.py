"""What the readers of prose yield, and how that becomes a document."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from factloom.records import Document, Place

_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u2060\ufeff\ufffe\uffff\ud800-\udfff]")
_REFERENCES = re.compile(
    r"(?i)[\dIVX. ]*(references?( cited)?|bibliography|(works|literature) cited|literatur(verzeichnis)?"
    r"|références|referencias|bibliographie|参考文献|參考文獻):?"
)
_CITATION = re.compile(
    r"\(\d{4}[a-z]?[,)]|[.,] \d{4}[a-z]?[.,;]|https?:|\bdoi\b|\bpp\. ?\d|et al\.|^\[\d+\]|, [A-Z]\."
)
_FIGURE = re.compile(r"(?<!\S)[\d!-/:-@–—−€£¥±×]+(?!\S)")
_SENTENCE = re.compile(
    r" [a-z]+\s(?:\S{1,40}\s){1,12}\S{1,40}(?<!Inc|Ltd)[.!?](?!\w)|[。！？]|(?:\s[^\W\dA-Z]+,?){12}"
)
_SUPERSCRIPTS = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_LONGEST_HEADING = 120


class Block(Struct):
    """A paragraph, a heading or a row of a table.

    `joint` is what stands before it: a paragraph that runs over a page break is two blocks, a space apart.
    """

    text: str
    heading: bool = False
    verbatim: bool = False
    page: int | None = None
    location: str | None = None
    joint: str = "\n\n"


def assemble(blocks: Iterable[Block]) -> Document:
    """Join blocks into a document. A block with no location of its own is placed under its heading."""
    parts: list[str] = []
    places: list[Place] = []
    verbatim: list[tuple[int, int]] = []
    end, where, after_verbatim = 0, Place(0), False
    for block in _in_sections(blocks):
        joint = block.joint if parts else ""
        start = end + len(joint)
        end = start + len(block.text)
        parts += (joint, block.text)
        if (block.page, block.location) != (where.page, where.location):
            places.append(where := Place(start, block.page, block.location))
        if block.verbatim:
            verbatim.append((verbatim.pop()[0] if after_verbatim else start, end))
        after_verbatim = block.verbatim
    return Document("".join(parts), places=tuple(places), verbatim=tuple(verbatim))


def _in_sections(blocks: Iterable[Block]) -> Iterator[Block]:
    """Yield the blocks that hold text, cleaned, with what follows from the heading above each."""
    heading, in_references = None, False
    for block in blocks:
        block.text = unicodedata.normalize("NFC", _INVISIBLE.sub("", block.text)).strip("\n").rstrip()
        if not block.text:
            continue
        if _REFERENCES.fullmatch(block.text):
            block.heading = in_references = True
        elif block.heading:
            in_references = False
        if block.heading:
            heading = " ".join(block.text.split())[:_LONGEST_HEADING]
        if in_references and _CITATION.search(block.text):
            block.verbatim = True
        if block.location is None and block.page is None:
            block.location = heading
        yield block


def paragraphs_of(text: str) -> list[str]:
    """Return the paragraphs of plain text, which blank lines part."""
    return re.split(r"\n\s*\n", text.replace("\r\n", "\n"))


def located(blocks: Iterable[Block], location: str) -> Iterator[Block]:
    """Yield the blocks, each placed at `location`."""
    return (replace(block, location=location) for block in blocks)


def raised(digits: str) -> str:
    """Return digits as superscripts, so that 10² does not read as 102."""
    return digits.translate(_SUPERSCRIPTS)


def has_sentence(text: str) -> bool:
    """Tell running text from a name, a label or a value."""
    return _SENTENCE.search(text[:2000]) is not None


def is_mostly_numbers(text: str) -> bool:
    """Return whether text is figures, such as a row of a financial table, and not words."""
    figures = len(_FIGURE.findall(text))
    return figures > 1 and 2 * figures > len(text.split())
