"""The one loop that owns a run's state.

Each turn it takes in replies and commands, lets the stages that they touched move on, commits, and hands
out tasks. Other threads only post to its inbox.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Mapping
from queue import Empty, SimpleQueue
from time import monotonic

from factloom.engine import events
from factloom.engine.events import RunStatus
from factloom.engine.run.context import RunContext, is_empty
from factloom.engine.run.each import EachRun
from factloom.engine.run.stages import StageRun
from factloom.engine.run.whole import WholeRun
from factloom.engine.work.tasks import Executor, Output, Reply, Task

Inbox = SimpleQueue["tuple[Task, Reply] | str"]
TICK_SECONDS = 0.05
WHOLE_STAGES_AT_ONCE = 64
_HALTS: dict[str, RunStatus] = {"stop": "stopped", "interrupt": "interrupted", "fail": "failed"}


class Scheduler:
    """`executors` has "threads" and "processes", and perhaps "cluster". `on_tick` may return a command."""

    def __init__(
        self,
        run: RunContext,
        inbox: Inbox,
        executors: Mapping[str, Executor],
        on_tick: Callable[[], str | None],
    ) -> None:
        self._run, self._inbox, self._executors, self._on_tick = run, inbox, executors, on_tick
        graph, workers = run.graph, executors["processes"].size
        self.stages = {name: self._new(name, workers) for name in graph.order()}
        for name, stage in self.stages.items():
            stage.before = {other: self.stages[other] for other in graph.dependencies[name]}
        self._rank = {name: rank for rank, name in enumerate(self.stages)}
        self._top_priority = max((stage.priority for stage in graph.stages.values()), default=0)
        self._active: dict[str, StageRun] = {}
        self._touched = {name for name in self.stages if not graph.dependencies[name]}
        self._ended: set[str] = set()
        self._whole_in_flight = 0
        self._paused = False
        self._next_tick = 0.0
        self.halted: RunStatus | None = None

    def _new(self, name: str, workers: int) -> StageRun:
        stage = self._run.graph.stages[name]
        return (EachRun if stage.each else WholeRun)(stage, self._run, workers)

    def loop(self) -> None:
        """Run until every stage has finished, or something halts the run."""
        while True:
            self._move_on()
            self._run.store.commit()
            if self.halted or len(self._ended) == len(self.stages):
                return
            wake = self._dispatch()
            if monotonic() >= self._next_tick:
                self._tick()
            if not self._touched:
                self._receive(min(wake, self._next_tick) - monotonic())

    def wind_up(self) -> None:
        """Save the replies that came in last."""
        while not self._inbox.empty():
            if not isinstance(message := self._inbox.get(), str) and message[1].outcomes:
                self._take(message)
        self._run.store.commit()

    def end_unfinished(self) -> None:
        for stage in self.stages.values():
            if stage.status == "running" and self.halted == "failed" and stage.counts.failed:
                stage.abort("failed", "The run stopped at its first error.")
            elif stage.status == "running":
                stage.abort("interrupted", "The run ended while it was at work.")
            elif not stage.finished:
                stage.abort("skipped", "The run ended before it began.")
            self._announce(stage)

    def command(self, command: str) -> None:
        if command in ("pause", "resume") and self._paused != (command == "pause"):
            self._paused = not self._paused
            self._run.emit(events.RunSteered("paused" if self._paused else "running"))
        self.halted = self.halted or _HALTS.get(command)

    def _receive(self, patience: float) -> None:
        try:
            self._take(self._inbox.get(timeout=max(patience, 0)))
            while not self.halted:
                self._take(self._inbox.get_nowait())
        except Empty:
            pass

    def _take(self, message: tuple[Task, Reply] | str) -> None:
        if isinstance(message, str):
            self.command(message)
            return
        stage = self.stages[message[0].job.stage.name]
        self._whole_in_flight -= not stage.stage.each
        with stage.guarded():
            stage.replies.take(*message)
        self._touched.add(stage.name)

    def _move_on(self) -> None:
        """Let each touched stage move on, and those after it in turn, in an order that needs one pass."""
        pending = sorted((self._rank[name], name) for name in self._touched)
        while pending and not self.halted:
            stage = self.stages[heapq.heappop(pending)[1]]
            if stage.name in self._ended or not self._step(stage):
                continue
            self._start_early(stage)
            for name in self._run.graph.dependants[stage.name]:
                if name not in self._touched:
                    self._touched.add(name)
                    heapq.heappush(pending, (self._rank[name], name))
        self._touched.clear()

    def _step(self, stage: StageRun) -> bool:
        """Move one stage on, and return whether those after it may have something new."""
        with stage.guarded():
            if not stage.finished:
                stage.try_to_open()
            if stage.opened and not stage.finished:
                self._active[stage.name] = stage
                stage.advance()
        if stage.finished:
            self._announce(stage)
        if self._run.options.get("fail_fast") and (stage.counts.failed or stage.status == "failed"):
            self.command("fail")
        return stage.finished or (stage.opened and stage.stage.each)

    def _start_early(self, stage: StageRun) -> None:
        """Let a stage's first items start their workers while later stages look up their saved results."""
        is_first = stage.stage.each and stage.stage.priority == self._top_priority and not stage.work_seconds
        if is_first and not (self.halted or self._paused or self._run.stop_reason or self._run.dry_run):
            self._run.store.commit()  # a worker reads large inputs from the file
            self._feed(stage)

    def _announce(self, stage: StageRun) -> None:
        if stage.name in self._ended:
            return
        self._ended.add(stage.name)
        self._active.pop(stage.name, None)
        if stage.backlog.in_flight:
            self._executor(stage).cancel(stage.name)
        if stage.work_seconds and not stage.memory:
            self._measure(stage)
        if stage.stage.preview and (listings := self._listings()):
            self._run.has_no_data = all(map(is_empty, listings))
        finished = events.StageFinished(
            stage.name, stage.status, stage.reason, stage.work_seconds, stage.memory or None
        )
        self._run.emit(finished)

    def _listings(self) -> list[Output]:
        """Return the collections that previewing stages found, which stand for the run's inputs."""
        previews = (stage for stage in self.stages.values() if stage.stage.preview)
        return [output for stage in previews for output in stage.outputs.values() if output.contents]

    def _measure(self, stage: StageRun) -> None:
        stage.memory = max(stage.memory, self._executor(stage).watch().get(stage.name, 0))

    def _dispatch(self) -> float:
        """Hand out what may start, and return when to look again."""
        if self._run.stop_reason:
            if not any(stage.backlog.in_flight for stage in self._active.values()):
                self.command("stop")
                return 0
            return self._next_tick
        order = sorted(self._active.values(), key=self._urgency) if not self._paused else []
        return min([self._next_tick, *map(self._feed, order)])

    def _urgency(self, stage: StageRun) -> tuple[float, bool, int]:
        """Go by priority, then whole stages in their order, then the latest `each` stage, so items drain."""
        rank, each = self._rank[stage.name], stage.stage.each
        return -stage.stage.priority, each, -rank if each else rank

    def _feed(self, stage: StageRun) -> float:
        executor, more_to_come = self._executor(stage), stage.more_to_come
        if self._run.dry_run and not stage.stage.preview:
            if stage.backlog:
                stage.pretend()
                self._touched.add(stage.name)
            return self._next_tick
        while (ready := stage.backlog.ready_at(more_to_come)) <= monotonic():
            again = stage.backlog.next_again()
            if not (executor.has_room(alone=bool(again and again.alone)) and self._may_start(stage)):
                return self._next_tick
            self._whole_in_flight += not stage.stage.each
            executor.submit(stage.next_task(again, executor.size))
        return ready

    def _may_start(self, stage: StageRun) -> bool:
        most = self._run.options.get("max_workers") or WHOLE_STAGES_AT_ONCE
        return stage.stage.each or self._whole_in_flight < most

    def _executor(self, stage: StageRun) -> Executor:
        remote = stage.stage.each and stage.place == "processes" and "cluster" in self._executors
        return self._executors["cluster" if remote else stage.place]

    def _tick(self) -> None:
        for executor in self._executors.values():
            for name, memory in executor.watch().items():
                self.stages[name].memory = max(self.stages[name].memory, memory)
        for stage in self._active.values():
            stage.show_progress()
        if command := self._on_tick():
            self._inbox.put(command)
        self._next_tick = monotonic() + TICK_SECONDS
