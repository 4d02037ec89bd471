"""What decides which documents a source gives."""

from __future__ import annotations

from collections.abc import Callable

from msgspec import Struct
from xxhash import xxh3_64_hexdigest

from factloom.sources.options import WebOptions
from factloom.sources.selection import Selection

REVISION = 2
"""Raise it when the same container would now give other members."""


class Rules(Struct, frozen=True, kw_only=True):
    """The user's choices, and what the readers know of formats.

    `has_reader` says that a name is a document's, so that the file need not be looked into. `is_mail` is
    given a file's first bytes, its name and its media type. `own_readers` are the user's extensions.
    """

    selection: Selection
    web: WebOptions
    max_bytes: int
    skip_reason: Callable[[str], str | None]
    has_reader: Callable[[str], bool]
    is_mail: Callable[[bytes, str, str | None], bool]
    own_readers: tuple[str, ...] = ()

    def signature(self, key: str) -> str:
        """Return a text that changes whenever the thing with this key would be unpacked differently."""
        parts = REVISION, self.max_bytes, self.own_readers, self.selection.signature(key)
        return xxh3_64_hexdigest(ascii(parts).encode())
