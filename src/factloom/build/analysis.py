"""The last stage of a build: a summary of the published graph."""

from __future__ import annotations

from pathlib import Path

from factloom.engine import Depth, choose_depth, stage
from factloom.knowledge import analysis, versions
from factloom.knowledge.snapshot import Snapshot


@stage(depends_on=["publish"], cache=False)
def analyze(workspace: Path, depth: Depth) -> str:
    """Write `analysis/summary.md` in the workspace."""
    with Snapshot(workspace) as snapshot:
        return str(analysis.analyze(snapshot, depth.level))


@stage(name="analyze", depends_on=["publish"], cache=False)
def analyze_again(workspace: Path) -> str:
    """Do the same in a run that reads no documents, at the depth of those that the graph holds."""
    with Snapshot(workspace) as snapshot:
        return str(analysis.analyze(snapshot, choose_depth(versions.current(snapshot).sources).level))
