"""The replies that have been paid for, by request, and the sources that each was used for.

Each reply is committed as it arrives, so a kill loses only the calls in flight.
"""

from __future__ import annotations

import os
import sqlite3
import threading
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from factloom.extract.language.chat import Reply

FILE_NAME = "replies.db"

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS reply (
    request TEXT PRIMARY KEY, text TEXT NOT NULL, cut_off INTEGER NOT NULL,
    input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL
);
CREATE TABLE IF NOT EXISTS use (source TEXT, request TEXT, PRIMARY KEY (source, request)) WITHOUT ROWID;
"""
_UNDER = "source = ?1 OR (source >= ?1 || '/' AND source < ?1 || '0')"  # "0" follows "/"


class Replies:
    """A workspace's replies. Threads may share them. A damaged file is replaced: see `was_damaged`."""

    def __init__(self, workspace: Path) -> None:
        self._lock = threading.Lock()
        self._db, self.was_damaged = _open(workspace / FILE_NAME)

    def get(self, request: str) -> Reply | None:
        """Return the reply to a request, if it was kept."""
        query = "SELECT text, cut_off, input_tokens, output_tokens FROM reply WHERE request = ?"
        with self._lock:
            row = self._db.execute(query, (request,)).fetchone()
        return Reply(row[0], bool(row[1]), row[2], row[3]) if row else None

    def put(self, request: str, reply: Reply, source: str) -> None:
        """Keep the reply to a request that holds text of `source`."""
        self.use(request, source)
        row = request, reply.text, reply.cut_off, reply.input_tokens, reply.output_tokens
        self._write("INSERT OR REPLACE INTO reply VALUES (?, ?, ?, ?, ?)", row)

    def use(self, request: str, source: str) -> None:
        """Note that a request holds text of a source, so that `erase` finds its reply."""
        self._write("INSERT OR IGNORE INTO use VALUES (?, ?)", (source, request))

    def discard(self, request: str) -> None:
        """Drop a reply, so that the request is made again."""
        self._write("DELETE FROM reply WHERE request = ?", (request,))

    def close(self) -> None:
        """Let go of the file."""
        with self._lock:
            self._db.close()

    def _write(self, statement: str, row: tuple[object, ...]) -> None:
        with self._lock, self._db:
            self._db.execute(statement, row)


def erase(workspace: Path, keys: Iterable[str]) -> int:
    """Remove every reply that was ever used for these sources, or any inside them, and count them."""
    if not (workspace / FILE_NAME).exists():
        return 0
    rows = [(key.rstrip("/"),) for key in keys]
    with closing(_open(workspace / FILE_NAME)[0]) as db:
        with db:
            used = f"DELETE FROM reply WHERE request IN (SELECT request FROM use WHERE {_UNDER})"
            erased = db.executemany(used, rows).rowcount
            db.executemany(f"DELETE FROM use WHERE {_UNDER}", rows)
        db.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
    return max(erased, 0)


def _open(path: Path) -> tuple[sqlite3.Connection, bool]:
    db = _connect(path)
    try:
        if db.executescript(_SCHEMA).execute("PRAGMA quick_check(1)").fetchone() == ("ok",):
            return db, False
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            db.close()
            raise
    db.close()
    # It is deleted, not set aside: nothing could erase a forgotten source's words from a damaged copy.
    for suffix in ("", "-wal", "-shm"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
    db = _connect(path)
    db.executescript(_SCHEMA)
    return db, True


def _connect(path: Path) -> sqlite3.Connection:
    if not path.exists():
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    return sqlite3.connect(path, timeout=30, check_same_thread=False)
