"""Telling when a build's sources have changed.

It looks again and again, as a build does, since a network drive sends no notice of another machine's edits.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from factloom.build.config import FILE_NAME, PATH_OPTIONS, is_script
from factloom.build.ingest import selection_of
from factloom.build.planning import Build
from factloom.engine import PipelineDefinitionError
from factloom.knowledge import corrections
from factloom.sources.folders import path_of
from factloom.sources.local import walk_of
from factloom.sources.specs import spec_of, sqlite_file

SHORTEST_PAUSE = 0.3
PAUSE_FOR_A_LOOK = 10  # so that watching takes at most a tenth of a core
LONGEST_SETTLING = 5.0


def changes(prepare: Callable[[], Build], workspace: Path) -> Iterator[None]:
    """Yield at once, and then whenever a build is due. A change made during one build brings the next."""
    watched = _Watched(prepare(), workspace)
    built = watched.look()
    while True:
        yield
        with suppress(PipelineDefinitionError):  # the build has said what is wrong
            watched = _Watched(prepare(), workspace)  # the configuration may have changed
        due = time.monotonic() + watched.longest_wait
        while (seen := watched.look()) == built and time.monotonic() < due:
            pass
        built = seen if seen == built else _settled(seen, watched)


def _settled(seen: int, watched: _Watched) -> int:
    """Wait for a save or a copy to end, though not for a file that never rests."""
    deadline = time.monotonic() + LONGEST_SETTLING
    while (again := watched.look()) != seen and time.monotonic() < deadline:
        seen = again
    return again


class _Watched:
    """Every file that has a say in a build."""

    def __init__(self, build: Build, workspace: Path) -> None:
        want, config = build
        self._workspace, self._selection = workspace, selection_of(config, want)
        self._specs = list(map(spec_of, want.sources))
        settings = [want.memory.config or str(Path(FILE_NAME).absolute())]
        settings += (path for option in PATH_OPTIONS for path in getattr(config, option))
        settings += map(str, filter(is_script, config.steps))
        absent = (key for key in want.invalid if not os.path.lexists(path_of(key, workspace)))
        settings += absent  # they may yet come
        self._settings = [path_of(name, workspace) for name in settings]
        self._settings.append(workspace / corrections.FILE_NAME)
        is_remote = not all(spec.path for spec in self._specs)
        self.longest_wait = config.web.watch_interval if is_remote else float("inf")
        self._pause = 0.0

    def look(self) -> int:
        """Return, at a modest pace, a number that stands for the state of the files."""
        time.sleep(self._pause)
        started = time.monotonic()
        walk = walk_of((spec for spec in self._specs if spec.path), self._workspace, self._selection)
        found = [*walk.files.values(), *self._others()]
        stamps = frozenset((path, s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino) for path, s in found)
        self._pause = max(SHORTEST_PAUSE, PAUSE_FOR_A_LOOK * (time.monotonic() - started))
        return hash((stamps, frozenset(walk.failed)))

    def _others(self) -> Iterator[tuple[str, os.stat_result]]:
        lists = [path_of(spec.urls, self._workspace) for spec in self._specs if spec.urls]
        databases = [sqlite_file(spec.url or "", self._workspace) for spec in self._specs]
        for path in filter(None, [*self._settings, *lists, *databases]):
            with suppress(OSError, ValueError):
                yield str(path), path.stat()
