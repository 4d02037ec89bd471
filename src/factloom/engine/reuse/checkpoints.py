"""checkpoints.db: saved results, by the fingerprint of a stage (its *scope*) and of an item's inputs.

Rows are only appended until `prune`. Every value carries a checksum, and all of them are checked whenever
the file is not as the last run left it.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from threading import RLock
from typing import Any, TypeVar

import msgspec

from factloom.engine.errors import CheckpointError
from factloom.engine.reuse.hashes import FileHashes, Stamp, stamp_of
from factloom.engine.values import Ref, Saved, is_intact, opened, sealed

T = TypeVar("T")

NAME, FORMAT = "checkpoints.db", 1
LARGEST_INLINE = 400
MOST_HASH_CHUNKS = 50
OF_STAGE = "scope IN (SELECT id FROM scopes WHERE pipeline = ? AND stage = ?)"
_SCHEMA = f"""
CREATE TABLE scopes (id INTEGER PRIMARY KEY, pipeline, stage, fingerprint UNIQUE);
CREATE TABLE results (scope, id, item, input, output, files, value, PRIMARY KEY (scope, id)) WITHOUT ROWID;
CREATE TABLE blobs (id INTEGER PRIMARY KEY, scope, result, digest, value);
CREATE TABLE strikes (scope, input, item, count, error, PRIMARY KEY (scope, input));
CREATE TABLE latest (pipeline, stage, part, value, PRIMARY KEY (pipeline, stage, part));
CREATE TABLE unfinished (pipeline PRIMARY KEY, token);
CREATE TABLE hashes (id INTEGER PRIMARY KEY, value);
PRAGMA user_version = {FORMAT};
"""
_CORRUPT_ROWS = (
    "DELETE FROM results WHERE (scope, id) IN (SELECT scope, result FROM blobs WHERE NOT intact(value))",
    "DELETE FROM results WHERE typeof(output) != 'text' OR NOT iif(files IS NULL, 1, intact(files))"
    " OR NOT iif(typeof(value) = 'integer', value IN (SELECT id FROM blobs), intact(value))",
    "DELETE FROM latest WHERE NOT intact(value)",
    "DELETE FROM hashes WHERE NOT intact(value)",
)


class Reader:
    """Loads large values, in any process, and after the run is over."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._db: sqlite3.Connection | None = None
        self._lock = RLock()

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
            if self._db is not None:
                return self._db.execute(query, parameters).fetchall()
            with closing(sqlite3.connect(f"{self.path.as_uri()}?mode=rw", uri=True)) as db:
                return db.execute(query, parameters).fetchall()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.DatabaseError as error:
            self._unseal()
            full = getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
            advice = "If the disk is full, free some space and run again" if full else "Run again"
            raise CheckpointError(
                f"Could not use {self.path}: {error}. {advice}; saved work is kept."
            ) from error

    def _unseal(self) -> None:
        with suppress(OSError):
            self.path.with_suffix(".seal").unlink()
        self._sound = False

    def __reduce__(self) -> tuple[Any, ...]:
        return Reader, (self.path,)


class Checkpoints(Reader):
    """The writer's view. In a dry run it commits nothing, and an absent or unsound file reads as empty."""

    def __init__(self, workspace: Path, warn: Callable[[str], None], dry_run: bool = False) -> None:
        super().__init__(workspace / NAME)
        self._dry_run, self._sound = dry_run, True
        self._hashes: FileHashes | None = None
        self._last_ids: dict[int, int] = {}
        self._pending: list[tuple[object, ...]] = []
        with self._guarded():
            self._db = self._open_to_look() if dry_run else self._open_to_write(warn)

    def _open_to_look(self) -> sqlite3.Connection:
        with suppress(sqlite3.DatabaseError):
            db = _connect(f"{self.path.as_uri()}?mode=rw")
            if db.execute("PRAGMA user_version").fetchone()[0] == FORMAT:
                return db
        db = _connect(":memory:")
        db.executescript(_SCHEMA)
        return db

    def _open_to_write(self, warn: Callable[[str], None]) -> sqlite3.Connection:
        untouched = self.path.exists() and self._seal() == _read_text(self.path.with_suffix(".seal"))
        db = _connect(self.path.as_uri())
        try:
            _prepare(db)
            if not untouched and (count := _drop_corrupt_rows(db)):
                warn(f"{count} corrupt rows of {NAME} were set aside, and their results are computed again.")
        except sqlite3.DatabaseError as error:
            db.close()
            if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF not in _DAMAGE:
                raise
            self.path.replace(f"{self.path}.corrupt")
            for suffix in ("-wal", "-shm"):
                Path(f"{self.path}{suffix}").unlink(missing_ok=True)
            warn(f"{NAME} is corrupt ({error}). It was set aside, and its results are computed again.")
            _prepare(db := _connect(self.path.as_uri()))
        return db

    def _seal(self) -> str:
        log = Path(f"{self.path}-wal")
        return repr((stamp_of(self.path.stat()), log.stat().st_size if log.exists() else 0))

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
        """Keep something about a stage's latest run."""
        self.write("INSERT OR REPLACE INTO latest VALUES (?, ?, ?, ?)", pipeline, stage, part, pack(value))

    def recall(self, pipeline: str, stage: str, part: str, kind: type[T]) -> T | None:
        rows = self.rows(
            "SELECT value FROM latest WHERE pipeline = ? AND stage = ? AND part = ?", pipeline, stage, part
        )
        return unpack(rows[0][0], kind) if rows else None

    def hashes(self) -> FileHashes:
        """Return the known hashes of files. What it learns is saved with the next commit."""
        with self._lock:
            if self._hashes is None:
                chunks = self.rows("SELECT value FROM hashes ORDER BY id")
                self._hashes = FileHashes(
                    _merged(unpack(chunk, dict[str, tuple[Stamp, str]]) for (chunk,) in chunks)
                )
                if len(chunks) > MOST_HASH_CHUNKS:
                    self.write("DELETE FROM hashes")
                    self._hashes.learned = dict(self._hashes.known)
            return self._hashes

    def commit(self) -> None:
        if self._dry_run or self._db is None:
            return
        with self._guarded():
            if self._hashes and self._hashes.learned:
                learned, self._hashes.learned = self._hashes.learned, {}
                storable = {path: known for path, known in learned.copy().items() if path.isprintable()}
                self.write("INSERT INTO hashes VALUES (NULL, ?)", pack(storable))
            if self._pending:
                pending, self._pending = self._pending, []
                self._db.executemany("INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?)", pending)
            self._db.commit()

    def close(self) -> None:
        """Close the file, and note its stamp so that the next run can trust it."""
        with self._lock:
            db, self._db = self._db, None
        if db is not None:
            db.close()
        if self._sound and not self._dry_run:
            with suppress(OSError):
                self.path.with_suffix(".seal").write_text(self._seal())


_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def pack(value: object) -> bytes:
    return sealed(msgspec.msgpack.encode(value))


def unpack(data: bytes, kind: type[T]) -> T:
    return msgspec.msgpack.decode(opened(data), type=kind)


def _connect(uri: str) -> sqlite3.Connection:
    return sqlite3.connect(uri, uri=True, timeout=30, check_same_thread=False)


def _prepare(db: sqlite3.Connection) -> None:
    db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA trusted_schema = OFF")
    found = db.execute("PRAGMA user_version").fetchone()[0]
    if found == 0:
        db.executescript(f"BEGIN; {_SCHEMA} COMMIT;")
    elif found != FORMAT:
        raise sqlite3.DatabaseError(f"its format is {found}, and not {FORMAT}")


def _drop_corrupt_rows(db: sqlite3.Connection) -> int:
    if (verdict := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
        raise sqlite3.DatabaseError(" ".join(verdict.split()))
    db.create_function("intact", 1, is_intact)
    with db:
        count = sum(db.execute(statement).rowcount for statement in _CORRUPT_ROWS)
        drop_loose_blobs(db.execute)
    return count


def drop_loose_blobs(execute: Callable[[str], object]) -> None:
    """Delete the large values whose results are gone."""
    execute(
        "DELETE FROM blobs WHERE NOT EXISTS"
        " (SELECT 1 FROM results WHERE results.scope = blobs.scope AND results.id = blobs.result)"
    )


def _merged(chunks: Iterable[dict[str, T]]) -> dict[str, T]:
    merged: dict[str, T] = {}
    for chunk in chunks:
        merged.update(chunk)
    return merged


def _read_text(path: Path) -> str:
    return path.read_text(errors="replace") if path.exists() else ""
