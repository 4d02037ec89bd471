"""The sources that gave no facts. After an update, only those that it touched are looked at again."""

from __future__ import annotations

from factloom.knowledge import caches
from factloom.knowledge.snapshot import Snapshot

_SILENT = """SELECT key FROM source WHERE {among} AND NOT EXISTS (
                 SELECT 1 FROM claim CROSS JOIN evidence ON evidence.claim = claim.id
                 CROSS JOIN fact USING (s, p, o) WHERE claim.source = source.id)"""


def silent_sources(snapshot: Snapshot) -> list[str]:
    """Return their keys, in order."""
    return sorted(key for (key,) in snapshot.db.execute(_SILENT.format(among="TRUE")))


def silent_sources_since(snapshot: Snapshot, version: int, silent_then: list[str]) -> list[str]:
    """Return the same, given those of an earlier version."""
    touched = f"({caches.Interval(version, snapshot.version).touched_sources()})"
    doubted = {key for (key,) in snapshot.db.execute(f"SELECT key FROM source_history WHERE id IN {touched}")}
    found = [key for (key,) in snapshot.db.execute(_SILENT.format(among=f"id IN {touched}"))]
    return sorted([key for key in silent_then if key not in doubted] + found)
