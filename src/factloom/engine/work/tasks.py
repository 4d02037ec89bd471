"""The seam between the scheduler and wherever work runs: a task goes in, and a reply comes back."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from msgspec import Struct

from factloom.engine.items import Contents
from factloom.engine.retry import RetryPolicy
from factloom.engine.stage import Resource, Stage
from factloom.engine.values import Ref

Item = tuple[str, tuple[Ref, ...]]
"""A key, and a value for each input that the stage maps over. A whole stage has one item, with neither."""


PARCEL_BYTES = 2 << 20
"""A batch, or its reply, is cut short at this weight, so that quick items with large values stay streamed."""


class Output(Struct):
    """One named value, or a collection. `size` is the length of either, if it has one."""

    ref: Ref | None = None
    contents: Contents | None = None
    size: int | None = None


class Job(Struct, kw_only=True):
    """All that a stage's calls have in common. A worker is sent it once."""

    stage: Stage
    mapped: list[str]
    whole: dict[str, Output]
    resources: dict[str, Resource]
    special: dict[str, Any]
    workspace: Path
    policy: RetryPolicy
    structs: tuple[type, ...]
    """The classes that the stage's annotation promises, which are saved without pickle."""
    timeout: float | None
    memory_limit: int | None
    seconds: float
    """How long a worker stays on one batch before it reports."""
    reusable: bool
    dry_run: bool = False
    bindings: dict[tuple[str, str], object] = {}


class Fault(Struct, kw_only=True):
    """An exception, as far as the scheduler cares."""

    message: str
    traceback: str | None = None
    passing: bool = False
    retry: bool = False
    wait: float | None = None
    """Set if a rate limit was hit: the least seconds for which the whole stage pauses."""
    fatal: bool = False
    stop: bool = False
    for_want_of_data: bool = False


class Outcome(Struct):
    """What came of one call, where that is more than a bare value."""

    ref: Ref | None = None
    outputs: dict[str, Output] | None = None
    skip: str | None = None
    fault: Fault | None = None
    files: dict[str, str] = {}
    volatile: bool = False
    metrics: dict[str, float] = {}
    fields: dict[str, Any] = {}
    warnings: list[str] = []


class Loss(Struct):
    """A worker was killed or died during the item at `index`, which is -1 if it had begun none."""

    index: int
    message: str
    certain: bool = False
    """Whether the item is surely to blame, with no need of a second try."""
    alone: bool = False


class Reply(Struct):
    """Outcomes for the first items of a task. The rest were not tried."""

    outcomes: list[Ref | Outcome] = []
    seconds: float = 0
    loss: Loss | None = None
    fault: Fault | None = None
    """Set if the stage could not even be set up."""


class Task(Struct, eq=False):
    """A batch of items. A `suspect` one gets a fresh worker, and one that is `alone` has the machine."""

    job: Job
    items: list[Item]
    suspect: bool = False
    alone: bool = False


Post = Callable[[Task, Reply], None]


class Executor(Protocol):
    """Runs tasks, and posts one reply for each, from any thread."""

    size: int

    def has_room(self, alone: bool = False) -> bool: ...

    def submit(self, task: Task) -> None: ...

    def watch(self) -> dict[str, int]:
        """Enforce the limits of the tasks in flight, and return the memory in use, by stage."""

    def cancel(self, stage: str | None = None) -> None:
        """Cut short the tasks of one stage, or all."""

    def close(self) -> None: ...


def timed_out(index: int, timeout: float) -> Loss:
    return Loss(index, f"It timed out: it ran past its limit of {timeout:g} s.", certain=True)


def over_memory(index: int, limit: int) -> Loss:
    return Loss(index, f"It passed its memory limit of {limit >> 20:,} MiB.")


def weight_of(ref: Ref) -> int:
    """Return the bytes that travel with a reference."""
    return len(ref[1]) if type(ref[1]) is bytes else getattr(ref[1], "weight", 0)


def parcel_of(task: Task, load: Callable[[Ref], Ref]) -> list[Item]:
    """Load a task's first items, up to the weight of a parcel. A call that takes lists needs them all."""
    items, weight = [], 0
    for key, refs in task.items:
        items.append((key, values := tuple(map(load, refs))))
        weight += sum(map(weight_of, values))
        if weight > PARCEL_BYTES and not task.job.stage.batch:
            break
    return items
