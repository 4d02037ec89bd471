"""checkpoints.db: saved results, by the fingerprint of a stage (its *scope*) and of an item's inputs.

Rows are only appended until `prune`. Other threads read through connections of their own, and share no lock
with the writer: a stage's thread can be cancelled at any instruction, and would take a lock with it.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import local
from typing import Any, TypeVar

import msgspec

from factloom.engine.errors import CheckpointError
from factloom.engine.reuse.database import open_to_look, open_to_write, seal, unseal
from factloom.engine.reuse.hashes import FileHashes, Stamp
from factloom.engine.values import Ref, Saved, is_intact, opened, sealed

T = TypeVar("T")

NAME = "checkpoints.db"
LARGEST_INLINE = 400
MOST_HASH_CHUNKS = 50
# The plus drops the affinity of `id`, which would keep SQLite from using the index on `scope`.
OF_STAGE = "scope IN (SELECT +id FROM scopes WHERE pipeline = ? AND stage = ?)"
_REMEMBER = """
INSERT INTO latest VALUES (?, ?, ?, ?)
ON CONFLICT (pipeline, stage, part) DO UPDATE SET value = excluded.value WHERE value != excluded.value
"""


class _Lease:
    """Closes a connection as soon as its thread, or its one query, is done with it."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def __del__(self) -> None:
        self.db.close()


class Reader:
    """Loads large values, in any process, and after the run is over."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._of_thread: local | None = None

    def load(self, number: int, digest: str) -> bytes:
        query = "SELECT value FROM blobs WHERE id = ? AND digest = ?"
        rows = self.rows(query, number, digest)
        if not rows or not is_intact(rows[0][0]):
            self._unseal()
            raise CheckpointError(
                f"A result is missing or corrupt in {self.path}. Run again to recompute it."
            )
        return rows[0][0]  # type: ignore[no-any-return]

    def rows(self, query: str, *parameters: object) -> list[Any]:
        """Run one statement."""
        with self._guarded():
            lease = self._lease()
            return lease.db.execute(query, parameters).fetchall()

    def _lease(self) -> _Lease:
        """Return this thread's connection, which is kept only while a run has the file open."""
        kept = self._of_thread or local()
        if not hasattr(kept, "lease"):
            uri = f"{self.path.as_uri()}?mode=rw"
            kept.lease = _Lease(sqlite3.connect(uri, uri=True, timeout=30, check_same_thread=False))
        lease: _Lease = kept.lease
        return lease

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            self._unseal()
            full = getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
            advice = "If the disk is full, free some space and run again" if full else "Run again"
            raise CheckpointError(
                f"Could not use {self.path}: {error}. {advice}; saved work is kept."
            ) from error

    def _unseal(self) -> None:
        unseal(self.path)
        self._sound = False

    def __reduce__(self) -> tuple[Any, ...]:
        return Reader, (self.path,)


class Checkpoints(Reader):
    """The writer's view, for the thread that makes it. In a dry run it commits nothing."""

    def __init__(self, workspace: Path, warn: Callable[[str], None], dry_run: bool = False) -> None:
        super().__init__(workspace / NAME)
        self._dry_run, self._sound = dry_run, True
        self._hashes: list[FileHashes] = []
        self._hash_chunks = 0
        self._last_ids: dict[int, int] = {}
        self._pending: list[tuple[object, ...]] = []
        with self._guarded():
            db = open_to_look(self.path) if dry_run else open_to_write(self.path, warn)
        self._db: sqlite3.Connection | None = db
        self._of_thread = local()
        self._of_thread.lease = _Lease(db)
        if dry_run:  # it may be in memory, where no other connection would find it
            self.hashes()

    def write(self, statement: str, *parameters: object) -> int:
        """Run one statement that changes the file, unless this is a dry run. Return the new row's id."""
        if self._dry_run or self._db is None:
            return 0
        with self._guarded():
            return self._db.execute(statement, parameters).lastrowid or 0

    def scope(self, pipeline: str, stage: str, fingerprint: str) -> int:
        """Return the number under which a stage's results are kept."""
        found = self.rows("SELECT id FROM scopes WHERE fingerprint = ?", fingerprint)
        new = "INSERT INTO scopes VALUES (NULL, ?, ?, ?)"
        return int(found[0][0]) if found else self.write(new, pipeline, stage, fingerprint)

    def results(self, scope: int, holds: Callable[[str, bytes], bool]) -> dict[str, Ref]:
        """Return a scope's results by input. Of those with notes, `holds` says which are still good."""
        rows = self.rows("SELECT input, output, files, value FROM results WHERE scope = ? ORDER BY id", scope)
        return {
            input_: (output, value if type(value) is bytes else Saved(self, value))
            for input_, output, notes, value in rows
            if notes is None or holds(input_, notes)
        }

    def by_output(self, pipeline: str, stage: str) -> dict[str, Ref]:
        """Return a stage's results by their own digests, whatever code made them."""
        query = f"SELECT output, value FROM results WHERE {OF_STAGE}"
        rows = self.rows(query, pipeline, stage)
        return {
            output: (output, value if type(value) is bytes else Saved(self, value)) for output, value in rows
        }

    def new_id(self, scope: int) -> int:
        """Return an id for a result that is about to be saved."""
        if scope not in self._last_ids:
            self._last_ids[scope] = self.rows("SELECT max(id) FROM results WHERE scope = ?", scope)[0][0] or 0
        self._last_ids[scope] += 1
        return self._last_ids[scope]

    def shelve(self, scope: int, result: int, ref: Ref) -> Ref:
        """Move a large value out of memory, as a part of a result."""
        digest, data = ref
        if type(data) is not bytes or len(data) <= LARGEST_INLINE or self._dry_run:
            return ref
        number = self.write("INSERT INTO blobs VALUES (NULL, ?, ?, ?, ?)", scope, result, digest, data)
        return digest, Saved(self, number)

    def save(self, scope: int, result: int, item: str, input_: str, notes: bytes | None, ref: Ref) -> Ref:
        """Save a result with the next commit, and return the reference to keep."""
        digest, data = ref = self.shelve(scope, result, ref)
        self._pending.append(
            (scope, result, item, input_, digest, notes, data.number if type(data) is Saved else data)
        )
        return ref

    def remember(self, pipeline: str, stage: str, part: str, value: object) -> None:
        """Keep something about a stage's latest run. What has not changed is not written again."""
        self.write(_REMEMBER, pipeline, stage, part, pack(value))

    def recall(self, pipeline: str, stage: str, part: str, kind: type[T]) -> T | None:
        rows = self.rows(
            "SELECT value FROM latest WHERE pipeline = ? AND stage = ? AND part = ?", pipeline, stage, part
        )
        return unpack(rows[0][0], kind) if rows else None

    def hashes(self) -> FileHashes:
        """Return the known hashes of files. What it learns is saved with the next commit."""
        if not self._hashes:
            chunks = self.rows("SELECT value FROM hashes ORDER BY id")
            known = _merged(unpack(chunk, dict[str, tuple[Stamp, str]]) for (chunk,) in chunks)
            self._hash_chunks = len(chunks)
            self._hashes.append(FileHashes(known))
        return self._hashes[0]  # of two threads that loaded them at once, the first wins

    def commit(self) -> None:
        if self._dry_run or self._db is None:
            return
        with self._guarded():
            if self._hashes and self._hashes[0].learned:
                self._save_hashes(self._hashes[0])
            if self._pending:
                pending, self._pending = self._pending, []
                self._db.executemany("INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?)", pending)
            self._db.commit()

    def _save_hashes(self, hashes: FileHashes) -> None:
        """Add what was learned as a chunk. Once a run finds many chunks, it makes them one."""
        learned, hashes.learned = hashes.learned, {}
        if self._hash_chunks > MOST_HASH_CHUNKS:
            self.write("DELETE FROM hashes")
            learned, self._hash_chunks = hashes.known, 0
        storable = {path: known for path, known in learned.copy().items() if path.isprintable()}
        self.write("INSERT INTO hashes VALUES (NULL, ?)", pack(storable))

    def close(self) -> None:
        """Close the file, and note its stamp so that the next run can trust it."""
        db, self._db, self._of_thread = self._db, None, None
        if db is not None:
            db.close()
        if self._sound and not self._dry_run:
            seal(self.path)


def pack(value: object) -> bytes:
    return sealed(msgspec.msgpack.encode(value))


def unpack(data: bytes, kind: type[T]) -> T:
    return msgspec.msgpack.decode(opened(data), type=kind)


def _merged(chunks: Iterable[dict[str, T]]) -> dict[str, T]:
    merged: dict[str, T] = {}
    for chunk in chunks:
        merged.update(chunk)
    return merged
