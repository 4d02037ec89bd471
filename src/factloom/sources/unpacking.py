"""Containers are opened in a worker process, so one that hangs a parser or eats memory costs only itself."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from factloom.engine import CallError, Isolated
from factloom.sources import containers
from factloom.sources.containers import Outer
from factloom.sources.contents import Contents
from factloom.sources.copy_files import CopyFolder
from factloom.sources.errors import SourceError, UnreachableError
from factloom.sources.options import MIB
from factloom.sources.rules import Rules
from factloom.sources.streams import Budget

MOST_MEMORY = 2048 * MIB


class Unpacker:
    """The unpacking of one build, for any number of threads. Its worker starts with the first container."""

    def __init__(self, folder: CopyFolder, rules: Rules) -> None:
        self._rules, self._unpack = rules, partial(containers.unpack, folder, rules)
        self._worker = Isolated(self._unpack, MOST_MEMORY)

    def unpack(
        self, key: str, name: str, path: str, media_type: str | None = None, *, is_local: bool = False
    ) -> Contents:
        """Copy the documents out of a file. One that is a document itself is copied unless it is local."""
        outer = Outer(key, name, path, media_type, is_local)
        budget = Budget(Path(path).stat().st_size)
        if not containers.may_hold_others(outer, self._rules):
            return self._unpack(outer, budget)
        try:
            return self._worker.call(budget.seconds, outer, budget)
        except CallError as error:
            if error.killed:
                raise SourceError(f"{error} If you trust it, unpack or split it yourself.") from None
            raise UnreachableError(f"It cannot be unpacked: {error}") from None

    def close(self) -> None:
        """End the worker."""
        self._worker.close()
