"""Opening checkpoints.db: its tables, and setting aside what is corrupt.

Every value carries a checksum, and all are checked whenever the file is not as the last run sealed it.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from factloom.engine.reuse.hashes import stamp_of
from factloom.engine.values import is_intact

FORMAT = 1
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
# In WAL mode, NORMAL can lose the last commits to a power cut, and cannot corrupt the file.
_SETTINGS = """
PRAGMA page_size = 16384;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA trusted_schema = OFF;
"""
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


def open_to_look(path: Path) -> sqlite3.Connection:
    """Open the file for a dry run. One that is absent or unsound reads as empty."""
    with suppress(sqlite3.DatabaseError):
        db = _connect(f"{path.as_uri()}?mode=rw")
        if db.execute("PRAGMA user_version").fetchone()[0] == FORMAT:
            return db
    db = _connect(":memory:")
    db.executescript(_SCHEMA)
    return db


def open_to_write(path: Path, warn: Callable[[str], None]) -> sqlite3.Connection:
    """Open the file or make it, having set aside whatever is corrupt."""
    untouched, db = _is_sealed(path), _connect(path.as_uri())
    try:
        _prepare(db)
        if not untouched and (count := _drop_corrupt_rows(db)):
            warn(f"{count} corrupt rows of {path.name} were set aside, and their results are computed again.")
    except sqlite3.DatabaseError as error:
        db.close()
        if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF not in _DAMAGE:
            raise
        path.replace(f"{path}.corrupt")
        for suffix in ("-wal", "-shm"):
            Path(f"{path}{suffix}").unlink(missing_ok=True)
        warn(f"{path.name} is corrupt ({error}). It was set aside, and its results are computed again.")
        _prepare(db := _connect(path.as_uri()))
    return db


def seal(path: Path) -> None:
    """Note the closed file's stamp, so that the next run can trust it."""
    with suppress(OSError):
        path.with_suffix(".seal").write_text(_stamp(path))


def unseal(path: Path) -> None:
    """Have the next run check every value."""
    with suppress(OSError):
        path.with_suffix(".seal").unlink()


def _is_sealed(path: Path) -> bool:
    with suppress(OSError):
        return _stamp(path) == path.with_suffix(".seal").read_text(errors="replace")
    return False


def _stamp(path: Path) -> str:
    log = Path(f"{path}-wal")
    return repr((stamp_of(path.stat()), log.stat().st_size if log.exists() else 0))


def _connect(uri: str) -> sqlite3.Connection:
    return sqlite3.connect(uri, uri=True, timeout=30, check_same_thread=False)


def _prepare(db: sqlite3.Connection) -> None:
    db.executescript(_SETTINGS)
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
