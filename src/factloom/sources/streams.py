"""Reading streams that may be damaged, endless, or far larger than they look."""

from __future__ import annotations

import errno
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from factloom.sources.errors import SourceError, too_large
from factloom.sources.options import MIB

EXPANSION_RATIO = 200
EXPANSION_FLOOR = 256 * MIB
BYTES_FOR_A_MEMBER = 20
MEMBERS_FLOOR = 10_000
SECONDS_FLOOR, BYTES_A_SECOND = 60, 20_000
CHUNK = 1 << 16

_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)


class BombError(Exception):
    """A container is past a limit that holds for it as a whole. None of it is read."""


class Budget:
    """How much one container may expand to, with all that is nested in it, and how long that may take."""

    def __init__(self, size: int) -> None:
        self._most_bytes = self._bytes = max(EXPANSION_FLOOR, EXPANSION_RATIO * size)
        self._most_members = self._members = max(MEMBERS_FLOOR, size // BYTES_FOR_A_MEMBER)
        self.seconds = SECONDS_FLOOR + size // BYTES_A_SECOND

    def afford(self, size: int) -> None:
        """Refuse the container if it could not expand by this much more."""
        if size > self._bytes:
            raise BombError(
                f"It expands to over {self._most_bytes / MIB:,.0f} MiB, the limit for an archive of its "
                "size. If you trust it, unpack it and name the folder."
            )

    def spend(self, size: int) -> None:
        """Count bytes that came out of a decompressor."""
        self.afford(size)
        self._bytes -= size

    def count_member(self) -> None:
        """Count one more member."""
        self._members -= 1
        if self._members < 0:
            raise BombError(
                f"It has over {self._most_members:,} members, the limit for an archive of its size. "
                "If you trust it, unpack it and name the folder."
            )


@contextmanager
def blaming_damage() -> Iterator[None]:
    """Turn a decompressor's complaints into a plain message. A fault of the disk stays what it is."""
    try:
        yield
    except (*_DAMAGE, NotImplementedError, OverflowError) as error:
        if isinstance(error, OSError) and error.errno not in (
            None,
            errno.EINVAL,
        ):  # a seek to a made-up offset
            raise
        cause = str(error).rstrip(".")[:200] or "it ends too soon"
        raise SourceError(f"The archive is damaged ({cause}). Get a good copy.") from None


class _Metered(io.RawIOBase):
    def __init__(self, stream: IO[bytes] | io.BufferedIOBase, count: Callable[[int], None]) -> None:
        self._stream, self._count = stream, count

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with blaming_damage():
            data = self._stream.read(len(buffer))
        self._count(len(data))
        buffer[: len(data)] = data
        return len(data)


def metered(
    stream: IO[bytes] | io.BufferedIOBase, count: Callable[[int], None] = lambda size: None
) -> io.BufferedReader[Any]:
    """Return a stream that can be peeked at, and that tells `count` how much is read from it."""
    return io.BufferedReader(_Metered(stream, count), CHUNK)


def chunks_of(stream: IO[bytes]) -> Iterator[bytes]:
    """Yield the rest of a stream."""
    return iter(lambda: stream.read(CHUNK), b"")


def at_most(limit: int, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Yield the chunks of one file, until they pass the limit on its size."""
    size = 0
    for chunk in chunks:
        size += len(chunk)
        if size > limit:
            raise too_large(limit)
        yield chunk
