"""The next version of the graph, which a build writes and no reader sees until it is published.

A draft outlives a kill: it is just the rows whose `since` or `until` is one past the last published version.
Each stage looks at those rows, brings its own table in line with them, and may do so any number of times.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from factloom.knowledge import database, terms
from factloom.knowledge.snapshot import Snapshot

_WRITING = """
PRAGMA synchronous = NORMAL;           -- a power cut may undo the last commits, and corrupts nothing
PRAGMA fullfsync = ON;                 -- on macOS a plain sync stops at the drive's cache
PRAGMA wal_autocheckpoint = 10000;     -- pages: most are written again by the next commit
PRAGMA journal_size_limit = 48000000;  -- or the log of a large build stays while any reader is open
PRAGMA cache_size = -48000;            -- KiB
PRAGMA temp.cache_size = -32000;
"""


class Draft(Snapshot):
    """A snapshot of the unpublished version that can write. The caller holds the workspace's lock."""

    def __init__(self, workspace: Path) -> None:
        if not (workspace / database.FILE_NAME).exists():
            database.create(workspace)
        super().__init__(workspace)

    def _pin(self, wanted: int | None) -> int:
        self.db.executescript(_WRITING)
        self.db.create_function("fact_number", 5, terms.fact_number, deterministic=True)
        database.show(self.db, database.histories(self.db), None)
        return database.latest_version(self.db) + 1

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Commit all that is written inside, or none of it."""
        self.db.execute("BEGIN IMMEDIATE")
        with self.db:
            yield

    def remember(self, key: str, value: object) -> bool:
        """Keep a value for later builds, and say whether it differs from the one kept before."""
        written = self.db.execute(
            """INSERT INTO state VALUES (?, ?)
               ON CONFLICT (key) DO UPDATE SET value = excluded.value WHERE value != excluded.value""",
            (key, msgspec.json.encode(value, order="deterministic")),
        )
        return written.rowcount > 0

    def replay(self, *given: str) -> Iterator[int]:
        """Be the draft of each version up to this one, with the `given` histories as they were then."""
        for self.version in range(1, self.version + 1):  # noqa: B020
            database.show(self.db, given, self.version)
            yield self.version
        database.show(self.db, given, None)

    def changes(self, columns: str, *tables: str) -> str:
        """Write a query for the rows of some histories that the draft began or ended. It may repeat them."""
        return " UNION ALL ".join(
            f"SELECT {columns} FROM {table}_history WHERE {edge} = {self.version}"
            for table in tables
            for edge in ("since", "until")
        )

    def has_changes(self) -> bool:
        """Say whether the draft differs from the last published version."""
        return bool(self.value(self.changes("1", *database.histories(self.db))))

    @contextmanager
    def scratch(self, table: str, definition: str) -> Iterator[None]:
        """Hold a temporary table. `definition` is what follows its name in CREATE TABLE."""
        self.db.execute(f"CREATE TEMP TABLE {table} {definition}")
        yield
        self.db.execute(f"DROP TABLE temp.{table}")

    def reconcile(self, table: str, columns: str, wanted: str, within: str = "TRUE") -> None:
        """Make the rows of a history that meet `within` be those that the query `wanted` gives.

        Rows that are there already keep their interval. `wanted` gives no row twice, and no NULL.
        """
        held = f"SELECT rowid AS id, {columns} FROM {table}_history WHERE until IS NULL AND {within}"
        with (
            self.scratch("held", f"AS {held}"),
            self.scratch("wanted", f"AS SELECT {columns} FROM held WHERE FALSE"),
        ):
            self.db.execute(f"INSERT INTO wanted {wanted}")
            self.db.execute(
                f"""UPDATE {table}_history SET until = {self.version} WHERE rowid IN
                    (SELECT id FROM held LEFT JOIN wanted USING ({columns}) WHERE wanted.rowid IS NULL)"""
            )
            self.db.execute(
                f"""INSERT INTO {table}_history ({columns}, since) SELECT wanted.*, {self.version}
                    FROM wanted LEFT JOIN held USING ({columns}) WHERE held.id IS NULL"""
            )
