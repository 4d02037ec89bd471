"""Record a user's decision, and publish the graph that follows from it without reading any source."""

from __future__ import annotations

import os
from pathlib import Path

from factloom.build import memory
from factloom.build.planning import config_file, settle
from factloom.build.presets import regraph
from factloom.engine import lock_workspace
from factloom.knowledge import KnowledgeError, corrections, deciding, versions
from factloom.knowledge.corrections import Reference
from factloom.knowledge.draft import Draft
from factloom.knowledge.snapshot import Snapshot
from factloom.records import Version


def correct(
    kind: deciding.Kind,
    *about: str | Reference,
    workspace: str | os.PathLike[str] = ".factloom",
    undo: bool = False,
) -> Version | None:
    """Decide that names are the `same` or `different`, or `reject` or `prefer` the facts with these ids.

    Returns the version that has the decision, or None where it takes the next build to apply it.
    """
    home = Path(workspace)
    with Snapshot(home) as snapshot, lock_workspace(home, "correct"):
        before = corrections.load(home)
        after = (deciding.undo if undo else deciding.decide)(snapshot, before, kind, about)
        corrections.save(home, after)
        return _apply(home) if after.set_apart() == before.set_apart() else None


def _apply(workspace: Path) -> Version | None:
    remembered = memory.recall(workspace)
    with Draft(workspace) as draft:
        if remembered.own_pipeline or draft.has_changes():  # half of a killed build must not be published
            return None
    # The current folder's file may be another project's, so only a build takes up a new one.
    file = config_file(workspace, remembered) if remembered.config else None
    result = regraph(settle(workspace, remembered, file, {})[0]).execute({}, workspace=workspace)
    if not result.success:
        cause = result.errors[0].error if result.errors else result.status
        raise KnowledgeError(f"The decision is saved, but it could not be applied: {cause}")
    with Snapshot(workspace) as snapshot:
        return versions.current(snapshot)
