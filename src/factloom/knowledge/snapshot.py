"""One version of the graph, to read with SQL."""

from __future__ import annotations

import sqlite3
from pathlib import Path
from typing import Any, Self

import msgspec

from factloom.knowledge import database
from factloom.knowledge.errors import NotFoundError


class Snapshot:
    """A connection whose views (`fact`, `entity`, `source` ...) show one version.

    A build only adds rows and ends intervals after that version, so a snapshot needs no lock.
    """

    def __init__(self, workspace: Path, version: int | None = None) -> None:
        self.workspace = workspace.absolute()
        self.db: sqlite3.Connection = database.connect(workspace)
        try:
            self.version = self._pin(version)
        except BaseException:
            self.db.close()
            raise

    def _pin(self, wanted: int | None) -> int:
        latest = database.latest_version(self.db)
        version = latest if wanted is None else wanted
        if not 0 <= version <= latest:
            raise NotFoundError(f"There is no version {version}: the latest is {latest}.")
        database.show(self.db, database.histories(self.db), version)
        return version

    def value(self, query: str, *parameters: object) -> Any:
        """Return the first column of a query's first row, or None."""
        row = self.db.execute(query, parameters).fetchone()
        return row[0] if row else None

    def recall(self, key: str) -> Any:
        """Return what a stage last remembered under a key, or None."""
        stored = self.value("SELECT value FROM state WHERE key = ?", key)
        return None if stored is None else msgspec.json.decode(stored)

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
