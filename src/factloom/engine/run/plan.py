"""What a run would do and why: the outcome of a dry run."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from msgspec import Struct

from factloom.engine.run.each import EachRun
from factloom.engine.run.stages import StageRun
from factloom.engine.run.whole import WholeRun
from factloom.engine.values import FILE
from factloom.engine.views.record import ErrorRecord, Part, RunRecord, SkipRecord
from factloom.engine.views.report import duration

MOST_REASONS = 5
ALWAYS = "it always runs"


class StagePlan(Part):
    """`compute` is the most items that would be computed, or None if earlier stages must run to tell."""

    items: int | None
    compute: int | None
    reused: int
    reasons: list[str]
    seconds: float | None
    """An estimate from earlier runs."""


class Plan(Struct):
    """What would run. `errors`, `skipped` and `metrics` come from the stages that preview."""

    stages: dict[str, StagePlan]
    errors: list[ErrorRecord]
    skipped: list[SkipRecord]
    warnings: list[str]
    metrics: dict[str, float]

    @property
    def seconds(self) -> float | None:
        """An estimate of the whole, or None if a stage that would run has never been timed."""
        times = [stage.seconds for stage in self.stages.values()]
        return None if None in times else sum(filter(None, times))

    def to_dict(self) -> dict[str, Any]:
        return {"status": "dry_run", "seconds": self.seconds, **msgspec.to_builtins(self)}

    def __str__(self) -> str:
        width = max(map(len, self.stages), default=0)
        lines = [f"{name:<{width}}  {_described(stage)}" for name, stage in self.stages.items()]
        total = (
            "There is no earlier run to estimate the time from."
            if self.seconds is None
            else f"About {duration(self.seconds)} in all, at each stage's last speed."
        )
        return "\n".join([*lines, total])

    __repr__ = __str__


def plan_of(stages: Mapping[str, StageRun], record: RunRecord, workers: int) -> Plan:
    plans = {name: _stage_plan(stage, workers) for name, stage in stages.items()}
    return Plan(plans, record.errors, record.skipped, record.warnings, record.metrics)


def _stage_plan(stage: StageRun, workers: int) -> StagePlan:
    if stage.unknown:
        return StagePlan(
            None, None, 0, [f"its items come from {', '.join(stage.before)}, which would run"], None
        )
    count = len(stage.pretended) + stage.counts.computed
    if not count:
        return StagePlan(
            stage.counts.items, 0, stage.counts.reused, [stage.reason] if stage.reason else [], 0
        )
    latest = stage.saved.latest
    at_once = min(count, workers if stage.place == "processes" else count, stage.backlog.width)
    seconds = latest.seconds * count / at_once if latest and latest.seconds is not None else None
    reasons = list(_reasons(stage)) or ["it has no saved result"]
    if len(reasons) > MOST_REASONS:
        reasons[MOST_REASONS:] = [f"{len(reasons) - MOST_REASONS} more changes"]
    return StagePlan(stage.counts.items, count, stage.counts.reused, reasons, seconds)


def _reasons(stage: StageRun) -> Iterator[str]:
    latest = stage.saved.latest
    if stage.forced:
        yield "it is forced"
    elif not stage.reusable:
        yield (stage.stage.cache and stage.code.problem) or ALWAYS
    elif isinstance(stage, WholeRun) and stage.reads_the_world:
        yield "it has no inputs, so it reads the outside world"
    elif latest is None:
        yield "it has not finished before"
    else:
        yield from _changes(stage, latest.parts)
        yield from (f"{key} changed" for key in sorted(stage.saved.changed_files))
        if isinstance(stage, EachRun) and latest.parts == stage.saved.parts:
            yield from _item_changes(stage)


def _changes(stage: StageRun, before: dict[str, str]) -> Iterator[str]:
    now = stage.saved.parts
    changed = [label for label in now if label in before and before[label] != now[label]]
    unsure = {
        f"the input {name}" for name, (one, _) in stage.wiring.produced.items() if stage.before[one].pretended
    }
    unsure |= {f"the stage {name}" for name in stage.wiring.after if stage.before[name].pretended}
    for label in changed or sorted(now.keys() ^ before.keys()):
        subject = label if label.startswith("the ") else f"`{label}`"
        yield f"{subject} {'may change' if label in unsure else 'changed'}"


def _item_changes(stage: EachRun) -> Iterator[str]:
    redone = {key for other in stage.before.values() for key in other.pretended}
    if upstream := redone.intersection(stage.pretended):
        yield f"{_counted(len(upstream), 'item')} may change upstream"
    source = stage.inputs[stage.mapped[0]].contents
    keys, before = [key for key in stage.pretended if key not in upstream], stage.saved.latest_outputs
    is_file = bool(keys and source and source.refs[keys[0]][0][0] == FILE)
    noun, edited = "file" if is_file else "item", sum(key in before for key in keys)
    if edited and not stage.saved.changed_files:
        yield f"{_counted(edited, noun)} {'edited' if is_file else 'changed'}"
    if len(keys) > edited:
        yield f"{_counted(len(keys) - edited, noun)} added, or failed before"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _described(stage: StagePlan) -> str:
    why = "; ".join(stage.reasons)
    if stage.compute == 0:
        return why or "up to date"
    amount = f" {stage.compute:,} of {stage.items:,} items" if stage.items and stage.items > 1 else ""
    if stage.seconds is None:
        return f"would run{amount}: {why}"
    if stage.reasons == [ALWAYS]:  # it may do only what changed, which its last time does not foretell
        return f"would run{amount}: {why}, and last took {duration(stage.seconds)}"
    return f"would run{amount}, about {duration(stage.seconds)}: {why}"
