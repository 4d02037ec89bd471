"""A run in the background."""

from __future__ import annotations

import atexit
from concurrent.futures import Future, wait
from threading import Thread, current_thread
from typing import Any

from factloom.engine.events import RunStatus
from factloom.engine.result import ExecutionResult
from factloom.engine.run.session import Session
from factloom.engine.views.record import Part, StageRecord


class Progress(Part):
    """How far a run has come. `items` grows as stages learn of more."""

    status: RunStatus
    items: int
    done: int
    failed: int
    stages: dict[str, StageRecord]

    @property
    def fraction(self) -> float:
        """The share of the work that is done, with each stage counting alike."""
        shares = [
            one.done / max(1, one.items) if one.status in ("pending", "running") else 1
            for one in self.stages.values()
        ]
        return sum(shares) / max(1, len(shares))


class Run:
    """What `Pipeline.start` returns."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._future: Future[ExecutionResult] = Future()
        self._thread = Thread(target=self._perform, name="factloom-scheduler", daemon=True)
        atexit.register(self._interrupt)
        self._thread.start()

    @property
    def status(self) -> RunStatus:
        return self._session.journal.record.status

    def pause(self) -> None:
        """Start nothing more until `resume`. What is in flight finishes."""
        self._steer("pause", leave=("pending", "running"))

    def resume(self) -> None:
        self._steer("resume", leave=("paused",))

    def stop(self) -> None:
        """End the run, keeping its finished work, and wait until it has ended."""
        self._steer("stop", leave=None)

    def get_progress(self) -> Progress:
        record = self._session.journal.snapshot()
        stages = record.stages.values()
        items, failed = sum(one.items for one in stages), sum(one.failed for one in stages)
        return Progress(record.status, items, sum(one.done for one in stages), failed, record.stages)

    def result(self, timeout: float | None = None) -> ExecutionResult:
        """Wait for the end. Ctrl-C meanwhile interrupts the run."""
        try:
            return self._future.result(timeout)
        except KeyboardInterrupt:
            self._interrupt()
            raise

    def __await__(self) -> Any:
        from asyncio import wrap_future

        return wrap_future(self._future).__await__()

    def _steer(self, command: str, leave: tuple[str, ...] | None) -> None:
        self._session.inbox.put(command)
        from_listener = current_thread() is self._thread
        while (
            not from_listener
            and (leave is None or self.status in leave)
            and not wait([self._future], 0.005).done
        ):
            pass

    def _interrupt(self) -> None:
        self._steer("interrupt", leave=None)

    def _perform(self) -> None:
        self._future.set_running_or_notify_cancel()
        try:
            self._future.set_result(self._session.perform())
        except Exception as error:
            self._future.set_exception(error)
        atexit.unregister(self._interrupt)
