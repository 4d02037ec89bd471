"""Running tasks in threads of this process."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from pathlib import Path
from threading import Lock, Thread
from time import monotonic

from factloom.engine import events
from factloom.engine.notes import Notes, current
from factloom.engine.reuse.hashes import FileHashes
from factloom.engine.work.calls import Caller, Cancelled
from factloom.engine.work.memory import memory_of
from factloom.engine.work.outputs import fault_of
from factloom.engine.work.resources import Resources
from factloom.engine.work.tasks import Job, Loss, Post, Reply, Task, timed_out

GRACE_SECONDS = 0.5


class Threads:
    """A thread for each task. They count as one worker, so they share each resource."""

    size = 1

    def __init__(
        self,
        post: Post,
        workspace: Path,
        hashes: Callable[[], FileHashes],
        emit: Callable[[events.Event], None],
    ) -> None:
        self._post, self._workspace, self._hashes, self._emit = post, workspace, hashes, emit
        self._resources = Resources()
        self._callers: dict[str, Caller] = {}
        self._setting_up: dict[str, Lock] = {}
        self._running: dict[Task, Thread] = {}
        self._started: dict[Task, float] = {}
        self._cancelled: list[Thread] = []
        self._unmeasured: set[str] = set()

    def has_room(self, alone: bool = False) -> bool:
        return True

    def submit(self, task: Task) -> None:
        self._running[task] = thread = Thread(
            target=self._run, args=(task,), name=task.job.stage.name, daemon=True
        )
        self._unmeasured.add(thread.name)
        thread.start()

    def watch(self) -> dict[str, int]:
        for task, started in self._started.copy().items():
            if task.job.timeout and monotonic() > started + task.job.timeout:
                self._abandon(task, Reply(loss=timed_out(0, task.job.timeout)))
        names, self._unmeasured = self._unmeasured, set()
        names |= {task.job.stage.name for task in list(self._running)}
        return dict.fromkeys(names, memory_of(os.getpid())) if names else {}

    def cancel(self, stage: str | None = None) -> None:
        for task in list(self._running):
            if stage in (None, task.job.stage.name):
                self._abandon(task, Reply(loss=Loss(-1, "It was cancelled.")))

    def close(self) -> None:
        self.cancel()
        deadline = monotonic() + GRACE_SECONDS
        for thread in self._cancelled:
            thread.join(max(0, deadline - monotonic()))
        copy_context().run(self._release)

    def _release(self) -> None:
        """Release the resources, and report what they note as they go, which no interruption loses."""
        current.set(notes := Notes(self._workspace, self._hashes))
        for warning in self._resources.release() + notes.warnings:
            self._emit(events.Warned(None, warning))
        if notes.metrics or notes.fields:
            self._emit(events.Noted(None, notes.metrics, notes.fields))

    def _run(self, task: Task) -> None:
        with suppress(Cancelled):
            try:
                caller = self._caller(task.job)
                self._started[task] = monotonic()
                reply = caller.perform(task.items)
            except Cancelled:
                raise
            except BaseException as error:  # a task with no reply would be waited for without end
                reply = Reply(fault=fault_of(error, task.job.policy))
            self._end(task, reply)

    def _caller(self, job: Job) -> Caller:
        name = job.stage.name
        if not job.stage.each:
            return Caller(job, self._resources, self._hashes, sole=False)
        with self._setting_up.setdefault(name, Lock()):
            if name not in self._callers:
                self._callers[name] = Caller(job, self._resources, self._hashes, sole=False)
            return self._callers[name]

    def _end(self, task: Task, reply: Reply) -> Thread | None:
        """Post a task's reply, if it has had none."""
        self._started.pop(task, None)
        thread = self._running.pop(task, None)
        if thread is not None:
            self._post(task, reply)
        return thread

    def _abandon(self, task: Task, reply: Reply) -> None:
        """A thread cannot be killed. It can be made to raise, as soon as it is back in Python code."""
        import ctypes

        if (thread := self._end(task, reply)) and thread.ident:
            self._cancelled.append(thread)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(thread.ident), ctypes.py_object(Cancelled)
            )
