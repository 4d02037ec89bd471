"""Waiting for several servers at once."""

from collections.abc import Callable, Sequence
from multiprocessing.pool import ThreadPool
from typing import TypeVar

THREADS = 8
T = TypeVar("T")
R = TypeVar("R")


def at_once(function: Callable[[T], R], things: Sequence[T], threads: int = THREADS) -> list[R]:
    """Return a function's result for each thing, in order."""
    # These threads are daemons, so an interrupted build does not wait for a slow server.
    with ThreadPool(threads) as pool:
        work = pool.map_async(function, things, chunksize=1)
        while not work.ready():
            work.wait(0.1)  # a stop cannot reach a thread that is blocked
        return work.get()
