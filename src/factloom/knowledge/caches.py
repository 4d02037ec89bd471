"""What a cache of the graph must know: which state it was made from, and how far the graph has moved."""

from __future__ import annotations

from typing import NamedTuple

from xxhash import xxh3_64_hexdigest

from factloom.knowledge.snapshot import Snapshot


class Interval(NamedTuple):
    """Two versions, in either order."""

    one: int
    other: int

    def changed(self, columns: str, table: str) -> str:
        """Write a query for the rows of a history that began or ended between them."""
        select = f"SELECT {columns} FROM {table}_history WHERE"
        between = f"BETWEEN {min(self) + 1} AND {max(self)}"
        return f"{select} since {between} UNION {select} until {between}"

    def touched_sources(self) -> str:
        """Write a query for the sources that came, went, were aligned anew, or had a fact judged."""
        return f"""{self.changed("id", "source")} UNION SELECT source FROM claim WHERE id IN (
                       {self.changed("claim", "evidence")} UNION SELECT claim
                       FROM ({self.changed("s, p, o", "verdict")}) CROSS JOIN evidence USING (s, p, o))"""


def stamp(snapshot: Snapshot, version: int) -> str:
    """Name a version so that the same number in a graph that was rebuilt or erased is not taken for it."""
    published = snapshot.db.execute("SELECT * FROM version WHERE id = ?", (version,)).fetchone()
    return xxh3_64_hexdigest(repr((snapshot.recall("identity"), published)).encode())


def churn(snapshot: Snapshot, version: int) -> int:
    """Count the facts that were added or removed between a version and the snapshot's."""
    count = "SELECT total(added + removed) FROM version WHERE id > ? AND id <= ?"
    return int(snapshot.value(count, *sorted((version, snapshot.version))))
