"""From sources of every kind to one collection of things to read."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import closing
from importlib import import_module
from pathlib import Path

from factloom.engine import Failure, File, Items, is_dry_run
from factloom.sources import local
from factloom.sources.copies import Copies, PretendCopies
from factloom.sources.harvest import Harvest
from factloom.sources.rules import Rules
from factloom.sources.selection import Selection, lineage
from factloom.sources.specs import Kind, Source, SourceSpec, key_of, kind_of, missing_library, spec_of

_MODULES: dict[Kind, str] = {"web": "web", "list": "web", "database": "databases", "store": "stores"}


def gather(
    sources: Iterable[Source], invalid: Mapping[str, str], workspace: Path, rules: Rules
) -> Items[File]:
    """Return each document that canonical sources give, and the reason for each key that gives none."""
    specs = list(map(spec_of, sources))
    copies = PretendCopies(workspace) if is_dry_run() else Copies(workspace)
    with closing(Harvest(workspace, rules, copies)) as harvest:
        in_place = local.gather([spec for spec in specs if kind_of(spec) == "path"], harvest)
        _gather_remote(specs, harvest)
        harvest.add_last_good()
        copies.keep_only(harvest.visited.__contains__)
    failed = harvest.failed | {key: Failure(reason) for key, reason in invalid.items()}
    failed, skipped = dict(sorted(failed.items())), dict(sorted(harvest.skipped.items()))
    copied: dict[str, File] = {key: copies.item(key, copy) for key, copy in harvest.found.items()}
    return in_place | Items[File](copied, failed=failed, skipped=skipped)


def _gather_remote(specs: list[SourceSpec], harvest: Harvest) -> None:
    groups: dict[str, list[SourceSpec]] = {}
    for spec in specs:
        kind = kind_of(spec)
        if lack := missing_library(kind):
            harvest.fail(key_of(spec), lack, True)
        elif kind in _MODULES and not harvest.rules.selection.refuses(key_of(spec)):
            groups.setdefault(_MODULES[kind], []).append(spec)
    for module, group in groups.items():  # each has a heavy library
        import_module(f"factloom.sources.{module}").gather(group, harvest)


def was_reached(source: Source, workspace: Path) -> bool:
    """Return whether a source has ever answered. A path has, since it was looked at when it was named."""
    if kind_of(spec_of(source)) == "path":
        return True
    with closing(Copies(workspace)) as copies:
        return copies.look_up(key_of(source)) is not None


def keys_of(source: Source, workspace: Path) -> list[str]:
    """Return the keys that a canonical source leads to, other than those that lie under its own."""
    spec, own = spec_of(source), key_of(source)
    if kind_of(spec) == "path":
        found = set(local.walk_of([spec], workspace, Selection()).files)
    else:
        found = _linked(own, workspace)
    return sorted(key for key in found if own not in lineage(key))


def _linked(key: str, workspace: Path) -> set[str]:
    found, pending = {key}, [key]
    with closing(Copies(workspace)) as copies:
        while pending:
            contents = copies.known.get(pending.pop())
            pending += (new := set(contents.links if contents else ()) - found)
            found |= new
    return found
