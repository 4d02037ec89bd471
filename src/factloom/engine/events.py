"""The one stream of events that a run emits. Progress, log, record and report are all views of it."""

from __future__ import annotations

import re
from datetime import UTC, datetime
from typing import Any, Literal

from msgspec import Struct, field

from factloom.engine.depth import Depth

RunStatus = Literal[
    "pending", "running", "paused", "completed", "no_data", "degraded", "failed", "interrupted", "stopped"
]
StageStatus = Literal["pending", "running", "completed", "degraded", "failed", "skipped", "interrupted"]


def now() -> datetime:
    return datetime.now(UTC)


class Event(
    Struct, kw_only=True, tag_field="event", tag=lambda name: re.sub("(?<=.)([A-Z])", r"_\1", name).lower()
):
    """Something that happened in a run."""

    time: datetime = field(default_factory=now)

    @property
    def event(self) -> str:
        """The event's kind, as the log writes it: "stage_started"."""
        return str(self.__struct_config__.tag)


class RunStarted(Event):
    """`layers` and `edges` give the graph of stages."""

    pipeline: str
    layers: list[list[str]]
    edges: list[tuple[str, str]]
    resumed: bool = False


class RunSteered(Event):
    """The run was paused or resumed."""

    status: RunStatus


class StageStarted(Event):
    stage: str


class StageProgress(Event):
    """A stage's counts so far. `items` grows while the stages before it are at work."""

    stage: str
    items: int = 0
    computed: int = 0
    reused: int = 0
    failed: int = 0
    skipped: int = 0


class StageFinished(Event):
    """`work_seconds` is the time of all its calls, and `memory` the most bytes that a process was seen at."""

    stage: str
    status: StageStatus
    reason: str | None = None
    work_seconds: float = 0
    memory: int | None = None


class ItemFailed(Event):
    """An item failed, or a whole stage if `item` is None. If `stale`, its last good result is used."""

    stage: str
    item: str | None
    error: str
    traceback: str | None = None
    stale: bool = False


class ItemRetried(Event):
    stage: str
    item: str | None
    error: str
    delay: float


class ItemSkipped(Event):
    stage: str
    item: str
    reason: str


class Warned(Event):
    stage: str | None
    message: str


class Noted(Event):
    """Metrics to add, and fields for the run's record."""

    stage: str | None
    metrics: dict[str, float]
    fields: dict[str, Any]


class RunFinished(Event):
    status: RunStatus
    success_rate: float
    depth: Depth
    reason: str | None = None
