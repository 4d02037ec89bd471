"""Running tasks on Dask distributed. Each Dask worker hands them to processes of its own (see `site`)."""

from __future__ import annotations

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import Any

from msgspec.structs import replace

from factloom.engine.errors import PipelineDefinitionError
from factloom.engine.files import File
from factloom.engine.retry import RetryPolicy
from factloom.engine.stage import Stage
from factloom.engine.values import Ref, loaded
from factloom.engine.work import shipping, site
from factloom.engine.work.outputs import fault_of
from factloom.engine.work.tasks import Fault, Job, Loss, Outcome, Post, Reply, Task, parcel_of

CONNECT_SECONDS, CENSUS_SECONDS, WORKERLESS_SECONDS = 10, 2, 600
LARGEST_ENCLOSED_JOB = 128 << 10
FETCHERS = 16
TASKS_PER_THREAD = 3
"""Tasks wait on each worker, so that it is not idle while a reply travels."""


class Cluster:
    """Sends a task with all that it needs, files included, so workers need no shared disk."""

    def __init__(self, post: Post, address: str, warn: Callable[[str], None]) -> None:
        self._post, self._address, self._client = post, address, _connect(address)
        self._run, self._warn = os.urandom(8).hex(), warn
        self._jobs: dict[str, Any] = {}
        self._running: dict[Task, Any] = {}
        self._counted = self._staffed = monotonic()
        self._fetchers = ThreadPoolExecutor(FETCHERS, "factloom-cluster")
        self.size = 1
        self._count_threads()

    def has_room(self, alone: bool = False) -> bool:
        return len(self._running) < self.size * TASKS_PER_THREAD

    def submit(self, task: Task) -> None:
        try:
            parcel = replace(task, job=_outline(task.job), items=parcel_of(task, _with_content))
            future = self._send(task.job, site.perform, self._run, self._packed(task.job), parcel)
        except Exception as error:
            self._post(task, Reply(fault=fault_of(error, task.job.policy)))
        else:
            self._running[task] = future
            future.add_done_callback(partial(self._fetch, task))

    def _packed(self, job: Job) -> Any:
        """Return a job as bytes, or as a future if it is too large to go with every task.

        Dask sends a task to the worker that holds its futures, and other workers must then steal it.
        """
        if job.stage.name not in self._jobs:
            packed = shipping.pack(job, remote=True)
            is_small = len(packed) <= LARGEST_ENCLOSED_JOB
            self._jobs[job.stage.name] = packed if is_small else self._send(job, bytes, packed)
        return self._jobs[job.stage.name]

    def _send(self, job: Job, function: Callable[..., object], *arguments: object) -> Any:
        """Data goes inside its task, against Dask's advice, since scattered data dies with its worker."""
        import dask

        key = f"{job.stage.name}-{os.urandom(16).hex()}"  # Dask learns how long tasks take by this prefix
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1PB"}):
            return self._client.submit(function, *arguments, key=key)

    def watch(self) -> dict[str, int]:
        if monotonic() > self._counted + CENSUS_SECONDS:
            self._count_threads()
        if monotonic() > self._staffed + WORKERLESS_SECONDS:
            message = f"The cluster at {self._address} has had no worker for {WORKERLESS_SECONDS} s."
            for task in list(self._running):
                self._end(task, Reply(fault=Fault(message=message, fatal=True)))
        return {}

    def cancel(self, stage: str | None = None) -> None:
        for task, future in self._running.copy().items():
            if stage in (None, task.job.stage.name):
                self._end(task, Reply(loss=Loss(-1, "It was cancelled.")))
                future.release()

    def close(self) -> None:
        self.cancel()
        if self._jobs and self._client.status == "running":
            with suppress(OSError):
                self._client.run(site.close, self._run, on_error="ignore", callback_timeout=CONNECT_SECONDS)
        self._client.close()
        self._fetchers.shutdown(wait=False, cancel_futures=True)

    def _fetch(self, task: Task, future: Any) -> None:
        """Dask has one thread for all callbacks, and a reply whose worker has just died is long in coming."""
        if task in self._running:
            self._fetchers.submit(lambda: self._end(task, _reply_of(task, future)))

    def _end(self, task: Task, reply: Reply) -> None:
        if self._running.pop(task, None) is not None:
            self._post(task, reply)

    def _count_threads(self) -> None:
        self._counted = monotonic()
        with suppress(OSError):
            if threads := sum(self._client.nthreads().values()) if self._client.status == "running" else 0:
                self.size, self._staffed = threads, monotonic()
            elif self._running:
                self._warn(f"The cluster at {self._address} has no worker, so the run waits for one.")


def _connect(address: str) -> Any:
    try:
        from distributed import Client

        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False, direct_to_workers=False)  # type: ignore[no-untyped-call]
    except ImportError as error:
        raise PipelineDefinitionError(
            'A cluster needs Dask. Add it with: pip install "factloom[cluster]"'
        ) from error
    except (OSError, ValueError) as error:
        raise PipelineDefinitionError(
            f"There is no Dask scheduler to be reached at {address}: {error}"
        ) from error


def _outline(job: Job) -> Job:
    """Return as much of a job as it takes to watch over it, with none of the user's code."""
    stage = Stage()
    stage.name, stage.batch = job.stage.name, job.stage.batch
    bare: dict[str, Any] = {"whole": {}, "resources": {}, "special": {}, "bindings": {}, "structs": ()}
    return replace(job, stage=stage, policy=RetryPolicy(), **bare)


def _with_content(ref: Ref) -> Ref:
    digest, data = loaded(ref)
    if isinstance(data, File):
        with suppress(OSError):  # then the stage meets the error itself, as that item's own
            return digest, site.Enclosed(data, data.read_bytes())
    return digest, data


def _reply_of(task: Task, future: Any) -> Reply:
    from distributed import KilledWorker

    try:
        reply: Reply = future.result()
    except KilledWorker:
        return Reply(loss=Loss(0, "The cluster's workers kept dying while they held it."))
    except BaseException as error:  # a lost scheduler cancels its futures
        return Reply(fault=Fault(message=f"The cluster failed: {type(error).__name__}: {error}", fatal=True))
    for index, ((_, refs), result) in enumerate(zip(task.items, reply.outcomes, strict=False)):
        if any(isinstance(data, File) and data.has_changed() for _, data in refs):
            reply.outcomes[index] = replace(
                result if isinstance(result, Outcome) else Outcome(result), volatile=True
            )
    return reply
