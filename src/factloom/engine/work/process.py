"""One worker process, as its parent sees it."""

from __future__ import annotations

import mmap
import os
import pickle
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from factloom.engine.work.memory import memory_of
from factloom.engine.work.tasks import Item, Loss, Reply, over_memory, timed_out

SET_UP_SECONDS = 600
GRACE_SECONDS = 0.5
# The pipes move off the standard streams first, so that a stage that prints or asks cannot disturb them.
_BOOT = """
import os, pickle, sys
requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
if not requests.peek():  # it was started for a job that could not be sent
    sys.exit()
sys.path[:], sys.argv[:], parent, progress = pickle.load(requests)
from factloom.engine.work.worker import main
main(parent, progress, requests, replies)
"""
# Workers share the cores already, so the numeric libraries in each should not take them all.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class WorkerProcess:
    """One thread makes it and calls it, since on Linux it dies with that thread. Any thread may check it."""

    def __init__(self) -> None:
        self.stages: set[str] = set()
        self.used = self.lost = False
        self._limits: tuple[float | None, int | None] | None = None
        self._verdict: Loss | None = None
        self._kill_at = float("inf")
        descriptor, self._progress_path = tempfile.mkstemp(prefix="factloom-")
        with open(descriptor, "r+b", buffering=0) as file:
            file.write(bytes(16))
            self._progress = memoryview(mmap.mmap(descriptor, 0)).cast("d")
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-u", *_same_flags(), "-c", _BOOT],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_ONE_THREAD | os.environ,
            start_new_session=True,  # Ctrl-C is for the scheduler, and what a stage starts is killed with it
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._greeting = pickle.dumps((sys.path, sys.argv, os.getpid(), self._progress_path))

    def set_up(self, stage: str, job: Callable[[], bytes]) -> Reply:
        """Send a stage's job, unless the worker has it."""
        if stage in self.stages:
            return Reply()
        reply = self._ask(stage, job(), (None, None))
        self._remove_progress_file()
        if not (reply.loss or reply.fault):
            self.stages.add(stage)
        return reply

    def perform(
        self, stage: str, items: list[Item], timeout: float | None, memory_limit: int | None
    ) -> Reply:
        self.used = True
        return self._ask(stage, items, (timeout, memory_limit))

    def check(self) -> int:
        """Kill the worker if it has passed a limit, and return the memory that it holds."""
        if monotonic() > self._kill_at:
            self._signal(forcibly=True)
        memory, limits = memory_of(self._process.pid), self._limits
        if limits is not None:
            index, (timeout, memory_limit) = int(self._progress[0]), limits
            timeout = SET_UP_SECONDS if index < 0 else timeout  # no item's time runs before it begins
            if timeout and monotonic() > self._progress[1] + timeout:
                self.kill(timed_out(index, timeout))
            elif memory_limit and memory > memory_limit:
                self.kill(over_memory(index, memory_limit), grace=0.1)
        return memory

    def kill(self, verdict: Loss, grace: float = GRACE_SECONDS) -> None:
        """Ask the worker to release its resources and go. `check` makes it, once the grace is over."""
        if self._verdict is None:
            self._verdict, self._kill_at = verdict, monotonic() + grace
            self._signal(forcibly=False)

    @property
    def index(self) -> int:
        return int(self._progress[0])

    def close(self, patience: float) -> None:
        """End the requests, which lets the worker release its resources, and wait for it."""
        assert self._process.stdin and self._process.stdout  # noqa: PT018
        with suppress(OSError):
            self._process.stdin.close()
        self._kill_at = min(self._kill_at, monotonic() + patience)
        self._process.stdout.read()
        self._signal(forcibly=True)
        self._process.wait()
        self._process.stdout.close()
        self._remove_progress_file()

    def _ask(self, stage: str, request: object, limits: tuple[float | None, int | None]) -> Reply:
        assert self._process.stdin and self._process.stdout  # noqa: PT018
        data, self._greeting = self._greeting + pickle.dumps((stage, request), 5), b""
        self._progress[0], self._progress[1] = -1, monotonic()
        self._limits = limits
        try:
            self._process.stdin.write(data)
            self._process.stdin.flush()
            reply: Reply = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            reply = Reply(loss=self._verdict or Loss(self.index, _cause(self._process.wait())))
        self._limits = None
        self.lost = bool(reply.loss or self._verdict)
        return reply

    def _signal(self, forcibly: bool) -> None:
        with suppress(OSError):
            if sys.platform == "win32":
                self._process.kill()
            else:
                os.killpg(self._process.pid, signal.SIGKILL if forcibly else signal.SIGTERM)

    def _remove_progress_file(self) -> None:
        with suppress(OSError):
            os.unlink(self._progress_path)


def _same_flags() -> list[str]:
    return (
        ["-O"] * sys.flags.optimize
        + ["-B"] * sys.flags.dont_write_bytecode
        + ["-Xutf8"] * sys.flags.utf8_mode
    )


def _cause(code: int) -> str:
    if code >= 0:
        return f"It crashed its worker, which exited with code {code}."
    return f"It crashed its worker, which died of {signal.Signals(-code).name} ({signal.strsignal(-code)})."
