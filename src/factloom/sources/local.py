"""Local files as items: documents stay where they are, and containers give copies of what they hold."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import msgspec

from factloom.engine import File, Items, found_files, is_dry_run
from factloom.sources.copies import Contents
from factloom.sources.errors import too_large
from factloom.sources.folders import Walk
from factloom.sources.harvest import Harvest
from factloom.sources.selection import Selection
from factloom.sources.specs import SourceSpec

_MOUNTS = "mounts.json"


def walk_of(specs: Iterable[SourceSpec], workspace: Path, selection: Selection) -> Walk:
    """Look at the files of some path sources."""
    walk = Walk(workspace, selection, _mounts(workspace))
    for spec in specs:
        walk.add(spec.path or "", spec.glob)
    return walk


def gather(specs: Sequence[SourceSpec], harvest: Harvest) -> Items[File]:
    """Return the local files that are documents. All else that the paths give goes into the harvest."""
    walk = walk_of(specs, harvest.workspace, harvest.rules.selection)
    _keep_mounts(walk, harvest.workspace)
    harvest.failed |= walk.failed
    harvest.skipped |= walk.skipped
    documents, others = _sort(walk, harvest)
    limit = harvest.rules.max_bytes
    listed = ((key, *walk.files[key]) for key in documents + others)
    found = found_files(entry for entry in listed if entry[2].st_size <= limit)
    harvest.failed |= found.failed
    harvest.skipped |= found.skipped
    for key in others:
        path, status = walk.files[key]
        # Only an archive can be this large, and hashing would make the refusal of anything else slow.
        stamp = found[key].digest if key in found else f"{status.st_size} {status.st_ctime_ns}"
        contents = harvest.take(key, partial(_unpacked, key, path, stamp, harvest))
        if contents and contents.in_place:
            documents.append(key)
    for key in documents:
        if walk.files[key][1].st_size > limit:
            harvest.fail(key, str(too_large(limit)), False)
    return found.select(filter(found.__contains__, documents))


def _sort(walk: Walk, harvest: Harvest) -> tuple[list[str], list[str]]:
    """Return the keys of the files that are documents by their names, and of those to look into."""
    rules, documents, others = harvest.rules, list[str](), list[str]()
    verdict = cache(lambda ending: (rules.skip_reason(f"a{ending}"), rules.has_reader(f"a{ending}")))
    for key in walk.files:
        dot = key.find(".", key.rfind("/") + 1)
        reason, has_reader = verdict(key[dot:] if dot >= 0 else "")
        if reason:
            harvest.skipped[key] = reason
        else:
            (documents if has_reader else others).append(key)
    return documents, others


def _unpacked(key: str, path: str, stamp: str, harvest: Harvest, before: Contents | None) -> Contents:
    if before and before.stamp == (stamp,):
        return before
    contents = harvest.unpacker.unpack(key, key.rpartition("/")[2], path, is_local=True)
    contents.stamp = (stamp,)
    return contents


def _mounts(workspace: Path) -> set[str]:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode((workspace / _MOUNTS).read_bytes(), type=set[str])
    return set()


def _keep_mounts(walk: Walk, workspace: Path) -> None:
    mounts = set(filter(str.isprintable, walk.mounts))
    if mounts != _mounts(workspace) and not is_dry_run():
        (workspace / _MOUNTS).write_bytes(msgspec.json.encode(sorted(mounts)))
