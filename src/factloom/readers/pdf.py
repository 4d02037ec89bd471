"""PDF."""

from __future__ import annotations

import pypdfium2
import pypdfium2.raw as pdfium

from factloom.readers.blocks import Block, assemble
from factloom.readers.errors import UnreadableError, damaged
from factloom.readers.options import Content
from factloom.records import Document


def read(content: Content) -> Document:
    """Return the text of every page."""
    with _open(content) as pdf:
        pages = [page.get_textpage().get_text_range() for page in pdf]
    if not "".join(pages).strip():
        raise UnreadableError("It is a scan, with no text. Install the `ocr` extra to read it.")
    return assemble(Block(text.replace("\r\n", "\n"), page=number) for number, text in enumerate(pages, 1))


def _open(content: Content) -> pypdfium2.PdfDocument:
    data = content.data
    if b"%PDF-" not in data[:1024]:
        raise UnreadableError(
            "It is not a PDF: it has no PDF header. Get a good copy, or correct its extension."
        )
    if b"%%EOF" not in data[-65536:]:
        raise UnreadableError("This PDF is truncated: its end is missing. Download or copy it again.")
    for password in (None, *content.options.passwords):
        try:
            return pypdfium2.PdfDocument(data, password)
        except pypdfium2.PdfiumError as error:
            if error.err_code != pdfium.FPDF_ERR_PASSWORD:
                raise damaged("PDF", error) from None
    raise UnreadableError(
        "It is encrypted and needs a password. Set `passwords:` in factloom.yaml, or leave it out with --exclude."
    )
