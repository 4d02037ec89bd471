"""Hashes of files, trusted for as long as the file system says that nothing has touched them."""

from __future__ import annotations

import os
import stat
import time

from xxhash import xxh3_128

Stamp = tuple[int, int, int, int]
_CHUNK = 1 << 18
_READ = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)
_FINE_TICK_NS, _COARSE_TICK_NS = 20_000_000, 2_000_000_000


def stamp_of(status: os.stat_result) -> Stamp:
    """Return what changes whenever a file does."""
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino & 0xFFFFFFFFFFFFFFFF


class FileHashes:
    """Known hashes by path. Those in `learned` are not saved yet."""

    def __init__(self, known: dict[str, tuple[Stamp, str]] | None = None) -> None:
        self.known = known or {}
        self.learned: dict[str, tuple[Stamp, str]] = {}

    def of_file(self, path: str, stamp: Stamp) -> str:
        """Return the hash of a regular file, reading it only if its stamp is new."""
        known = self.known.get(path)
        if known is not None and known[0] == stamp:
            return known[1]
        checked, digest = time.time_ns(), _hash(path)
        # A file written in the same clock tick as this look can change again without its times moving.
        tick = _FINE_TICK_NS if stamp[2] % 1_000_000_000 else _COARSE_TICK_NS
        if max(stamp[1], stamp[2]) < checked - tick:
            self.known[path] = self.learned[path] = stamp, digest
        return digest

    def of_path(self, path: str) -> str:
        """Return a hash of whatever is at a path: a file's content, a folder's names, or its absence."""
        try:
            status = os.stat(path)
            if stat.S_ISDIR(status.st_mode):
                return xxh3_128(os.fsencode("/".join(sorted(os.listdir(path))))).hexdigest()
            return self.of_file(path, stamp_of(status)) if stat.S_ISREG(status.st_mode) else "special"
        except OSError:
            return "missing"


def _hash(path: str) -> str:
    digest, descriptor = xxh3_128(), os.open(path, _READ)
    try:
        while chunk := os.read(descriptor, _CHUNK):
            digest.update(chunk)
    finally:
        os.close(descriptor)
    return digest.hexdigest()
