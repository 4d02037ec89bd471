"""Seeing which files a stage opens, through an audit hook."""

from __future__ import annotations

import os
import stat
import sys
from contextlib import suppress
from functools import cache
from typing import Any

from factloom.engine.notes import Notes, running
from factloom.engine.reuse.hashes import Stamp, stamp_of
from factloom.engine.reuse.libraries import INSTALLED

_EVENTS = frozenset({"open", "os.listdir", "os.scandir"})
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
_OWN_FOLDER = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
_SYSTEM = ("/proc/", "/sys/", "/etc/", "/usr/share/", "/usr/lib/")
# What the import system and tracebacks read is code, which the fingerprint holds in its own way.
_CODE_READERS = ("importlib", "_frozen_importlib", "zipimport", "tokenize", "linecache", "tempfile")


@cache
def watch_opens() -> None:
    """Start noting opened files for whichever stage is running. A hook cannot be taken out again."""
    sys.addaudithook(_hook)


def dependencies(notes: Notes, keeps_state: bool) -> dict[str, Stamp | None]:
    """Return the paths on which a call's result rests: those it read, and did not write itself.

    For a stage that `keeps_state` in the workspace, nothing there counts.
    """
    ours = (*_ignored(), os.path.join(notes.workspace, "")) if keeps_state else _ignored()
    return dict.fromkeys(notes.tracked) | {
        path: stamp
        for path, stamp in notes.read.copy().items()
        if not (path in notes.written or (path + os.sep).startswith(ours) or _is_installed(path))
    }


def was_edited(path: str, stamp: Stamp | None) -> bool:
    """Return whether a file has changed since it was opened, so that its hash is not of what was read."""
    return stamp is not None and _stamp(path) not in (stamp, None)


def _is_installed(path: str) -> bool:
    return not INSTALLED.isdisjoint(path.split(os.sep))


def _stamp(path: str) -> Stamp | None:
    with suppress(OSError):
        if stat.S_ISREG((status := os.stat(path)).st_mode):
            return stamp_of(status)
    return None


def _hook(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or (notes := running()) is None:
        return
    named = arguments[0]
    if notes.volatile or isinstance(named, int) or named in notes.given:
        return
    path = os.path.abspath(os.fsdecode(named or "."))
    if event == "open" and arguments[2] & _WRITING:
        notes.written.add(path)
    elif path not in notes.read:
        opener = sys._getframe(1).f_globals.get("__name__", "")
        if not opener.startswith(_CODE_READERS):
            notes.read[path] = _stamp(path)


@cache
def _ignored() -> tuple[str, ...]:
    return (*_SYSTEM, *(os.path.join(folder, "") for folder in (os.path.dirname(os.__file__), _OWN_FOLDER)))
