"""The last stage of a build: a summary of the published graph."""

from __future__ import annotations

from pathlib import Path

from factloom.build.config import Config
from factloom.engine import Depth, Stage, stage
from factloom.knowledge import analysis
from factloom.knowledge.snapshot import Snapshot


def analyze_stage(config: Config) -> Stage:
    """Return the stage that writes `analysis/summary.md` in the workspace."""

    @stage(depends_on=["publish"], cache=False)
    def analyze(workspace: Path, depth: Depth) -> str:
        with Snapshot(workspace) as snapshot:
            return str(analysis.analyze(snapshot, depth.level))

    return analyze
