"""Running tasks in worker processes, which start when there is work and are replaced when they die."""

from __future__ import annotations

import os
from queue import SimpleQueue
from threading import Lock, Thread
from typing import TYPE_CHECKING

from factloom.engine.values import loaded
from factloom.engine.work.memory import is_short_of_memory
from factloom.engine.work.outputs import fault_of
from factloom.engine.work.tasks import Job, Loss, Post, Reply, Task, parcel_of

if TYPE_CHECKING:
    from factloom.engine.work.process import WorkerProcess

RELEASE_SECONDS = 30


class Packed:
    """Jobs as bytes, each packed once."""

    def __init__(self) -> None:
        self.jobs: dict[str, bytes] = {}
        self._lock = Lock()

    def of(self, job: Job) -> bytes:
        from factloom.engine.work.shipping import pack

        with self._lock:
            if job.stage.name not in self.jobs:
                self.jobs[job.stage.name] = pack(job)
            return self.jobs[job.stage.name]


class Seat:
    """A place for one worker, and the thread that talks to it."""

    def __init__(self, post: Post, packed: Packed) -> None:
        self.task: Task | None = None
        self.worker: WorkerProcess | None = None
        self.verdict: Loss | None = None
        self.last_stage = ""
        self._post, self._packed = post, packed
        self.tasks: SimpleQueue[Task | None] = SimpleQueue()
        self.thread = Thread(target=self._serve, name="factloom-worker", daemon=True)
        self.thread.start()

    def _serve(self) -> None:
        while task := self.tasks.get():
            try:
                reply = self._perform(task)
            except Exception as error:
                reply = Reply(fault=fault_of(error, task.job.policy))
            if self.worker and self.worker.lost:
                self._retire()
            self.task = None
            self._post(task, reply)
        self._retire()

    def _perform(self, task: Task) -> Reply:
        from factloom.engine.work.process import WorkerProcess

        job, name = task.job, task.job.stage.name
        if self.worker and task.suspect and self.worker.used:
            self._retire()
        worker = self.worker = self.worker or WorkerProcess()
        ready = name in worker.stages
        reply = worker.set_up(name, lambda: self._packed.of(job))
        # Under a rate, a call that waited for the set-up would start too close to the next one.
        if reply.loss or reply.fault or (job.stage.rate and not ready and not task.alone):
            return reply
        return worker.perform(name, parcel_of(task, loaded), job.timeout, job.memory_limit)

    def _retire(self) -> None:
        if self.worker is not None:
            self.worker.close(RELEASE_SECONDS)
            self.worker = None


class Pool:
    """Up to `size` worker processes."""

    def __init__(self, post: Post, size: int) -> None:
        self.size, self._post, self.packed = size, post, Packed()
        self._seats: list[Seat] = []

    def has_room(self, alone: bool = False) -> bool:
        busy = [task for seat in self._seats if (task := seat.task)]
        return not busy if alone else len(busy) < self.size and not any(task.alone for task in busy)

    def submit(self, task: Task) -> None:
        idle = [seat for seat in self._seats if seat.task is None]
        if task.alone:
            self._dismiss(idle)
            idle = []
        if not idle:
            self._seats.append(Seat(self._post, self.packed))
        name = task.job.stage.name
        seat = max(
            idle or self._seats[-1:], key=lambda seat: bool(seat.worker and name in seat.worker.stages)
        )
        seat.task, seat.last_stage, seat.verdict = task, name, None
        seat.tasks.put(task)

    def watch(self) -> dict[str, int]:
        memory: dict[str, int] = {}
        sizes = {}
        for seat in self._seats:
            if worker := seat.worker:
                if seat.verdict and seat.task:
                    worker.kill(seat.verdict)
                sizes[worker] = size = worker.check()
                memory[seat.last_stage] = max(memory.get(seat.last_stage, 0), size)
        if sizes and is_short_of_memory(sum(sizes.values()), max(sizes.values())):
            largest = max(sizes, key=sizes.__getitem__)
            message = f"It ran the machine short of memory, at {sizes[largest] >> 20:,} MiB."
            largest.kill(Loss(largest.index, message, alone=True), grace=0)
        return memory

    def cancel(self, stage: str | None = None) -> None:
        for seat in self._seats:
            if (task := seat.task) and stage in (None, task.job.stage.name):
                seat.verdict = Loss(-1, "It was cancelled.")

    def close(self) -> None:
        self.cancel()
        self._dismiss(list(self._seats))

    def _dismiss(self, seats: list[Seat]) -> None:
        for seat in seats:
            seat.tasks.put(None)
        for seat in seats:
            while seat.thread.is_alive():
                self.watch()
                seat.thread.join(0.02)
            self._seats.remove(seat)


def cores() -> int:
    """Return how many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
