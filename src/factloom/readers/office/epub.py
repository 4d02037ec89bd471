"""EPUB books, chapter by chapter."""

from __future__ import annotations

from collections.abc import Iterator

from factloom.readers.blocks import assemble
from factloom.readers.errors import UnreadableError, damaged
from factloom.readers.html import html_blocks
from factloom.readers.office.package import Package, resolve
from factloom.readers.text import decode
from factloom.records import Document

_ENCRYPTION = "META-INF/encryption.xml"


def read(package: Package) -> Document:
    """Return a book's text in the order of its spine."""
    chapters = list(_chapters(package))
    references = package.xml(_ENCRYPTION).iter("{*}CipherReference") if _ENCRYPTION in package else ()
    if {resolve("", reference.get("URI", "")) for reference in references} & set(chapters):
        raise UnreadableError("This book is locked by DRM. Get a copy without it.")
    pages = (decode(package.content.part(package.read(chapter)), is_markup=True) for chapter in chapters)
    return assemble(block for page in pages for block in html_blocks(page))


def _chapters(package: Package) -> Iterator[str]:
    root = package.xml("META-INF/container.xml").find(".//{*}rootfile")
    if root is None:
        raise damaged("book", "it names no contents")
    name = root.get("full-path", "")
    contents = package.xml(name)
    pages = {
        item.get("id"): item for item in contents.iter("{*}item") if "html" in item.get("media-type", "html")
    }
    for entry in contents.iter("{*}itemref"):
        if (page := pages.get(entry.get("idref"))) is not None:
            yield resolve(name, page.get("href", ""))
