"""Local files as items: documents stay where they are, and containers give copies of what they hold."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import msgspec

from factloom.engine import File, Items, found_files, is_dry_run
from factloom.sources.contents import Contents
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
    has_reader, limit = cache(harvest.rules.has_reader), harvest.rules.max_bytes
    return found_files(
        (key, path, status)
        for key, (path, status) in walk.files.items()
        # The first test settles nearly every file, and is made once for each extension.
        if (has_reader(key[key.rfind(".") :]) and status.st_size <= limit)
        or _is_document(key, path, status, harvest)
    )


def _is_document(key: str, path: str, status: os.stat_result, harvest: Harvest) -> bool:
    """Return whether a file is to be read where it is. If it is not, the harvest is told what it gives."""
    rules = harvest.rules
    if reason := rules.skip_reason(key):
        harvest.skipped[key] = reason
        return False
    if not rules.has_reader(key):
        contents = harvest.take(key, partial(_unpacked, key, path, status, harvest))
        if not (contents and contents.in_place):
            return False
    if status.st_size > rules.max_bytes:
        harvest.fail(key, str(too_large(rules.max_bytes)), False)
    return status.st_size <= rules.max_bytes


def _unpacked(
    key: str, path: str, status: os.stat_result, harvest: Harvest, before: Contents | None
) -> Contents:
    # Only an archive can be past the limit, and hashing would make the refusal of anything else slow.
    hashed = found_files([(key, path, status)] if status.st_size <= harvest.rules.max_bytes else [])
    stamp = hashed[key].digest if hashed else f"{status.st_size} {status.st_ctime_ns}"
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
