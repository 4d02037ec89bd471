"""Open graphs, lent to one request at a time, each of which runs in a thread."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Literal, TypeVar

from anyio import CapacityLimiter, to_thread

from factloom.knowledge import KnowledgeBase, database

T = TypeVar("T")

Lane = Literal["quick", "slow", "whole", "query", "correction"]
"""Requests wait only for others in their own lane, so no slow query delays a search."""

_QUICK_THREADS = 2
_WIDTHS: dict[Lane, int] = {"slow": 4, "whole": 4, "query": 8, "correction": 1}


class Graphs:
    """The connections to one workspace's graph."""

    def __init__(self, workspace: Path) -> None:
        self.workspace = workspace
        self._quick = ThreadPoolExecutor(_QUICK_THREADS)
        self._lanes = {lane: CapacityLimiter(width) for lane, width in _WIDTHS.items()}
        self._idle: list[tuple[int | None, KnowledgeBase]] = []

    async def call(self, lane: Lane, work: Callable[[KnowledgeBase], T]) -> T:
        """Run `work` on the graph as it was last published."""
        return await self.run(lane, lambda: self._lend(work))

    async def run(self, lane: Lane, work: Callable[[], T]) -> T:
        """Run work that needs no graph."""
        if lane == "quick":  # a pool costs less a call, but an exit waits for it, so slow work stays out
            return await asyncio.get_running_loop().run_in_executor(self._quick, work)
        return await to_thread.run_sync(work, limiter=self._lanes[lane])

    def _lend(self, work: Callable[[KnowledgeBase], T]) -> T:
        inode = self._inode()
        kb = self._take(inode)
        try:
            return work(kb)
        finally:
            self._idle.append((inode, kb))

    def _take(self, inode: int | None) -> KnowledgeBase:
        with suppress(IndexError):
            while True:
                opened, kb = self._idle.pop()
                if opened == inode:
                    return kb
                kb.close()  # it would go on showing a file that was deleted or replaced
        return KnowledgeBase(self.workspace)

    def _inode(self) -> int | None:
        try:
            return (self.workspace / database.FILE_NAME).stat().st_ino
        except OSError:
            return None
