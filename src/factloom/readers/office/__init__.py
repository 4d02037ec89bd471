"""The formats of office suites and e-books. Their containers say what they are, whatever they are named."""

from __future__ import annotations

from importlib import import_module

from factloom.readers.errors import UnreadableError, damaged, encrypted
from factloom.readers.office.package import Package
from factloom.readers.options import Content
from factloom.records import Document

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_BY_FOLDER = {"word/": "docx", "ppt/": "pptx", "xl/": "sheets", "META-INF/container.xml": "epub"}


def read(content: Content) -> Document:
    """Return the document in an office file or an e-book."""
    if content.data.startswith(_COMPOUND_FILE):
        from factloom.readers.office import compound

        return compound.read(content)
    if not content.data.startswith(b"PK"):
        kind = content.extension.lstrip(".").upper() or "office"
        raise damaged(f"{kind} file", "it does not start as one does, so its extension may be wrong")
    package = Package(content)
    document: Document = import_module(f"{__name__}.{_format_of(package)}").read(package)
    return document


def _format_of(package: Package) -> str:
    if "content.xml" in package:
        if "META-INF/manifest.xml" in package and b"encryption-data" in package.read("META-INF/manifest.xml"):
            raise encrypted()
        return "sheets" if "mimetype" in package and b"spreadsheet" in package.read("mimetype") else "odf"
    if "encrypted-package" in package:
        raise encrypted()
    for folder, module in _BY_FOLDER.items():
        if any(name.startswith(folder) for name in package.names):
            return module
    raise UnreadableError("It is a zip archive, and not a document. Give it the extension .zip.")
