"""The last stage of a build: a summary of the published graph."""

from __future__ import annotations

from pathlib import Path

from factloom.engine import Depth, stage
from factloom.knowledge import analysis
from factloom.knowledge.snapshot import Snapshot


@stage(depends_on=["publish"], cache=False)
def analyze(workspace: Path, depth: Depth) -> str:
    """Write `analysis/summary.md` in the workspace."""
    with Snapshot(workspace) as snapshot:
        return str(analysis.analyze(snapshot, depth.level))
