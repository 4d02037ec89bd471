"""The workspace's copies of what is not a plain local file: downloads, query results, archive members.

They are a cache. A copy is named by its content, and an index says what each fetched or unpacked thing gave.
"""

from __future__ import annotations

import os
import re
import sqlite3
import tempfile
import threading
from collections.abc import Callable, Collection, Iterable
from contextlib import closing
from functools import cache, cached_property
from pathlib import Path

import msgspec

from factloom.sources.contents import Contents, Copy
from factloom.sources.copy_files import CopiedFile, CopyFolder
from factloom.sources.selection import lineage

FOLDER, INDEX = "copies", "index.db"
_OWN_NAME = re.compile(r"[0-9a-f]{32}|partial-\w+")
_decode = msgspec.msgpack.Decoder(Contents).decode


class Copies:
    """The copies of one workspace, for any number of threads. Nothing is written until there is a copy."""

    def __init__(self, workspace: Path) -> None:
        self._folder = workspace / FOLDER
        self.new = CopyFolder(self._folder)
        self._lock = threading.Lock()
        self._db: sqlite3.Connection | None = None

    def item(self, key: str, copy: Copy) -> CopiedFile:
        """Return a copy as a file for a stage to read."""
        location = f"{self._folder_of(copy)}{os.sep}{copy.digest}"
        return CopiedFile(key, location, copy.digest, title=copy.name, media_type=copy.media_type)

    def _folder_of(self, copy: Copy) -> Path:
        return self._folder

    @cached_property
    def _present(self) -> set[str]:
        return set(os.listdir(self._folder)) if self._folder.exists() else set()  # noqa: PTH208

    def look_up(self, key: str) -> Contents | None:
        """Return what one key last gave, without loading the others."""
        if not (self._folder / INDEX).exists():
            return None
        row = self._index().execute("SELECT record FROM contents WHERE key = ?", (key,)).fetchone()
        return _decode(row[0]) if row else None

    @cached_property
    def known(self) -> dict[str, Contents]:
        """What each key last gave. A damaged index is thrown away."""
        if not (self._folder / INDEX).exists():
            return {}
        try:
            return {key: _decode(row) for key, row in self._index().execute("SELECT * FROM contents")}
        except (sqlite3.DatabaseError, msgspec.DecodeError, UnicodeDecodeError, TypeError):
            self.close()
            self._remove_index()
            return {}

    def _remove_index(self) -> None:
        for path in self._folder.glob(f"{INDEX}*"):
            path.unlink()

    def _index(self) -> sqlite3.Connection:
        if self._db is None:
            self.new.make()
            self._db = sqlite3.connect(
                self._folder / INDEX, timeout=60, isolation_level=None, check_same_thread=False
            )
            self._db.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;"
                "CREATE TABLE IF NOT EXISTS contents (key TEXT PRIMARY KEY, record BLOB)"
            )
        return self._db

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
            if name not in used and _OWN_NAME.fullmatch(name):
                (self._folder / name).unlink()

    def erase(self, keys: Collection[str]) -> None:
        """Remove all that was copied from under some keys, and whatever holds one of them."""
        holders = {outer for key in keys for outer in lineage(key)}
        self.keep_only(lambda key: key not in holders and not any(k in keys for k in lineage(key)))
        if self._db is not None:
            self._db.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")


class PretendCopies(Copies):
    """The copies in a dry run, which leaves the workspace as it is. New ones last as long as this process."""

    def __init__(self, workspace: Path) -> None:
        super().__init__(workspace)
        self.new = CopyFolder(Path(_temporary_folder().name))

    def _folder_of(self, copy: Copy) -> Path:
        return self.new.path if (self.new.path / copy.digest).exists() else self._folder

    def _remove_index(self) -> None:
        pass

    def put(self, key: str, contents: Contents) -> None:
        self.known[key] = contents

    def keep_only(self, is_needed: Callable[[str], bool]) -> None:
        pass


@cache
def _temporary_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="factloom-")


def copy_of(workspace: Path, key: str) -> Path | None:
    """Return the workspace's copy of a download, an attachment or a member of an archive."""
    with closing(Copies(workspace)) as copies:
        for holder in filter(None, map(copies.look_up, lineage(key))):
            if copy := holder.copies.get(key):
                return copies.item(key, copy).path
    return None


def erase_copies(workspace: Path, keys: Iterable[str]) -> None:
    """Remove from a workspace every copy of some sources, and of what is under them."""
    with closing(Copies(workspace)) as copies:
        copies.erase(frozenset(keys))
