"""The workspace's copies of what is not a plain local file: downloads, query results, archive members.

They are a cache. A copy is named by its content, and an index says what each fetched or unpacked thing gave.
"""

from __future__ import annotations

import os
import shutil
import sqlite3
import tempfile
import threading
from collections.abc import Callable, Collection, Iterable
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path
from typing import IO

import msgspec
from msgspec import Struct, field
from xxhash import xxh3_128, xxh3_128_hexdigest

from factloom.sources.errors import UnreachableError
from factloom.sources.selection import lineage

FOLDER, INDEX = "copies", "index.db"
ROWS = "application/vnd.factloom.rows"
"""The media type of a query's result: a JSON array on each line, of which the first names the columns."""


class Copy(Struct, frozen=True, array_like=True):
    """Bytes that the workspace holds. `name` and `media_type` tell their format."""

    name: str
    digest: str
    media_type: str | None = None

    def read_bytes(self, workspace: Path) -> bytes:
        """Return the bytes, once they are known to be whole."""
        path = workspace / FOLDER / self.digest
        with suppress(FileNotFoundError):
            data = path.read_bytes()
            if xxh3_128_hexdigest(data) == self.digest:
                return data
            path.unlink()  # copies are not synced, so a power cut can leave one damaged
        raise UnreachableError("The workspace's copy of it was damaged. Build again to get a new one.")


class Contents(Struct, omit_defaults=True):
    """What one file, URL, table or object gave, by key.

    `stamp` tells whether the thing has changed since, and `rules` whether the way to unpack it has.
    `in_place` marks a local file that is itself a document. `links` are a sitemap's or a feed's.
    """

    stamp: tuple[str, ...] = ()
    rules: str = ""
    copies: dict[str, Copy] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    in_place: bool = False
    links: tuple[str, ...] = ()
    private: bool = False


class Copies:
    """The copies of one workspace, for any number of threads. Nothing is written until there is a copy."""

    def __init__(self, workspace: Path) -> None:
        self._folder = workspace / FOLDER
        self._lock = threading.Lock()
        self._db: sqlite3.Connection | None = None

    @cached_property
    def _present(self) -> set[str]:
        return set(os.listdir(self._folder))  # noqa: PTH208

    def has(self, key: str) -> bool:
        """Return whether a key is known, without loading the others."""
        query = "SELECT 1 FROM contents WHERE key = ?"
        return (self._folder / INDEX).exists() and bool(self._index().execute(query, (key,)).fetchone())

    @cached_property
    def known(self) -> dict[str, Contents]:
        """What each key last gave. A damaged index is thrown away, with its copies."""
        if not (self._folder / INDEX).exists():
            return {}
        decode = msgspec.msgpack.Decoder(Contents).decode
        try:
            return {key: decode(row) for key, row in self._index().execute("SELECT * FROM contents")}
        except (sqlite3.DatabaseError, msgspec.DecodeError, UnicodeDecodeError, TypeError):
            self.close()
            shutil.rmtree(self._folder)
            return {}

    def _index(self) -> sqlite3.Connection:
        if self._db is None:
            self._make_folder()
            self._db = sqlite3.connect(
                self._folder / INDEX, 60, isolation_level=None, check_same_thread=False
            )
            self._db.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;"
                "CREATE TABLE IF NOT EXISTS contents (key TEXT PRIMARY KEY, record BLOB)"
            )
        return self._db

    def _make_folder(self) -> None:
        if not self._folder.exists():
            self._folder.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._folder.mkdir(0o700, exist_ok=True)
            (self._folder / ".gitignore").write_text("*\n")  # after a dry run, the workspace has none

    def close(self) -> None:
        """Let go of the index."""
        with self._lock:
            if self._db is not None:
                self._db.close()
            self._db = None

    def get(self, key: str, rules: str) -> Contents | None:
        """Return what a key last gave, if that was under these rules and every copy is still here."""
        contents = self.known.get(key)
        if contents is None or contents.rules != rules:
            return None
        return contents if all(c.digest in self._present for c in contents.copies.values()) else None

    def put(self, key: str, contents: Contents) -> None:
        """Note what a key gave."""
        with self._lock:
            if self.known.get(key) != contents:
                self.known[key] = contents
                self._index().execute(
                    "REPLACE INTO contents VALUES (?, ?)", (key, msgspec.msgpack.encode(contents))
                )

    def scratch(self) -> IO[bytes]:
        """Return a file without a name, on the workspace's own disk."""
        self._make_folder()
        return tempfile.TemporaryFile(dir=self._folder)

    def write(self, chunks: Iterable[bytes]) -> str:
        """Keep some bytes, and return their digest. Half a copy is left for `keep_only` to remove."""
        self._make_folder()
        hasher = xxh3_128()
        with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as file:
            for chunk in chunks:
                hasher.update(chunk)
                file.write(chunk)
        digest = hasher.hexdigest()
        Path(file.name).replace(self._folder / digest)
        return digest

    def keep_only(self, is_needed: Callable[[str], bool]) -> None:
        """Remove the keys that are not needed, and every copy that no other key has."""
        if not self._folder.exists():
            return
        if unneeded := [key for key in self.known if not is_needed(key)]:
            db = self._index()
            with db:
                db.execute("BEGIN")
                db.executemany("DELETE FROM contents WHERE key = ?", zip(unneeded))
            for key in unneeded:
                del self.known[key]
        used = {copy.digest for contents in self.known.values() for copy in contents.copies.values()}
        for name in os.listdir(self._folder):  # noqa: PTH208
            if name not in used and not name.startswith((INDEX, ".gitignore")):
                (self._folder / name).unlink()

    def erase(self, keys: Collection[str]) -> None:
        """Remove all that was copied from under some keys, and whatever holds one of them."""
        holders = {outer for key in keys for outer in lineage(key)}
        self.keep_only(lambda key: key not in holders and not any(k in keys for k in lineage(key)))
        if self._db is not None:
            self._db.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")


class PretendCopies(Copies):
    """The copies in a dry run, which notes and removes nothing. The next build clears away what it wrote."""

    def put(self, key: str, contents: Contents) -> None:
        self.known[key] = contents

    def keep_only(self, is_needed: Callable[[str], bool]) -> None:
        pass


def erase_copies(workspace: Path, keys: Iterable[str]) -> None:
    """Remove from a workspace every copy of some sources, and of what is under them."""
    with closing(Copies(workspace)) as copies:
        copies.erase(frozenset(keys))
