"""The members of zip and tar archives. Their names become keys, and never paths on disk."""

from __future__ import annotations

import re
import stat
import sys
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import IO, Any, Self, cast

from msgspec import Struct

from factloom.sources.errors import SourceError
from factloom.sources.options import MIB
from factloom.sources.streams import Budget, blaming_damage, chunks_of, metered

_NOT_A_FILE = "It is a link or a device in an archive, not a file."
_UTF8_NAMES, _ENCRYPTED = 0x800, 0x1
_LONGEST_TAR_HEADER = MIB
_PACKAGE_MARKS = frozenset({"[Content_Types].xml", "_rels/.rels", "mimetype"})
_PACKAGE_BODIES = ("word/", "ppt/", "xl/", "content.xml", "encrypted-package", "META-INF/container.xml")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")


class Member(Struct, frozen=True):
    """One thing in a container. It can be opened until the next is asked for, unless it is `skipped`."""

    path: str
    open: Callable[[], IO[bytes]]
    media_type: str | None = None
    skipped: str | None = None


def inner_path(name: str) -> str:
    """Return a member's name as a relative path that cannot lead out of its container."""
    parts = (part for part in re.split(r"[/\\]", _UNPRINTABLE.sub("_", name)) if part not in ("", ".", ".."))
    return "/".join(parts) or "unnamed"


def open_zip(file: IO[bytes]) -> zipfile.ZipFile:
    """Return the zip archive in a file that can seek."""
    with blaming_damage():
        return zipfile.ZipFile(file)


def is_package(archive: zipfile.ZipFile) -> bool:
    """Return whether a zip archive is one document, as DOCX, ODT and EPUB files are."""
    names = [name.replace("\\", "/") for name in archive.namelist()]
    return not _PACKAGE_MARKS.isdisjoint(names) and any(name.startswith(_PACKAGE_BODIES) for name in names)


def zip_members(archive: zipfile.ZipFile, budget: Budget) -> Iterator[Member]:
    """Yield the files of a zip archive."""
    budget.afford(sum(info.file_size for info in archive.infolist()))
    for info in archive.infolist():
        if not info.filename.endswith(("/", "\\")):
            skipped = _NOT_A_FILE if stat.S_ISLNK(info.external_attr >> 16) else None
            yield Member(_zip_name(info), partial(_open_in_zip, archive, info, budget), skipped=skipped)


def _zip_name(info: zipfile.ZipInfo) -> str:
    if not info.flag_bits & _UTF8_NAMES:
        with suppress(UnicodeError):  # macOS and Linux write UTF-8 without saying so
            return info.filename.encode("cp437").decode()
    return info.filename


def _open_in_zip(archive: zipfile.ZipFile, info: zipfile.ZipInfo, budget: Budget) -> IO[bytes]:
    if info.flag_bits & _ENCRYPTED:
        raise SourceError("It is encrypted in its archive. Unpack the archive, and name the folder.")
    # zipfile expands the other methods in steps of any size, so no limit could be held.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise SourceError("It is packed by a method other than Deflate. Unpack it, and name the folder.")
    with blaming_damage():
        return metered(archive.open(info), budget.spend)


class _StrictInfo(tarfile.TarInfo):
    """tarfile takes a damaged header for the archive's end, which would lose the rest in silence."""

    @classmethod
    def fromtarfile(cls, archive: Any) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if isinstance(error, tarfile.EOFHeaderError):  # type: ignore[attr-defined]
                raise
            raise tarfile.ReadError(str(error)) from None


class _HeaderLimit:
    """tarfile holds a header in memory, however long that says it is."""

    def __init__(self) -> None:
        self.left = _LONGEST_TAR_HEADER

    def __call__(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise SourceError("The archive is damaged (a header has no end). Get a good copy.")


def tar_members(stream: IO[bytes], budget: Budget) -> Iterator[Member]:
    """Yield the files of a tar archive, in one pass."""
    limit = _HeaderLimit()
    watched = metered(stream, limit)
    # Left to itself, tarfile reads names by the locale, and so would give other keys on another machine.
    with (
        blaming_damage(),
        tarfile.open(None, "r|", watched, tarinfo=_StrictInfo, encoding="utf-8") as archive,
    ):
        for info in archive:
            limit.left = max(info.size, 0) + _LONGEST_TAR_HEADER
            if not info.isdir():
                skipped = None if info.isfile() else _NOT_A_FILE
                yield Member(info.name, partial(_open_in_tar, archive, info, budget), skipped=skipped)
        limit.left = sys.maxsize
        # This also brings a compressed stream to its checksum.
        if any(chunk.strip(b"\0") for chunk in chunks_of(cast("IO[bytes]", archive.fileobj))):
            raise SourceError("More follows its end, as when archives are joined. Unpack it with tar -i.")


def _open_in_tar(archive: tarfile.TarFile, info: tarfile.TarInfo, budget: Budget) -> IO[bytes]:
    if info.issparse():
        budget.spend(info.size)
    stream = archive.extractfile(info)
    assert stream is not None
    return metered(stream)
