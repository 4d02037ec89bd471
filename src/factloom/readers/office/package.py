"""The zip file inside DOCX, PPTX, XLSX, OpenDocument and EPUB, read in memory and within a limit."""

from __future__ import annotations

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from urllib.parse import unquote

from factloom.readers import xml
from factloom.readers.errors import UnreadableError, damaged, encrypted
from factloom.readers.markup import Element
from factloom.readers.options import MIB, Content

_ALWAYS_ALLOWED, _GREATEST_RATIO = 32 * MIB, 200
_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)


class Package:
    """The parts of a zipped document. Each read of a part counts against one allowance for them all."""

    def __init__(self, content: Content) -> None:
        self.content = content
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(content.data))
        except _FAULTS:
            raise damaged("file", "it is truncated, or its zip directory is broken") from None
        self.names = {info.filename.replace("\\", "/"): info for info in self._zip.infolist()}
        self._limit = min(_ALWAYS_ALLOWED + _GREATEST_RATIO * len(content.data), content.options.max_bytes)
        self._left = self._limit

    def __contains__(self, name: str) -> bool:
        return name in self.names

    def read(self, name: str) -> bytes:
        """Return a part's bytes."""
        return b"".join(self._chunks(name))

    def xml(self, name: str, *, keep_blanks: bool = False) -> Element:
        """Return the root of an XML part."""
        return xml.parse(self.read(name), keep_blanks=keep_blanks)

    def verify(self) -> None:
        """Check that every part is whole and within the limit, for a library that does not."""
        for name in self.names:
            for _ in self._chunks(name):
                pass

    def related(self, part: str, kind: str) -> dict[str, str]:
        """Return, by relationship id, the parts of a kind that an Office Open XML part refers to."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        return {
            link.get("Id", ""): resolve(part, link.get("Target", ""))
            for link in (self.xml(listing) if listing in self else ())
            if link.get("Type", "").endswith(f"/{kind}") and link.get("TargetMode") != "External"
        }

    def main_part(self) -> str:
        """Return the name of an Office Open XML file's body."""
        for part in self.related("", "officeDocument").values():
            return part
        raise damaged("file", "it names no main part")

    def _chunks(self, name: str) -> Iterator[bytes]:
        info = self.names.get(name)
        if info is None:
            raise damaged("file", f"its part {name!r} is missing")
        if info.flag_bits & 1:
            raise encrypted()
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise damaged("file", f"its part {name!r} is packed in a way that the format forbids")
        self._left -= info.file_size
        if self._left < 0:
            raise UnreadableError(
                f"It unpacks to over {self._limit / MIB:,.0f} MiB, the limit for a file of its size. "
                "If it is genuine, split it, or save it in another format."
            )
        try:
            with self._zip.open(info) as part:  # it stops at the declared size, and then checks the sum
                while chunk := part.read(MIB):
                    yield chunk
        except _FAULTS as error:
            raise damaged("file", error) from None


def resolve(part: str, target: str) -> str:
    """Return the name of the part that a link in another part points to."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(part), unquote(target))).lstrip("/")


def attribute(element: Element | None, name: str) -> str:
    """Return the attribute of this name in any namespace: strict and transitional files differ in theirs."""
    pairs = element.items() if element is not None else []
    return next((value for key, value in pairs if key.endswith("}" + name)), "")
