"""The run record: the events so far, summed up."""

from __future__ import annotations

from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct

from factloom.engine import events
from factloom.engine.depth import Depth
from factloom.engine.events import Event, RunStatus, StageStatus
from factloom.engine.notes import add_up

LIVE = ("pending", "running", "paused")


class Part(Struct):
    """A part of the record. Its fields can be read by name too, as in its JSON."""

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)


class StageRecord(Part):
    """How a stage went. A whole stage counts as one item."""

    status: StageStatus = "pending"
    items: int = 0
    computed: int = 0
    reused: int = 0
    failed: int = 0
    skipped: int = 0
    started: datetime | None = None
    seconds: float = 0
    work_seconds: float = 0
    memory: int | None = None
    reason: str | None = None

    @property
    def done(self) -> int:
        return min(self.items, self.computed + self.reused + self.failed + self.skipped)


class ErrorRecord(Part):
    stage: str
    item: str | None
    error: str
    time: datetime
    traceback: str | None = None
    stale: bool = False


class SkipRecord(Part):
    item: str
    reason: str
    stage: str


class RunRecord(Part):
    """A run, live or finished. `graph` holds its edges, and `fields` what its stages added to the record."""

    pipeline: str = ""
    status: RunStatus = "pending"
    success_rate: float = 0
    reason: str | None = None
    resumed: bool = False
    started: datetime | None = None
    seconds: float = 0
    depth: Depth | None = None
    stages: dict[str, StageRecord] = {}
    errors: list[ErrorRecord] = []
    skipped: list[SkipRecord] = []
    warnings: list[str] = []
    metrics: dict[str, float] = {}
    graph: list[tuple[str, str]] = []
    fields: dict[str, Any] = {}

    @property
    def success(self) -> bool:
        return self.status in ("completed", "no_data")

    @property
    def live(self) -> bool:
        return self.status in LIVE

    def as_of(self, time: datetime) -> RunRecord:
        """Move a live run's clocks on, which otherwise stand at its last event."""
        self.seconds = _between(self.started, time)
        for stage in self.stages.values():
            stage.seconds = _between(stage.started, time) if stage.status == "running" else stage.seconds
        return self

    def to_dict(self) -> dict[str, Any]:
        """Return the record as `--json` prints it."""
        record = msgspec.to_builtins(self, enc_hook=repr)
        added = record.pop("fields")
        return {"status": self.status, "success": self.success, **added, **record}

    @classmethod
    def from_dict(cls, record: dict[str, Any]) -> RunRecord:
        known = {*cls.__struct_fields__, "success"}
        return msgspec.convert(record | {"fields": {k: v for k, v in record.items() if k not in known}}, cls)

    def apply(self, event: Event) -> None:
        """Take an event into the record."""
        match event:
            case events.StageProgress() | events.StageStarted() | events.StageFinished():
                _apply_to_stage(self.stages[event.stage], event)
            case events.ItemFailed(stage, item, error, traceback, stale):
                self.errors.append(ErrorRecord(stage, item, error, event.time, traceback, stale))
            case events.ItemSkipped(stage, item, reason):
                self.skipped.append(SkipRecord(item, reason, stage))
            case events.Warned(stage, message):
                self.warnings.append(f"{stage}: {message}" if stage else message)
            case events.Noted(_, metrics, fields):
                add_up(self.metrics, metrics)
                self.fields |= fields
            case _:
                self._apply_to_run(event)
        self.seconds = _between(self.started, event.time)

    def _apply_to_run(self, event: Event) -> None:
        match event:
            case events.RunStarted():
                self.pipeline, self.status, self.started = event.pipeline, "running", event.time
                self.graph, self.resumed = event.edges, event.resumed
                self.stages = {name: StageRecord() for layer in event.layers for name in layer}
            case events.RunSteered():
                self.status = event.status
            case events.RunFinished():
                self.status, self.success_rate = event.status, event.success_rate
                self.depth, self.reason = event.depth, event.reason
                place = {name: number for number, name in enumerate(self.stages)}
                self.errors.sort(key=lambda error: (place.get(error.stage, -1), error.item or ""))
                self.skipped.sort(key=lambda skip: skip.item)


def _apply_to_stage(stage: StageRecord, event: Event) -> None:
    match event:
        case events.StageStarted():
            stage.status, stage.started = "running", event.time
        case events.StageProgress(_, items, computed, reused, failed, skipped):
            stage.items, stage.computed, stage.reused = items, computed, reused
            stage.failed, stage.skipped = failed, skipped
        case events.StageFinished(_, status, reason, work_seconds, memory):
            stage.status, stage.reason = status, reason
            stage.work_seconds, stage.memory = round(work_seconds, 4), memory
    stage.seconds = _between(stage.started, event.time)


def _between(start: datetime | None, end: datetime) -> float:
    return round((end - start).total_seconds(), 4) if start else 0
