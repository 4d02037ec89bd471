"""Taking results out of a workspace: those that are no longer used, and those of given items."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from factloom.engine.files import StrPath
from factloom.engine.items import nearest
from factloom.engine.reuse.checkpoints import NAME, OF_STAGE, Checkpoints
from factloom.engine.reuse.database import drop_loose_blobs
from factloom.engine.workspace import LOG, REPORT, STATS, lock_workspace

_STAGES = "SELECT DISTINCT pipeline, stage FROM scopes"
_RESULTS = f"SELECT scope, id, item, output FROM results WHERE {OF_STAGE}"


class Pruned(NamedTuple):
    """How many results were dropped, and how many bytes that freed."""

    results: int
    freed: int


def prune(workspace: StrPath) -> Pruned:
    """Drop the results that each pipeline's last run did not use. An interrupted pipeline keeps all."""
    path = Path(workspace) / NAME
    if not path.exists():
        return Pruned(0, 0)
    before = path.stat().st_size
    with _cleaning(workspace, "prune") as store:
        finished = f"{_STAGES} WHERE pipeline NOT IN (SELECT pipeline FROM unfinished)"
        dropped = sum(_drop(store, _unused(store, *stage)) for stage in store.rows(finished))
        hashes = store.hashes()
        hashes.known = {file: known for file, known in hashes.known.items() if Path(file).exists()}
        hashes.learned = dict(hashes.known)
        store.write("DELETE FROM hashes")
    return Pruned(dropped, max(0, before - path.stat().st_size))


def erase(workspace: StrPath, keys: Iterable[str]) -> None:
    """Erase all that was saved of some items and of those under them, old results included.

    The results of whole stages, the log and the report go too, since any of them may quote an item.
    """
    named = dict.fromkeys((key.rstrip("/") or "/" for key in keys), True)

    def is_named(key: str) -> bool:
        return not key or bool(nearest(named, key))

    with _cleaning(workspace, "erase") as store:
        for pipeline, stage in store.rows(_STAGES):
            _erase_from(store, pipeline, stage, is_named)
        for scope, input_, item in store.rows("SELECT scope, input, item FROM strikes"):
            if is_named(item):
                store.write("DELETE FROM strikes WHERE scope = ? AND input = ?", scope, input_)
        store.write("DELETE FROM hashes")
        for name in (LOG, f"{LOG}.1", REPORT, STATS):
            (Path(workspace) / name).unlink(missing_ok=True)


@contextmanager
def _cleaning(workspace: StrPath, what: str) -> Iterator[Checkpoints]:
    with lock_workspace(workspace, what) as folder, closing(Checkpoints(folder, lambda _: None)) as store:
        yield store
        drop_loose_blobs(store.write)
        store.commit()
        store.write("VACUUM")
        store.rows("PRAGMA wal_checkpoint(TRUNCATE)")
        (folder / f"{NAME}.corrupt").unlink(missing_ok=True)


def _unused(store: Checkpoints, pipeline: str, stage: str) -> list[tuple[int, int]]:
    used = set((store.recall(pipeline, stage, "outputs", dict[str, str]) or {}).values())
    current = store.recall(pipeline, stage, "scope", int)
    rows = store.rows(_RESULTS, pipeline, stage)
    # A last good result may have been made by older code, and is kept if it is the only one of its kind.
    covered = {output for scope, _, _, output in rows if scope == current}
    return [
        (scope, id_)
        for scope, id_, _, output in rows
        if output not in used or (scope != current and output in covered)
    ]


def _erase_from(store: Checkpoints, pipeline: str, stage: str, is_named: Callable[[str], bool]) -> None:
    latest = store.recall(pipeline, stage, "outputs", dict[str, str]) or {}
    rows = store.rows(_RESULTS, pipeline, stage)
    outputs = {output for key, output in latest.items() if is_named(key)}
    _drop(store, [(scope, id_) for scope, id_, item, output in rows if is_named(item) or output in outputs])
    store.remember(pipeline, stage, "outputs", {key: one for key, one in latest.items() if not is_named(key)})


def _drop(store: Checkpoints, results: list[tuple[int, int]]) -> int:
    for result in results:
        store.write("DELETE FROM results WHERE scope = ? AND id = ?", *result)
    return len(results)
