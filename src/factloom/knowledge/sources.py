"""Find the sources of a snapshot by what a user calls them."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from factloom.knowledge import passages
from factloom.knowledge.errors import NotFoundError
from factloom.knowledge.snapshot import Snapshot
from factloom.knowledge.words import typed


def keys(snapshot: Snapshot) -> list[str]:
    """Return the key of every source."""
    return [key for (key,) in snapshot.db.execute("SELECT key FROM source ORDER BY key")]


def find(snapshot: Snapshot, wanted: str) -> tuple[int, str]:
    """Return the number and key of a source, given its key, a path to it, or an ending that it alone has."""
    wanted = typed(wanted)
    path = Path(wanted).resolve()
    spellings = [wanted, path.as_posix()]
    with suppress(ValueError):
        spellings.append(path.relative_to(snapshot.workspace.resolve().parent).as_posix())
    for key in spellings:
        if number := snapshot.value("SELECT id FROM source WHERE key = ?", key):
            return number, key
    endings: list[tuple[int, str]] = snapshot.db.execute(
        "SELECT id, key FROM source WHERE substr(key, -length(?1)) = ?1 ORDER BY key LIMIT 10",
        (f"/{wanted}",),
    ).fetchall()
    if len(endings) == 1:
        return endings[0]
    choices = "".join(f"\n  {key}" for _, key in endings)
    cure = f"Give one of:{choices}" if endings else "`factloom sources` lists those that it has."
    raise NotFoundError(f"The graph has no source {wanted!r}. {cure}")


def text(snapshot: Snapshot, wanted: str) -> str:
    """Return a source's whole text."""
    return passages.text(snapshot.db, find(snapshot, wanted)[0])
