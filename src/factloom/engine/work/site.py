"""A run's foothold on one Dask worker: a pool of processes, so limits and blame are as on one machine."""

from __future__ import annotations

from asyncio import to_thread
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory, mkdtemp
from threading import Lock, Thread
from time import monotonic, sleep

from msgspec import Struct
from msgspec.structs import replace

from factloom.engine.files import File
from factloom.engine.reuse.hashes import stamp_of
from factloom.engine.values import Ref
from factloom.engine.work.pool import Pool
from factloom.engine.work.tasks import Reply, Task

IDLE_SECONDS = 30
"""A site with no task for this long closes, since its coordinator may have been killed."""


class Enclosed(Struct):
    """A file that travels with its content."""

    file: File
    content: bytes

    @property
    def weight(self) -> int:
        return len(self.content)


class _Site:
    def __init__(self, run: str) -> None:
        self.replies: dict[Task, SimpleQueue[Reply]] = {}
        self.pool = Pool(lambda task, reply: self.replies.pop(task).put(reply), size=1)
        Thread(target=self._watch, args=(run,), daemon=True).start()

    def _watch(self, run: str) -> None:
        busy = monotonic()
        while True:
            with _lock:
                if _sites.get(run) is not self:
                    return
                self.pool.watch()
                busy = monotonic() if self.replies else busy
                if monotonic() > busy + IDLE_SECONDS:
                    _sites.pop(run).pool.close()
            sleep(0.05)


_sites: dict[str, _Site] = {}
_lock = Lock()


def perform(run: str, packed_job: bytes, task: Task) -> Reply:
    """Run a task in one of this machine's worker processes."""
    with TemporaryDirectory(prefix="factloom-") as folder:
        task.items = [(key, tuple(_on_disk(ref, folder) for ref in refs)) for key, refs in task.items]
        with _lock:
            site = _sites[run] = _sites.get(run) or _Site(run)
            site.pool.packed.jobs[task.job.stage.name] = packed_job
            replies = site.replies[task] = SimpleQueue()
            site.pool.submit(task)
        return replies.get()


async def close(run: str) -> None:
    """End a run's processes here, releasing their resources. Dask calls this on its worker's event loop."""
    await to_thread(_close, run)


def _close(run: str) -> None:
    with _lock:
        if site := _sites.pop(run, None):
            site.pool.close()


def _on_disk(ref: Ref, folder: str) -> Ref:
    digest, data = ref
    if not isinstance(data, Enclosed):
        return ref
    path = Path(mkdtemp(dir=folder), data.file.path.name)
    path.write_bytes(data.content)
    return digest, replace(data.file, location=str(path), stamp=stamp_of(path.stat()))
