"""A picture of the PDF page that holds a quote, and the boxes that the quote fills on it.

PDFium is not thread-safe and may crash or hang on a file, so each picture is drawn by a process of its own.
"""

from __future__ import annotations

import base64
import io
import subprocess
import sys
import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from xxhash import xxh3_128_hexdigest

from factloom.knowledge import KnowledgeBase, NotFoundError

if TYPE_CHECKING:
    from pypdfium2 import PdfPage

Box = tuple[float, float, float, float]

_SECONDS = 30
_LONGEST_SIDE = 1800
_SHORTEST_MATCH = 12  # letters; a shorter stretch of a quote may be on the page by chance
_CONTEXT = 60


class Picture(msgspec.Struct):
    """`image` is a data URL. A box is its left, top, width and height, as shares of the page."""

    page: int
    image: str
    boxes: list[Box]


class _Order(msgspec.Struct):
    path: str
    digest: str
    page: int
    before: str
    quote: str


def draw(kb: KnowledgeBase, source: str, start: int, end: int) -> Picture:
    """Draw a span's page from the source's file, provided that the file still reads as the graph has it."""
    excerpt = kb.excerpt(source, start, end, margin=_CONTEXT)
    path = kb.workspace.resolve().parent / source
    if not excerpt.page or path.suffix.lower() != ".pdf" or not path.is_file():
        raise NotFoundError(f"There is no picture of {source}: it is not a PDF file on this computer.")
    order = _Order(str(path), _digest(kb.text(source)), excerpt.page, excerpt.before, excerpt.quote)
    command = [sys.executable, "-P", "-m", __name__]
    try:
        drawn = subprocess.run(
            command, input=msgspec.json.encode(order), capture_output=True, timeout=_SECONDS, check=True
        )
    except subprocess.SubprocessError as error:
        raise NotFoundError(
            f"There is no picture of {source}: it has changed since the build, or is a scan or locked."
        ) from error
    return msgspec.json.decode(drawn.stdout, type=Picture)


def _digest(text: str) -> str:
    return xxh3_128_hexdigest(text.encode())


def _fill(order: _Order) -> Picture:
    from pypdfium2 import PdfDocument

    from factloom.readers import ReadOptions, read

    data = Path(order.path).read_bytes()
    if _digest(read(data, order.path, ReadOptions(ocr=False)).text) != order.digest:
        raise SystemExit("The file is not the one in the graph.")
    pdf = PdfDocument(data)
    pdf.init_forms()
    page = pdf[order.page - 1]
    png = io.BytesIO()
    page.render(scale=_LONGEST_SIDE / max(page.get_size())).to_pil().save(png, "PNG", compress_level=3)
    image = "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
    return Picture(order.page, image, list(_boxes(page, order.before, order.quote)))


def _boxes(page: PdfPage, before: str, quote: str) -> Iterator[Box]:
    """Find a quote by its letters and digits alone: reading changed its spaces, hyphens and ligatures."""
    from pypdfium2 import PdfPosConv, raw

    layer = page.get_textpage()
    codes = (min(raw.FPDFText_GetUnicode(layer, n), sys.maxunicode) for n in range(layer.count_chars()))
    found = [(n, letter) for n, code in enumerate(codes) for letter in _letters(chr(code))]
    grid = 10_000
    to_grid = PdfPosConv(page, (0, 0, grid, grid, 0)).to_bitmap
    for at, size in _stretches("".join(letter for _, letter in found), _letters(before), _letters(quote)):
        first, last = found[at][0], found[at + size - 1][0]
        rects = [layer.get_rect(n) for n in range(layer.count_rects(first, last - first + 1))]
        for left, bottom, right, top in _by_line(rects):
            (x0, x1), (y0, y1) = map(sorted, zip(to_grid(left, top), to_grid(right, bottom), strict=True))
            yield x0 / grid, y0 / grid, (x1 - x0) / grid, (y1 - y0) / grid


def _by_line(rects: list[Box]) -> list[Box]:
    """Join the rectangles (left, bottom, right, top) of words that follow each other on a line."""
    lines = rects[:1]
    for left, bottom, right, top in rects[1:]:
        start, low, end, high = lines[-1]
        if bottom < high and top > low and abs(left - end) < 2 * max(top - bottom, high - low):
            lines[-1] = min(start, left), min(low, bottom), max(end, right), max(high, top)
        else:
            lines.append((left, bottom, right, top))
    return lines


def _stretches(letters: str, before: str, quote: str) -> list[tuple[int, int]]:
    """Return where a quote is among a page's letters: whole, or in parts if a column or a page divides it."""
    for lead in (before, ""):
        if quote and (at := letters.find(lead + quote)) >= 0:
            return [(at + len(lead), len(quote))]
    blocks = SequenceMatcher(None, letters, quote, autojunk=False).get_matching_blocks()
    return [(at, size) for at, _, size in blocks if size >= _SHORTEST_MATCH]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text)))


if __name__ == "__main__":
    sys.stdout.buffer.write(msgspec.json.encode(_fill(msgspec.json.decode(sys.stdin.read(), type=_Order))))
