"""Erase sources from every file of a workspace, and keep them out of later builds."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from factloom import engine
from factloom.build import memory
from factloom.build.memory import Memory, Named
from factloom.extract.language import replies
from factloom.knowledge import NotFoundError, erasure
from factloom.knowledge.draft import Draft
from factloom.knowledge.snapshot import Snapshot
from factloom.knowledge.sources import find
from factloom.sources import Source, canonical, erase_copies, key_of, keys_of, lineage

_DERIVED = ("sparql", "analysis")
"""Folders that are made from the graph, and are made again when they are next needed."""


def forget(sources: Named | Iterable[Named], workspace: str | os.PathLike[str] = ".factloom") -> list[str]:
    """Erase sources, with their history, and return the keys of the documents that the graph had of them."""
    home = Path(workspace)
    Snapshot(home).close()  # refuses a workspace that has no graph
    with engine.lock_workspace(home, "forget"), Draft(home) as draft:
        remembered = memory.recall(home)
        known = {key_of(source): source for source in (*remembered.named, *remembered.listed)}
        forgotten = set(remembered.forgotten)
        keys = {key for source in memory.as_list(sources) for key in _keys(draft, known, forgotten, source)}
        documents = sorted({found for key in keys for found in erasure.ever_under(draft, key)})
        # The graph goes last, so that after a kill the same command still finds what it has to erase.
        memory.remember(draft, _without(remembered, keys))
        every_name = keys | set(erasure.lives_of(draft, documents).values())
        for erase in (engine.erase, erase_copies, replies.erase):
            erase(home, sorted(every_name))
        _remove_derived(home)
        erasure.erase(draft, documents)
        _remove_derived(home)  # a reader may have made them again in the meantime
    return documents


def _remove_derived(workspace: Path) -> None:
    for name in _DERIVED:
        if (workspace / name).exists():
            shutil.rmtree(workspace / name)


def _keys(draft: Draft, known: dict[str, Source], forgotten: set[str], written: Named) -> set[str]:
    """Return the key of a source, with those of what a list, feed or pattern of that key stands for."""
    spellings = [key_of(canonical(written, draft.workspace, Path.cwd()))]
    if isinstance(written, str):
        spellings.append(written.rstrip("/"))
    for key in spellings:
        if key in known:
            return {key, *keys_of(known[key], draft.workspace)}
        if key in forgotten or erasure.ever_under(draft, key):
            return {key}
    if _is_expected(spellings[0], known, draft.workspace):
        return {spellings[0]}
    try:
        return {find(draft, spellings[-1])[1]}
    except NotFoundError as error:
        raise NotFoundError(f"Nothing was forgotten. {error}") from None


def _is_expected(key: str, known: dict[str, Source], workspace: Path) -> bool:
    """Say whether a build would look for a key that the graph lacks: a file that failed, or a dead link."""
    if "://" in key:
        return any(key in keys_of(source, workspace) for source in known.values())
    return any(outer in known for outer in lineage(key)) and (workspace.resolve().parent / key).exists()


def _without(remembered: Memory, keys: set[str]) -> Memory:
    named = (source for source in remembered.named if keys.isdisjoint(lineage(key_of(source))))
    return replace(remembered, named=tuple(named), forgotten=tuple(sorted({*remembered.forgotten, *keys})))
