"""Open `knowledge.db`: create it, check its format, and show a connection one version of it."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from factloom.knowledge.errors import KnowledgeError, NotFoundError

FILE_NAME = "knowledge.db"
FORMAT = 1
BUSY_SECONDS = 30
LEAST_SQLITE = (3, 34)  # the oldest on which the tests were run


def connect(workspace: Path) -> sqlite3.Connection:
    """Open a workspace's graph, in autocommit mode."""
    _check_sqlite()
    path = workspace / FILE_NAME
    if not path.is_file():
        raise NotFoundError(
            f"There is no graph in {workspace}. Make one with `factloom build SOURCE`, "
            "or name another workspace with -w."
        )
    try:
        db = sqlite3.connect(
            _address(path), timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True
        )
        (found,) = db.execute("PRAGMA user_version").fetchone()
    except sqlite3.DatabaseError as error:
        raise KnowledgeError(
            f"{path} cannot be opened: {error}. Restore it, or move it and build."
        ) from error
    if found != FORMAT:
        db.close()
        cure = "Upgrade factloom to open it." if found > FORMAT else "Move it away and build again."
        raise KnowledgeError(f"{path} is in format {found}, and this factloom reads format {FORMAT}. {cure}")
    db.execute("PRAGMA trusted_schema = OFF")
    return db


def _address(path: Path) -> str:
    """SQLite makes a log beside the file even to read. Where it cannot, it must be told to do without."""
    frozen = not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
    return f"{path.absolute().as_uri()}?immutable=1" if frozen else str(path.absolute())


def _check_sqlite() -> None:
    if sqlite3.sqlite_version_info < LEAST_SQLITE:
        raise KnowledgeError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and a graph needs "
            f"{'.'.join(map(str, LEAST_SQLITE))} or later. Use a Python from python.org, uv or conda-forge."
        )


def create(workspace: Path) -> None:
    """Make an empty graph. It appears whole or not at all."""
    _check_sqlite()
    unfinished = workspace / f"{FILE_NAME}.new"
    # SQLite would play the log of a graph that was moved away into the new one.
    for leftover in (unfinished, workspace / f"{FILE_NAME}-wal", workspace / f"{FILE_NAME}-shm"):
        leftover.unlink(missing_ok=True)
    unfinished.touch(0o600)
    scripts = [
        script.read_text("utf-8") for script in sorted(Path(__file__).with_name("schema").glob("*.sql"))
    ]
    with closing(sqlite3.connect(unfinished, isolation_level=None)) as db:
        db.executescript("PRAGMA journal_mode = MEMORY; BEGIN;" + "\n".join(scripts))
        for table in histories(db):
            db.execute(f"CREATE INDEX {table}_since ON {table}_history (since)")
            db.execute(f"CREATE INDEX {table}_until ON {table}_history (until) WHERE until IS NOT NULL")
        renew_identity(db)
        db.executescript(f"PRAGMA user_version = {FORMAT}; PRAGMA journal_mode = WAL")
    unfinished.replace(workspace / FILE_NAME)


def renew_identity(db: sqlite3.Connection) -> None:
    """Mark the graph as a new one, so that nothing which was derived from an earlier one is trusted."""
    db.execute("INSERT OR REPLACE INTO state VALUES ('identity', json_quote(hex(randomblob(16))))")


def histories(db: sqlite3.Connection) -> list[str]:
    """Name the tables whose rows hold for an interval of versions, without their suffix."""
    tables = db.execute("SELECT name FROM sqlite_schema WHERE type = 'table' AND name GLOB '*_history'")
    return [name.removesuffix("_history") for (name,) in tables if name.isidentifier()]


def show(db: sqlite3.Connection, tables: Iterable[str], version: int | None) -> None:
    """Give the connection a view of each history at a version or, with None, of the rows that still hold."""
    # The plus signs keep the planner off the indexes of intervals, which select almost every row.
    holds = "until IS NULL"
    if version is not None:
        holds = f"+since <= {version:d} AND (+until IS NULL OR +until > {version:d})"
    for table in tables:
        db.execute(f"DROP VIEW IF EXISTS temp.{table}")
        db.execute(f"CREATE TEMP VIEW {table} AS SELECT * FROM {table}_history WHERE {holds}")


def latest_version(db: sqlite3.Connection) -> int:
    """Return the number of the last published version, or 0."""
    (number,) = db.execute("SELECT coalesce(max(id), 0) FROM version").fetchone()
    return int(number)
