"""A stage's items that wait for a worker, and the pace at which they may go."""

from __future__ import annotations

import heapq
from collections import deque
from itertools import count
from time import monotonic

from msgspec import Struct

from factloom.engine.files import File
from factloom.engine.options import per_second
from factloom.engine.stage import Stage
from factloom.engine.work.tasks import Item

LARGEST_BATCH = 1000
SMALL_FILE_BYTES = 16 << 10
NEVER = float("inf")


class Again(Struct):
    """An item that goes back, by itself."""

    item: Item
    retries: int = 0
    suspect: bool = False
    alone: bool = False


class Backlog:
    """A backoff waits here, so it holds no worker. A rate limit pauses all, and narrows the stage."""

    def __init__(self, stage: Stage, concurrency: int, seconds: float, batched: bool) -> None:
        self.fresh: deque[Item] = deque()
        self.in_flight = 0
        self._stage, self._seconds, self._batched = stage, seconds, batched
        self.width = concurrency
        self._window = float(concurrency)
        self._gap = 1 / per_second(stage.rate) if stage.rate else 0
        self._not_before = 0.0
        self._waiting: list[tuple[float, int, Again]] = []
        self._due: list[tuple[int, int, Again]] = []
        self._order = count()
        self._pace: float | None = None

    def __bool__(self) -> bool:
        return bool(self.fresh or self._waiting or self._due or self.in_flight)

    def ready_at(self, more_to_come: bool) -> float:
        """Return when the next task may start, as far as is known now."""
        if self.in_flight >= int(self._window):
            return NEVER
        enough = len(self.fresh) >= ((self._stage.batch or 1) if more_to_come else 1)
        soonest = 0 if enough or self._due else self._waiting[0][0] if self._waiting else NEVER
        return max(soonest, self._not_before)

    def next_again(self) -> Again | None:
        """Return the item that goes before any fresh one: of those that are due, the one tried most."""
        while self._waiting and self._waiting[0][0] <= monotonic():
            _, order, again = heapq.heappop(self._waiting)
            heapq.heappush(self._due, (-again.retries, order, again))
        return self._due[0][2] if self._due else None

    def take(self, workers: int) -> list[Item]:
        """Return the next batch, and count it as in flight."""
        self.in_flight += 1
        if self._gap:
            self._not_before = monotonic() + self._gap
        if self._due:
            return [heapq.heappop(self._due)[2].item]
        return [self.fresh.popleft() for _ in range(min(self._batch_size(workers), len(self.fresh)))]

    def _batch_size(self, workers: int) -> int:
        if self._stage.batch:
            return self._stage.batch
        if self._pace is None or self._gap or not self._batched or self._window < self.width:
            return 1
        share = -(-len(self.fresh) // workers)
        most = min(LARGEST_BATCH, self._stage.checkpoint_interval or LARGEST_BATCH)
        return max(1, min(int(self._seconds / self._pace), most, max(share, int(0.002 / self._pace))))

    def put_large_files_first(self) -> None:
        """Keep a large file from being the last, with the other workers idle. Small ones keep their order."""
        self.fresh = deque(sorted(self.fresh, key=_bulk, reverse=True))

    def put_back(self, again: Again, delay: float = 0) -> None:
        heapq.heappush(self._waiting, (monotonic() + delay, next(self._order), again))

    def succeeded(self, items: int, seconds: float) -> None:
        pace = max(seconds / items, 1e-7)
        self._pace = pace if self._pace is None or items > 1 else (self._pace + pace) / 2
        self._window = min(self.width, self._window + items / self._window)

    def slow_down(self, seconds: float) -> None:
        """Pause, then start again with one call at a time."""
        self._not_before = max(self._not_before, monotonic() + seconds)
        self._window = 1

    def clear(self) -> list[Item]:
        """Take out all that waits."""
        items = [*self.fresh, *(again.item for _, _, again in (*self._waiting, *self._due))]
        self.fresh, self._waiting, self._due = deque(), [], []
        return items


def _bulk(item: Item) -> int:
    first = item[1][0][1]
    return first.size // SMALL_FILE_BYTES if isinstance(first, File) else 0
