"""One run from end to end: lock, open, schedule, wind up, report, release."""

from __future__ import annotations

import os
import signal
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from factloom.engine import events
from factloom.engine.depth import THRESHOLDS, choose_depth
from factloom.engine.errors import CheckpointError, PipelineDefinitionError, WorkspaceError, hint
from factloom.engine.graph import DependencyGraph
from factloom.engine.items import Items
from factloom.engine.notes import DEFAULT_WORKSPACE, Notes, current
from factloom.engine.options import RunOptions, check_options
from factloom.engine.result import ExecutionResult
from factloom.engine.retry import RetryPolicy
from factloom.engine.reuse.checkpoints import Checkpoints
from factloom.engine.reuse.code import code_digest
from factloom.engine.run.context import RunContext, is_empty
from factloom.engine.run.plan import Plan, plan_of
from factloom.engine.run.scheduler import Inbox, Scheduler
from factloom.engine.run.verdict import result_of, verdict
from factloom.engine.stage import names_of
from factloom.engine.values import adopting_classes
from factloom.engine.views.journal import Journal
from factloom.engine.work.outputs import settled, shared_output_of
from factloom.engine.work.pool import Pool, cores
from factloom.engine.work.tasks import Executor, Reply, Task
from factloom.engine.work.threads import Threads
from factloom.engine.workspace import acquire, take_command


class Session:
    """Making one checks the call and takes the lock, so `perform` must follow."""

    plan: Plan
    """What a dry run found, once it is performed."""

    def __init__(
        self,
        name: str,
        graph: DependencyGraph,
        policy: RetryPolicy,
        inputs: Mapping[str, Any],
        options: RunOptions,
        dry_run: bool = False,
    ) -> None:
        _check(graph, inputs, options)
        self._name, self._graph, self._policy, self._inputs = name, graph, policy, dict(inputs)
        self._options, self._dry_run, self._forced = options, dry_run, _forced(graph, options)
        self._workspace = Path(options.get("workspace") or DEFAULT_WORKSPACE).expanduser().resolve()
        self._workers = options.get("max_workers") or cores()
        self.inbox: Inbox = SimpleQueue()
        self._is_looking = False
        report = Path(path).expanduser().resolve() if (path := options.get("report")) else None
        self._held = ExitStack() if dry_run else acquire(self._workspace, f"the pipeline {name!r}")
        self.journal = Journal(None if dry_run else self._workspace, report, options.get("on_event"))

    def perform(self) -> ExecutionResult:
        with self._held as held:
            held.enter_context(self._signals_as_commands())
            run = self._begin(held)
            scheduler = self._schedule(run)
            scheduler.end_unfinished()
            self.journal.emit(verdict(run, scheduler.stages, self.journal.record, scheduler.halted))
            if self._dry_run:
                self.plan = plan_of(scheduler.stages, self.journal.record, self._workers)
        return result_of(run, scheduler.stages, self.journal.record)

    def _begin(self, held: ExitStack) -> RunContext:
        warnings: list[str] = []
        try:
            store = held.enter_context(closing(Checkpoints(self._workspace, warnings.append, self._dry_run)))
            unfinished = store.rows("SELECT token FROM unfinished WHERE pipeline = ?", self._name)
        except CheckpointError as error:
            raise WorkspaceError(str(error)) from error
        nonce, graph = os.urandom(16).hex(), self._graph
        self.journal.emit(
            events.RunStarted(self._name, graph.topological_layers(), graph.edges, bool(unfinished))
        )
        for warning in warnings:
            self._warn(warning)
        self.journal.flush(at_once=True)
        code_digest.cache_clear()
        return RunContext(
            pipeline=self._name,
            graph=graph,
            workspace=self._workspace,
            options=self._options,
            policy=self._policy,
            forced=self._forced,
            store=store,
            emit=self.journal.emit,
            token=str(unfinished[0][0]) if unfinished else nonce,
            nonce=nonce,
            dry_run=self._dry_run,
        )

    def _schedule(self, run: RunContext) -> Scheduler:
        executors: dict[str, Executor] = {
            "processes": Pool(self._post, self._workers),
            "threads": Threads(self._post, self._workspace, run.store.hashes, run.emit),
        }
        scheduler = Scheduler(run, self.inbox, executors, self._on_tick)
        try:
            with ExitStack() as working:
                if (address := self._options.get("cluster")) and not self._dry_run:
                    from factloom.engine.work.cluster import Cluster

                    executors["cluster"] = Cluster(self._post, address, self._warn)
                for executor in executors.values():
                    working.callback(executor.close)
                run.store.write("INSERT OR REPLACE INTO unfinished VALUES (?, ?)", self._name, run.token)
                if self._take_inputs(run) and self._options.get("fail_fast"):
                    scheduler.command("fail")
                scheduler.loop()
            scheduler.wind_up()
            if scheduler.halted in (None, "failed"):
                self._close_books(run)
        except CheckpointError as error:
            self.journal.emit(events.ItemFailed("checkpoints", None, str(error)))
            scheduler.halted = "failed"
        except KeyboardInterrupt:  # while the inputs were being read, or from `on_event`
            scheduler.halted = "interrupted"
        return scheduler

    def _take_inputs(self, run: RunContext) -> bool:
        """Look at the run's inputs, report those that are in trouble, and return whether any failed."""
        notes = Notes(self._workspace, run.store.hashes, self._dry_run)
        token, self._is_looking = current.set(notes), True
        try:
            used = {name for wiring in self._graph.wiring.values() for name in wiring.given}
            fresh = {
                n: Items.of(v.look) if isinstance(v, Items) else settled(v)
                for n, v in self._inputs.items()
                if n in used
            }
            with adopting_classes():
                run.inputs = {name: shared_output_of(name, value) for name, value in fresh.items()}
        finally:
            self._is_looking = False
            current.reset(token)
        for warning in notes.warnings:
            self._warn(warning)
        keyed = {name: output.contents for name, output in run.inputs.items() if output.contents}
        listed = keyed or [name for name, value in fresh.items() if isinstance(value, list | tuple | set)]
        run.has_no_data = bool(listed) and all(is_empty(run.inputs[name]) for name in listed)
        for name, contents in keyed.items():
            for key, failure in (contents.failed | contents.stale).items():
                run.emit(events.ItemFailed(name, key, failure.message))
            for key, reason in contents.skipped.items():
                run.emit(events.ItemSkipped(name, key, reason))
        return bool(self.journal.record.errors)

    def _close_books(self, run: RunContext) -> None:
        run.store.write("DELETE FROM unfinished WHERE pipeline = ?", self._name)
        for (stage,) in run.store.rows("SELECT DISTINCT stage FROM latest WHERE pipeline = ?", self._name):
            if stage not in self._graph.stages:
                run.store.write("DELETE FROM latest WHERE pipeline = ? AND stage = ?", self._name, stage)
        run.store.commit()

    def _post(self, task: Task, reply: Reply) -> None:
        self.inbox.put((task, reply))

    def _warn(self, message: str) -> None:
        self.journal.emit(events.Warned(None, message))

    def _on_tick(self) -> str | None:
        self.journal.flush()
        return None if self._dry_run else take_command(self._workspace)

    @contextmanager
    def _signals_as_commands(self) -> Iterator[None]:
        """Have Ctrl-C reach the loop between its turns, so that it never cuts one short."""
        is_main = threading.current_thread() is threading.main_thread()
        signals = (signal.SIGINT, signal.SIGTERM) if is_main else ()
        before = {number: signal.signal(number, self._on_signal) for number in signals}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, signal.SIG_DFL if handler is None else handler)

    def _on_signal(self, *_: object) -> None:
        self.inbox.put("interrupt")
        if self._is_looking:  # hashing many files can take long, and has nothing to lose
            raise KeyboardInterrupt


def _check(graph: DependencyGraph, inputs: Mapping[str, Any], options: RunOptions) -> None:
    check_options(options, RunOptions.__annotations__, "A run")
    choose_depth(0, options.get("depth_thresholds") or THRESHOLDS)
    for name, wiring in graph.wiring.items():
        if (
            graph.stages[name].each
            and not wiring.produced
            and not any(isinstance(inputs[one], Items) for one in wiring.given)
        ):
            raise PipelineDefinitionError(
                f"The stage {name!r} runs for each item, but no input of it is Items. Wrap one in Items(...)."
            )


def _forced(graph: DependencyGraph, options: RunOptions) -> frozenset[str]:
    force = options.get("force") or ()
    names = frozenset(graph.stages if force is True else names_of(force))
    for name in names - graph.stages.keys():
        raise PipelineDefinitionError(f"There is no stage {name!r} to force. {hint(name, graph.stages)}")
    return names
