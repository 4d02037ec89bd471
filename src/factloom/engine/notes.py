"""What a stage tells the engine while it runs, beside its result."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from msgspec import Struct, json

from factloom.engine.reuse.hashes import FileHashes, Stamp

DEFAULT_WORKSPACE = ".factloom"


class Notes(Struct):
    """The surroundings of one call of a stage, and what the call has noted."""

    workspace: Path
    hashes: Callable[[], FileHashes]
    dry_run: bool = False
    metrics: dict[str, float] = {}
    fields: dict[str, Any] = {}
    warnings: list[str] = []
    given: Sequence[str] = ()
    """Where the files lie that are the call's own items, and so are in its fingerprint already."""
    read: dict[str, Stamp | None] = {}
    """The paths that were read, and how each regular file stood when it was opened."""
    written: set[str] = set()
    tracked: set[str] = set()
    held: str | None = None
    """Where some `File` inside the result lies. If it moves, the result points at nothing."""
    volatile: bool = False
    """Whether the result rests on something that its fingerprint does not hold."""


current: ContextVar[Notes | None] = ContextVar("notes", default=None)
only_call: list[Notes | None] = [None]
"""In a worker process, which makes one call at a time, threads that the stage starts note here."""


def running() -> Notes | None:
    """Return the notes of the stage that is running here, if one is."""
    return current.get() or only_call[0]


def notes() -> Notes:
    """Return the running stage's notes. Outside a run they go nowhere, so stages stay callable in tests."""
    return running() or Notes(Path(DEFAULT_WORKSPACE).resolve(), FileHashes)


def add_metrics(**numbers: float) -> None:
    """Add to the run's metrics, which are summed over the work that it does, and stand in its report."""
    add_up(notes().metrics, {name: n if type(n) is int else float(n) for name, n in numbers.items()})


def add_up(totals: dict[str, float], numbers: dict[str, float]) -> None:
    for name, number in numbers.items():
        totals[name] = totals.get(name, 0) + number


def add_to_record(**fields: Any) -> None:
    """Add fields to the run's record. Their values are those that JSON can hold."""
    notes().fields.update(json.decode(json.encode(fields, enc_hook=repr)))


def warn(message: str) -> None:
    """Put a warning in the run's log and report."""
    notes().warnings.append(storable(str(message)))


def track_file(path: str | os.PathLike[str]) -> None:
    """Make the result depend on a file that is read out of Python's sight, by C code or another program."""
    notes().tracked.add(os.path.abspath(path))


def is_dry_run() -> bool:
    """Return whether the running stage is a preview, which must change nothing."""
    return notes().dry_run


def storable(text: str) -> str:
    """Spell out the lone surrogates in a text, which no file can hold."""
    return text.encode(errors="backslashreplace").decode()
