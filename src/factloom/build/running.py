"""Build a workspace's graph, or bring it up to date."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from factloom.build import memory
from factloom.build.memory import Named
from factloom.build.planning import prepare
from factloom.build.presets import assemble
from factloom.engine import ExecutionResult, Pipeline, PipelineDefinitionError, RunOptions, lock_workspace
from factloom.knowledge import corrections
from factloom.knowledge.draft import Draft


def build_knowledge_base(
    sources: Named | Iterable[Named] = (),
    workspace: str | os.PathLike[str] = ".factloom",
    config: str | os.PathLike[str] | None = None,
    pipeline: Pipeline | None = None,
    **options: Any,
) -> ExecutionResult:
    """Add `sources` to a workspace's graph, and refresh those that it remembers.

    `options` are the keys of `factloom.yaml`, and the options of `Pipeline.execute`. A `pipeline` takes the
    place of the preset's.
    """
    home, named = Path(workspace), memory.as_list(sources)
    run_options = {key: options.pop(key) for key in options.keys() & RunOptions.__annotations__}
    if pipeline and options:
        raise PipelineDefinitionError(
            f"`{min(options)}` cannot change a pipeline that is already made. Give it to preset() instead."
        )
    before = memory.recall(home)
    wanted, settled = prepare(named, home, config, options)  # a wrong definition leaves no workspace behind
    chosen = pipeline or assemble(settled)
    chosen.build_graph()
    if "consult" in chosen.stages:
        from factloom.build.language import check_endpoint

        check_endpoint()
    corrections.load(home)
    with lock_workspace(home, "build"):
        if memory.recall(home) != before:  # another build ended in the meantime
            return build_knowledge_base(named, home, config, pipeline, **options, **run_options)
        wanted = replace(wanted, memory=replace(wanted.memory, own_pipeline=pipeline is not None))
        with Draft(home) as draft:
            memory.remember(draft, wanted.memory)
            # While this connection is open, a stage that closes its own need not flush the file to disk.
            return chosen.execute({"sources": wanted}, workspace=home, **run_options)
