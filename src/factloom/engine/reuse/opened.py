"""Seeing which files a stage opens, through an audit hook."""

from __future__ import annotations

import os
import sys
from functools import cache
from typing import Any

from factloom.engine.notes import Notes, current, only_call

_EVENTS = frozenset({"open", "os.listdir", "os.scandir"})
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
_OWN_FOLDER = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
_SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/", "/usr/share/", "/usr/lib/")
# What the import system and tracebacks read is code, which the fingerprint holds in its own way.
_CODE_READERS = ("importlib", "_frozen_importlib", "zipimport", "tokenize", "linecache", "tempfile")


@cache
def watch_opens() -> None:
    """Start noting opened files for whichever stage is running. A hook cannot be taken out again."""
    sys.addaudithook(_hook)


def dependencies(notes: Notes) -> set[str]:
    """Return the paths on which a call's result rests: those it read, and did not write itself."""
    ours = (*_ignored(), os.path.join(notes.workspace, ""))
    read = {path for path in notes.read - notes.written if not (path + os.sep).startswith(ours)}
    return {path for path in read if "-packages" + os.sep not in path} | notes.tracked


def _hook(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS:
        return
    notes = current.get() or only_call[0]
    if notes is None or notes.volatile or isinstance(arguments[0], int):
        return
    path = os.path.abspath(os.fsdecode(arguments[0] or "."))
    if event == "open" and arguments[2] & _WRITING:
        notes.written.add(path)
    elif not sys._getframe(1).f_globals.get("__name__", "").startswith(_CODE_READERS):
        notes.read.add(path)


@cache
def _ignored() -> tuple[str, ...]:
    return (*_SYSTEM, *(os.path.join(folder, "") for folder in (os.path.dirname(os.__file__), _OWN_FOLDER)))
