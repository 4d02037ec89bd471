"""What a cache of the graph must know: which state it was made from, and how far the graph has moved."""

from __future__ import annotations

from xxhash import xxh3_64_hexdigest

from factloom.knowledge.snapshot import Snapshot


def stamp(snapshot: Snapshot, version: int) -> str:
    """Name a version so that the same number in a graph that was rebuilt or erased is not taken for it."""
    published = snapshot.db.execute("SELECT * FROM version WHERE id = ?", (version,)).fetchone()
    return xxh3_64_hexdigest(repr((snapshot.recall("identity"), published)).encode())


def churn(snapshot: Snapshot, version: int) -> int:
    """Count the facts that were added or removed between a version and the snapshot's."""
    count = "SELECT total(added + removed) FROM version WHERE id > ? AND id <= ?"
    return int(snapshot.value(count, *sorted((version, snapshot.version))))
