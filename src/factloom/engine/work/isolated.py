"""A worker process for a whole stage's own use, when one part of its work may hang, crash or eat memory."""

from __future__ import annotations

import pickle
from collections.abc import Callable
from queue import Empty, SimpleQueue
from threading import Lock
from typing import Any, Generic, ParamSpec, TypeVar

from factloom.engine.notes import notes
from factloom.engine.retry import RetryPolicy
from factloom.engine.stage import stage
from factloom.engine.values import decode, encode
from factloom.engine.work.pool import Pool
from factloom.engine.work.tasks import Job, Outcome, Reply, Task

P = ParamSpec("P")
T = TypeVar("T")
_WATCH_SECONDS = 0.05


class CallError(Exception):
    """An isolated call gave nothing. `killed` says that it passed a limit or crashed, rather than raised."""

    def __init__(self, message: str, killed: bool = False) -> None:
        super().__init__(message)
        self.killed = killed


class Isolated(Generic[P, T]):
    """A function that runs in a worker process, one call at a time. Any thread may call it."""

    def __init__(self, function: Callable[P, T], memory_limit: int) -> None:
        @stage(each=True)
        def isolated(call: bytes) -> bytes:
            arguments, keywords = pickle.loads(call)
            return pickle.dumps(function(*arguments, **keywords))

        self._stage, self._memory_limit = isolated, memory_limit
        self._replies: SimpleQueue[Reply] = SimpleQueue()
        self._pool = Pool(lambda task, reply: self._replies.put(reply), size=1)
        self._lock, self._is_closed = Lock(), False

    def call(self, timeout: float, /, *arguments: P.args, **keywords: P.kwargs) -> T:
        """Return the function's result, or raise `CallError`."""
        task = Task(self._job(timeout), [("", (encode(pickle.dumps((arguments, keywords))),))])
        with self._lock:
            if self._is_closed:
                raise CallError("It was cancelled.")
            self._pool.submit(task)
            reply = self._reply()
        result: T = _result_of(reply)
        return result

    def close(self) -> None:
        """End the worker, and any call that it is making."""
        self._is_closed = True
        self._pool.cancel()
        with self._lock:
            self._pool.close()

    def _reply(self) -> Reply:
        while True:
            try:
                return self._replies.get(timeout=_WATCH_SECONDS)
            except Empty:
                if self._is_closed:
                    self._pool.cancel()
                self._pool.watch()

    def _job(self, timeout: float) -> Job:
        return Job(
            stage=self._stage,
            mapped=["call"],
            whole={},
            resources={},
            special={},
            workspace=notes().workspace,
            policy=RetryPolicy(),
            structs=(),
            timeout=timeout,
            memory_limit=self._memory_limit,
            seconds=0,
            reusable=False,
        )


def _result_of(reply: Reply) -> Any:
    if reply.loss:
        raise CallError(reply.loss.message, killed=reply.loss.index >= 0)
    outcome = Outcome(fault=reply.fault) if reply.fault else reply.outcomes[0]
    if not isinstance(outcome, Outcome):
        outcome = Outcome(outcome)
    if outcome.ref is None:
        raise CallError(outcome.fault.message if outcome.fault else outcome.skip or "")
    return pickle.loads(decode(outcome.ref))
