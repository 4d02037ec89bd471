"""The process that draws one page of a PDF: an `Order` on standard input, a `Picture` on standard output.

PDFium is not thread-safe and may crash or hang on a file, so it never runs in the server.
"""

from __future__ import annotations

import base64
import io
import sys
import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

if TYPE_CHECKING:
    from pypdfium2 import PdfDocument, PdfPage

Box = tuple[float, float, float, float]

_LONGEST_SIDE = 1800
_SCAN_LIKENESS = 0.85
_SHORTEST_MATCH = 12  # letters; a shorter stretch of a quote may be on the page by chance


class Picture(msgspec.Struct):
    """`image` is a data URL. A box is its left, top, width and height, as shares of the page."""

    page: int
    image: str
    boxes: list[Box]


class Order(msgspec.Struct):
    """A page, and a quote on it with the words `before` it. The texts are those that the graph has."""

    path: str
    text: str
    page_text: str
    page: int
    before: str
    quote: str


def _draw(order: Order) -> Picture:
    from pypdfium2 import PdfDocument

    data = Path(order.path).read_bytes()
    pdf = PdfDocument(data)
    pdf.init_forms()
    page = pdf[order.page - 1]
    if not (_page_fits(pdf, order) or _text_of(data, ocr=False) == order.text):
        raise SystemExit("The file is not the one in the graph.")
    png = io.BytesIO()
    page.render(scale=_LONGEST_SIDE / max(page.get_size())).to_pil().save(png, "PNG", compress_level=3)
    image = "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
    return Picture(order.page, image, list(_boxes(page, order.before, order.quote)))


def _text_of(data: bytes, *, ocr: bool) -> str:
    from factloom.readers import ReadOptions, read

    return read(data, "source.pdf", ReadOptions(ocr=ocr)).text


def _page_fits(pdf: PdfDocument, order: Order) -> bool:
    """Read the page alone. It then keeps its headers, for which a scan is excused: OCR of all is too slow."""
    is_scan = not pdf[order.page - 1].get_textpage().count_chars()
    alone, saved = pdf.new(), io.BytesIO()
    alone.import_pages(pdf, [order.page - 1])
    alone.save(saved)
    words, known = _text_of(saved.getvalue(), ocr=is_scan).split(), order.page_text.split()
    return (
        SequenceMatcher(None, words, known, autojunk=False).ratio() > _SCAN_LIKENESS
        if is_scan
        else words == known
    )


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
    sys.stdout.buffer.write(msgspec.json.encode(_draw(msgspec.json.decode(sys.stdin.read(), type=Order))))
