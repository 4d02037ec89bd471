"""The worker process: it reads requests from one pipe, and writes replies to another."""

from __future__ import annotations

import mmap
import os
import pickle
import signal
import sys
from contextlib import suppress
from threading import Event
from time import monotonic
from typing import BinaryIO, NoReturn

from factloom.engine.retry import RetryPolicy
from factloom.engine.reuse.hashes import FileHashes
from factloom.engine.work import shipping
from factloom.engine.work.calls import Caller, Cancelled
from factloom.engine.work.orphans import die_with, take_children_along
from factloom.engine.work.outputs import fault_of
from factloom.engine.work.resources import Resources
from factloom.engine.work.tasks import Item, Job, Reply, over_memory

_cancelled = Event()


def main(parent: int, progress_path: str, requests: BinaryIO, replies: BinaryIO) -> NoReturn:
    """Serve until the requests end, then release the resources."""
    die_with(parent)
    take_children_along()
    if sys.platform != "win32":  # a stage's own pool of processes ends its members by this signal
        os.register_at_fork(after_in_child=lambda: signal.signal(signal.SIGTERM, signal.SIG_DFL))
    resources = Resources()
    with suppress(Cancelled, EOFError, BrokenPipeError):
        signal.signal(signal.SIGTERM, _cancel)
        server = _Server(_map(progress_path), resources)
        while True:
            reply = server.answer(*pickle.load(requests))
            if _cancelled.is_set():  # a bare `except` may have caught it, and made up a result
                break
            replies.write(pickle.dumps(reply, 5))
            replies.flush()
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    for problem in resources.release():
        print(problem, file=sys.stderr)
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)  # without waiting for threads that a stage left behind


class _Server:
    def __init__(self, progress: memoryview[float], resources: Resources) -> None:
        self._progress, self._resources, self._hashes = progress, resources, FileHashes()
        self._callers: dict[str, tuple[Job, Caller]] = {}

    def answer(self, stage: str, request: bytes | list[Item]) -> Reply:
        if isinstance(request, bytes):
            return self._set_up(stage, request)
        job, caller = self._callers[stage]
        peak = _peak_memory() if job.memory_limit else 0
        reply = caller.perform(request, self._begin)
        # The parent looks only so often, and an item may pass its limit and be done between two looks.
        if job.memory_limit and _peak_memory() > max(peak, job.memory_limit):
            return Reply(loss=over_memory(len(reply.outcomes) - 1, job.memory_limit))
        return reply

    def _set_up(self, stage: str, packed: bytes) -> Reply:
        policy = RetryPolicy()
        try:
            job = shipping.unpack(packed)
            policy = job.policy
            self._callers[stage] = job, Caller(job, self._resources, lambda: self._hashes, sole=True)
        except (Exception, SystemExit) as error:
            return Reply(fault=fault_of(error, policy))
        return Reply()

    def _begin(self, index: int) -> None:
        """Show the parent which item is running, and since when, in case this process never speaks again."""
        self._progress[1] = monotonic()
        self._progress[0] = index


def _cancel(*_: object) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    _cancelled.set()
    raise Cancelled


def _map(path: str) -> memoryview[float]:
    with open(path, "r+b") as file:
        mapped = mmap.mmap(file.fileno(), 0)
    with suppress(OSError):  # now, so that a kill during a long set-up leaves no file
        os.unlink(path)
    return memoryview(mapped).cast("d")


def _peak_memory() -> int:
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
