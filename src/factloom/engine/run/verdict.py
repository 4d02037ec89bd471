"""Summing up a run that has ended."""

from __future__ import annotations

from collections.abc import Mapping

from factloom.engine.depth import THRESHOLDS, choose_depth
from factloom.engine.events import RunFinished, RunStatus
from factloom.engine.result import ExecutionResult, Outputs
from factloom.engine.run.context import RunContext
from factloom.engine.run.stages import StageRun
from factloom.engine.views.record import RunRecord


def verdict(
    run: RunContext, stages: Mapping[str, StageRun], record: RunRecord, halted: RunStatus | None
) -> RunFinished:
    """Return a run's last event."""
    failed = any(stage.status == "failed" for stage in stages.values())
    status = halted or (
        "failed" if failed else "degraded" if record.errors else "no_data" if run.has_no_data else "completed"
    )
    largest = max([0, *(stage.largest for stage in stages.values())])
    depth = choose_depth(largest, run.options.get("depth_thresholds") or THRESHOLDS)
    rate = 1.0 if status in ("completed", "no_data") else _success_rate(run, stages, record)
    return RunFinished(status, rate, depth, run.stop_reason)


def result_of(run: RunContext, stages: Mapping[str, StageRun], record: RunRecord) -> ExecutionResult:
    done = [stage for stage in stages.values() if stage.status in ("completed", "degraded")]
    outputs = {
        name: output
        for stage in done
        for name, output in stage.outputs.items()
        if run.graph.producers.get(name, (stage.name,))[0] == stage.name
    }
    aliases = {alias: stage.name for stage in done if (alias := getattr(stage.stage, "alias", None))}
    last = [stage for name, stage in stages.items() if not run.graph.dependants[name]]
    final = [name for stage in last for name in stage.stage.outputs() or stage.outputs]
    return ExecutionResult(record, Outputs(outputs, aliases), final, run.workspace)


def _success_rate(run: RunContext, stages: Mapping[str, StageRun], record: RunRecord) -> float:
    """The share of the largest collection that did not fail, times the share of stages that finished."""
    outputs = [
        *run.inputs.values(),
        *(output for stage in stages.values() for output in stage.outputs.values()),
    ]
    sizes = [len(one.contents.refs) + len(one.contents.failed) for one in outputs if one.contents]
    failed = len({error.item for error in record.errors if error.item is not None})
    stale = sum(error.item is None and error.stale for error in record.errors)
    finished = sum(stage.status in ("completed", "degraded") for stage in stages.values()) - stale
    return round(max(0, 1 - failed / max([1, *sizes])) * finished / max(1, len(stages)), 6)
