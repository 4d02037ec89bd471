"""The state of one stage in one run: what whole and `each` stages have in common."""

from __future__ import annotations

import inspect
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Literal

from factloom.engine import events
from factloom.engine.depth import THRESHOLDS, choose_depth
from factloom.engine.errors import CheckpointError
from factloom.engine.events import StageStatus
from factloom.engine.items import Contents
from factloom.engine.options import as_policy, size_in_bytes
from factloom.engine.reuse.bundles import digest_of
from factloom.engine.reuse.code import combine
from factloom.engine.reuse.stages import read_stage
from factloom.engine.run.backlog import Again, Backlog
from factloom.engine.run.context import RunContext
from factloom.engine.run.replies import Replies
from factloom.engine.run.saved import SavedResults
from factloom.engine.stage import Stage, body_of, sets_timeout
from factloom.engine.values import Ref
from factloom.engine.work.outputs import fault_of
from factloom.engine.work.tasks import Fault, Item, Job, Outcome, Output, Task

Place = Literal["threads", "processes"]
ITEM_SECONDS, THREADS, BATCH_SECONDS = 600, 16, 0.05


class StageRun(ABC):
    """A stage waits, is opened, hands out tasks, takes in their replies, and finishes."""

    def __init__(self, stage: Stage, run: RunContext, workers: int) -> None:
        self.stage, self.name, self.run = stage, stage.name, run
        self.wiring = run.graph.wiring[stage.name]
        self.code = read_stage(stage, self.wiring.resources)
        self.before: dict[str, StageRun] = {}
        self.status: StageStatus = "pending"
        self.reason: str | None = None
        self.outputs: dict[str, Output] = {}
        self.counts = events.StageProgress(stage.name)
        self.opened = self.finished = self.usable = False
        """`usable` says that its outputs stand for all its input, even if every item in them failed."""
        self.largest = self.memory = 0
        """The size of the largest collection upstream, and the most bytes that a worker was seen at."""
        self.work_seconds = 0.0
        self.pretended: list[str] = []
        """The keys that a dry run would have computed."""
        self.unknown = False
        """Whether a dry run cannot tell this stage's items, since a stage that did not run makes them."""
        self.policy = as_policy(stage.retry) or run.policy
        self.reusable = stage.cache and not self.code.problem
        self.forced = stage.name in run.forced
        self.place = _place_of(stage)
        # With many workers, shorter batches keep down what a kill can lose.
        self._seconds = BATCH_SECONDS * 2 / max(workers, 2)
        most = stage.concurrency or (THREADS if self.place == "threads" else 1 << 20)
        self.backlog = Backlog(stage, most, self._seconds, batched=self.place == "processes")
        self.replies = Replies(self)
        self._shown: tuple[int, ...] = ()

    @abstractmethod
    def _open(self) -> None:
        """Look for saved results, and queue what has none."""

    @abstractmethod
    def succeed(self, items: list[Item], results: list[Ref | Outcome]) -> None:
        """Take in the results of some items."""

    @abstractmethod
    def fail(self, item: Item, fault: Fault, strike: bool = False) -> None:
        """Give up on an item. `strike` says that it crashed or hung."""

    @abstractmethod
    def advance(self) -> None:
        """Take what the stages before have newly made, and finish if nothing is left."""

    @abstractmethod
    def pretend(self) -> None:
        """In a dry run: count what waits as computed, with results that match nothing saved."""

    @property
    def more_to_come(self) -> bool:
        return not all(other.finished for other in self.before.values())

    def streams_from(self, other: StageRun) -> bool:
        """Return whether this stage may start before another, which it needs, has finished."""
        return False

    def try_to_open(self) -> None:
        """Open the stage, or skip it, if the stages before it have come far enough."""
        broken = [other for other in self.before.values() if other.finished and not self._can_use(other)]
        if broken:
            self.abort("skipped", f"It needs {broken[0].name}, which {_fate(broken[0])}.")
        elif not self.opened and all(
            o.finished or (o.opened and self.streams_from(o)) for o in self.before.values()
        ):
            self.opened = True
            if self.stage.cache and self.code.problem:
                advice = "Make it a @resource, or set version= or cache=False."
                self.warn(f"{self.code.problem}, so this stage runs every time. {advice}")
            self._open()

    def _can_use(self, other: StageRun) -> bool:
        lenient = self.stage.allow_failed or self.streams_from(other)
        return other.status in ("completed", "degraded") or (other.usable and lenient)

    @cached_property
    def inputs(self) -> dict[str, Output]:
        """The value or collection behind each name. A collection may still be growing."""
        made = {
            name: self.before[stage].outputs[output] for name, (stage, output) in self.wiring.produced.items()
        }
        return {name: self.run.inputs[name] for name in self.wiring.given} | made

    @cached_property
    def mapped(self) -> list[str]:
        own = (*self.stage.inputs(), *self.stage.optional_inputs()) if self.stage.each else ()
        return [name for name in own if name in self.inputs and self.inputs[name].contents is not None]

    @cached_property
    def special(self) -> dict[str, Any]:
        depth = choose_depth(self._largest_input(), self.run.options.get("depth_thresholds") or THRESHOLDS)
        known = {"workspace": self.run.workspace, "depth": depth, "key": None}
        return {name: known[name] for name in self.wiring.special}

    @cached_property
    def saved(self) -> SavedResults:
        parts = dict(self.code.parts)
        if self.reusable:
            parts |= {
                f"the input {n}": digest_of(one) for n, one in self.inputs.items() if n not in self.mapped
            }
            parts |= {f"the stage {name}": self.before[name].signature for name in self.wiring.after}
        if depth := self.special.get("depth"):
            parts["the depth"] = f"{depth.level} {depth.sample_size}"
        parts["the inputs' names"] = combine(*self.mapped, str(self.stage.each))
        return SavedResults(self.run, self.name, parts, self.code.typed)

    @cached_property
    def signature(self) -> str:
        """What a stage that names this one in `depends_on` is fingerprinted with."""
        outputs = {name: digest_of(output) for name, output in self.outputs.items()}
        given = [digest_of(self.inputs[name]) for name in self.mapped]
        opened = map(repr, sorted(self.saved.opened))
        return combine(self.saved.fingerprint, repr(outputs), *given, *opened, self._side_effects())

    def _side_effects(self) -> str:
        return "" if self.reusable else self.run.nonce

    @cached_property
    def job(self) -> Job:
        return Job(
            stage=self.stage,
            mapped=self.mapped,
            whole={name: output for name, output in self.inputs.items() if name not in self.mapped},
            resources=self.wiring.resources,
            special=self.special,
            workspace=self.run.workspace,
            policy=self.policy,
            structs=self.code.structs,
            timeout=self._timeout(),
            memory_limit=size_in_bytes(limit) if (limit := self.stage.memory_limit) else None,
            seconds=self._seconds,
            reusable=self.reusable,
            dry_run=self.run.dry_run,
            bindings=self.code.bindings,
        )

    def _timeout(self) -> float | None:
        if not self.stage.each or sets_timeout(self.stage):
            return self.stage.timeout
        return self.run.options.get("timeout") or self.stage.timeout or ITEM_SECONDS

    def next_task(self, again: Again | None, workers: int) -> Task:
        self.start()
        items = self.backlog.take(workers)
        return Task(self.job, items, again.suspect, again.alone) if again else Task(self.job, items)

    def take_notes(self, key: str, outcome: Outcome) -> None:
        if outcome.metrics or outcome.fields:
            self.run.emit(events.Noted(self.name, outcome.metrics, outcome.fields))
        for warning in outcome.warnings:
            self.warn(f"{key}: {warning}" if key else warning)

    def repeat_remarks(self, key: str, input_: str) -> None:
        """Say again what was said when a reused result was made, so that no run looks cleaner than it is."""
        if remarks := self.saved.remarks.get(input_):
            self.take_notes(key, Outcome(fields=remarks.fields, warnings=remarks.warnings))

    def cannot_set_up(self, fault: Fault) -> None:
        self.fail_whole(fault)

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Have a result that the engine cannot take in fail this stage, and not the whole run."""
        try:
            yield
        except CheckpointError:
            raise
        except Exception as error:
            self.fail_whole(fault_of(error, self.policy))

    def fail_whole(self, fault: Fault) -> None:
        self.start()
        self.report_failure(None, fault)
        self.abort("failed", fault.message)

    def report_failure(self, key: str | None, fault: Fault, stale: bool = False) -> None:
        message = f"{fault.message.rstrip('.')}. The last good result is used." if stale else fault.message
        self.counts.failed += 1
        self.run.emit(events.ItemFailed(self.name, key, message, fault.traceback, stale))

    def report_troubles(self, contents: Contents, known: Collection[str] = ()) -> None:
        """Report the failed and skipped items of a collection that this stage returned."""
        for key, failure in (contents.failed | contents.stale).items():
            if key not in known:
                self.report_failure(key, Fault(message=failure.message), stale=key in contents.stale)
        for key, reason in contents.skipped.items():
            if key not in known:
                self.counts.skipped += 1
                self.run.emit(events.ItemSkipped(self.name, key, reason))

    def warn(self, message: str) -> None:
        self.run.emit(events.Warned(self.name, message))

    def start(self) -> None:
        if self.status == "pending":
            self.status = "running"
            self.run.emit(events.StageStarted(self.name))

    def show_progress(self) -> None:
        counts = self.counts
        shown = (counts.items, counts.computed, counts.reused, counts.failed, counts.skipped)
        if shown != self._shown and any(shown):
            self._shown = shown
            self.run.emit(events.StageProgress(self.name, *shown))

    def abort(self, status: StageStatus, reason: str | None) -> None:
        """Finish with no outputs. Replies that are still to come are saved, and go no further."""
        self.backlog.clear()
        self.finish(status, reason)

    def finish(self, status: StageStatus, reason: str | None = None) -> None:
        if not self.finished:
            self.status, self.reason, self.finished = status, reason, True
            sizes = [output.size or 0 for output in self.outputs.values()]
            self.largest = max([self._largest_input(), *sizes])
            self.show_progress()

    def _largest_input(self) -> int:
        given = [self.run.inputs[name].size or 0 for name in self.wiring.given if name in self.run.inputs]
        return max([0, *given, *(other.largest for other in self.before.values())])


def _place_of(stage: Stage) -> Place:
    """A limit needs a process to kill, except that the timeout of an async item can cancel it."""
    is_async = inspect.iscoroutinefunction(body_of(stage))
    if stage.memory_limit or (sets_timeout(stage) and not (is_async and stage.each)):
        return "processes"
    return "threads" if stage.threads or is_async or not stage.each else "processes"


def _fate(stage: StageRun) -> str:
    return "failed" if stage.status == "failed" else f"was {stage.status}"
