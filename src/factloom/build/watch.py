"""Telling when a build's sources have changed.

It looks again and again, as a build does, since a network drive sends no notice of another machine's edits.
"""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from factloom.build.config import Config
from factloom.build.ingest import selection_of
from factloom.build.memory import Named, Wanted, wanted
from factloom.sources.folders import path_of
from factloom.sources.local import walk_of
from factloom.sources.specs import kind_of, spec_of, sqlite_file

SHORTEST_PAUSE = 0.3
PAUSE_FOR_A_LOOK = 10  # so that watching takes at most a tenth of a core
LONGEST_SETTLING = 5.0


def changes(sources: Wanted | Named | Iterable[Named], workspace: Path, config: Config) -> Iterator[None]:
    """Yield at once, and then whenever a build is due. A change made during one build brings the next."""
    want = wanted(workspace, sources)
    is_remote = any(kind_of(spec_of(source)) != "path" for source in want.sources)
    interval = config.web.watch_interval if is_remote else float("inf")
    looks = _looks(want, workspace, config)
    built = next(looks)
    while True:
        yield
        due = time.monotonic() + interval
        while (seen := next(looks)) == built and time.monotonic() < due:
            pass
        built = _settled(seen, looks) if seen != built else seen


def _settled(seen: int, looks: Iterator[int]) -> int:
    """Wait for a save or a copy to end, though not for a file that never rests."""
    deadline = time.monotonic() + LONGEST_SETTLING
    while (again := next(looks)) != seen and time.monotonic() < deadline:
        seen = again
    return again


def _looks(want: Wanted, workspace: Path, config: Config) -> Iterator[int]:
    """Yield, at a modest pace, a number that stands for the state of every file that a build would read."""
    specs, selection = list(map(spec_of, want.sources)), selection_of(config, want)
    paths = [spec for spec in specs if spec.path]
    others = _other_files(want, workspace, config)
    while True:
        started = time.monotonic()
        walk = walk_of(paths, workspace, selection)
        states = {key: status for key, (_, status) in walk.files.items()}
        for path in others:
            with suppress(OSError):
                states[str(path)] = path.stat()
        stamps = ((key, s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino) for key, s in states.items())
        state = hash((frozenset(stamps), frozenset(walk.failed)))
        pause = max(SHORTEST_PAUSE, PAUSE_FOR_A_LOOK * (time.monotonic() - started))
        yield state
        time.sleep(pause)


def _other_files(want: Wanted, workspace: Path, config: Config) -> list[Path]:
    """Return the files that are no documents, but have a say in the graph."""
    specs = list(map(spec_of, want.sources))
    lists = [path_of(spec.urls, workspace) for spec in specs if spec.urls]
    databases = [file for spec in specs if (file := sqlite_file(spec.url or "", workspace))]
    settings = [*config.ontology, *config.rules, *config.shapes, *config.terms]
    own = [path_of(want.memory.config, workspace)] if want.memory.config else []
    return [*lists, *databases, *map(Path, settings), *own, workspace / "corrections.yaml"]
