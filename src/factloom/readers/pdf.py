"""PDF: each page's own text where it has one, and OCR where it is a scan."""

from __future__ import annotations

import threading
from contextlib import closing
from typing import TYPE_CHECKING

import pypdfium2
import pypdfium2.raw as pdfium

from factloom.readers.errors import NoTextError, UnreadableError, damaged, locked
from factloom.readers.options import Content
from factloom.readers.pages import Page, lay_out, ocr
from factloom.readers.pdf_text import text_layer
from factloom.records import Document

if TYPE_CHECKING:
    from factloom.readers.pages.ocr import Pixels

_PDFIUM = threading.Lock()  # it is not thread-safe, even across documents
_STAMP_CHARACTERS = 200  # a scan may carry this much real text: a stamp, a page number, a scanner's name
_PREVIEW_SIDE = 900


def read(content: Content) -> Document:
    """Return the text of every page, in reading order."""
    with _PDFIUM, closing(_open(content)) as pdf:
        try:
            pdf.init_forms()
            pages = [_page(pdf, index, content.options.ocr) for index in range(len(pdf))]
        except pypdfium2.PdfiumError as error:
            raise damaged("PDF", error) from None
        if not any(page.lines for page in pages) and any(map(_has_pictures, pdf)):
            if not content.options.ocr:
                raise NoTextError("It holds only pictures, and `ocr` is off.")
            if not ocr.is_installed():
                raise ocr.needs_ocr("It is a scan: its pages are pictures, with no text.")
            raise NoTextError("It holds only pictures, and OCR found no text in them.")
    return lay_out(pages)


def _open(content: Content) -> pypdfium2.PdfDocument:
    data = content.data
    if b"%PDF-" not in data[:1024]:
        raise UnreadableError(
            "It is not a PDF: it has no PDF header. Get a good copy, or correct its extension."
        )
    # PDFium would open what is left, and the pages that were cut off would go missing in silence.
    if data.rfind(b"%%EOF") < data.rfind(b"endobj") or b"%%EOF" not in data:
        raise UnreadableError("This PDF is truncated: its end is missing. Download or copy it again.")
    for password in (None, *content.options.passwords):
        try:
            return pypdfium2.PdfDocument(data, password)
        except pypdfium2.PdfiumError as error:
            if error.err_code == pdfium.FPDF_ERR_SECURITY:
                raise UnreadableError(
                    "It is locked by a certificate or DRM. Save an unlocked copy."
                ) from None
            if error.err_code != pdfium.FPDF_ERR_PASSWORD:
                raise damaged("PDF", error) from None
    raise locked(content.options.passwords)


def _page(pdf: pypdfium2.PdfDocument, index: int, read_pictures: bool) -> Page:
    if pdf.formenv:  # what was typed into a form is not page text until it is flattened
        with closing(pdf[index]) as page:
            pdfium.FPDFPage_Flatten(page, pdfium.FLAT_NORMALDISPLAY)
    with closing(pdf[index]) as page:
        own = text_layer(page)
        if not read_pictures or not _may_be_scan(page, own):
            return own
        if (own.lines or not ocr.is_installed()) and not _shows_more_than(own, page):
            return own
        if not ocr.is_installed():
            raise ocr.needs_ocr(f"Page {index + 1} is a scan: a picture of text.")
        return ocr.recognize(_picture(page, ocr.LONGEST_SIDE))


def _may_be_scan(page: pypdfium2.PdfPage, own: Page) -> bool:
    if not own.lines:
        return _has_pictures(page)
    if sum(len(line.text) for line in own.lines) > _STAMP_CHARACTERS:
        return False
    width, height = page.get_size()
    bounds = (image.get_bounds() for image in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]))
    return bool(sum((right - left) * (top - low) for left, low, right, top in bounds) > 0.7 * width * height)


def _has_pictures(page: pypdfium2.PdfPage) -> bool:
    """Return whether a page without text shows anything. Letters may be drawn as shapes."""
    return any(shown.type != pdfium.FPDF_PAGEOBJ_TEXT for shown in page.get_objects()) or bool(
        page.get_textpage().get_text_range().strip()
    )


def _shows_more_than(own: Page, page: pypdfium2.PdfPage) -> bool:
    return ocr.count_lines(_picture(page, _PREVIEW_SIDE)) > (len(own.lines) + 2 if own.lines else 0)


def _picture(page: pypdfium2.PdfPage, longest_side: int) -> Pixels:
    bitmap = page.render(scale=longest_side / max(*page.get_size(), 1), grayscale=True)
    pixels: Pixels = bitmap.to_numpy().reshape(bitmap.height, bitmap.width).copy()
    return pixels
