"""What a user can set about reading, and what a format's reader is given."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from msgspec import Struct, field

from factloom.records import Document

Reader = Callable[[bytes], "str | Document"]
_R = TypeVar("_R", bound=Reader)
_registered: dict[str, Reader] = {}

MIB = 1 << 20


def register_reader(*extensions: str) -> Callable[[_R], _R]:
    """Make the decorated function the reader of files whose names end in one of `extensions`.

    It takes the file's bytes and returns its text, or a `Document`. It wins over a built-in reader.
    """
    if not extensions or not all(isinstance(extension, str) for extension in extensions):
        raise TypeError('Name the extensions that the reader is for: @register_reader(".abc")')

    def register(reader: _R) -> _R:
        _registered.update({"." + extension.lower().lstrip("."): reader for extension in extensions})
        return reader

    return register


class ReadOptions(Struct, frozen=True, kw_only=True):
    """How to read. It holds the readers registered before it was made, and so carries them to workers."""

    passwords: tuple[str, ...] = ()
    ocr: bool = True
    encoding: str | None = None
    max_bytes: int = 1024 * MIB
    readers: tuple[tuple[str, Reader], ...] = field(
        default_factory=lambda: tuple(sorted(_registered.items()))
    )

    def __post_init__(self) -> None:
        try:
            b"a".decode(self.encoding or "ascii", "replace")
        except LookupError:
            raise ValueError(
                f"`encoding` is {self.encoding!r}, which is unknown. Name one such as cp1252 or gb18030."
            ) from None

    def __repr__(self) -> str:
        return f"ReadOptions({len(self.passwords)} passwords, ocr={self.ocr}, max_bytes={self.max_bytes})"

    def reader_for(self, name: str) -> Reader | None:
        """Return the user's reader with the longest extension that `name` ends in."""
        matches = {end: reader for end, reader in self.readers if name.lower().endswith(end)}
        return matches[max(matches, key=len)] if matches else None


class Content(Struct, frozen=True):
    """A file as its format's reader sees it. `charset` is what was declared outside it, as by HTTP."""

    data: bytes
    extension: str = ""
    charset: str | None = None
    options: ReadOptions = field(default_factory=ReadOptions)

    def part(self, data: bytes, charset: str | None = None) -> Content:
        """Return something inside this file, such as a chapter, to be read under the same options."""
        return Content(data, "", charset, self.options)
