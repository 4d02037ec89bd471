"""Leaving no process behind when a run is killed, and so cannot end its workers itself."""

from __future__ import annotations

import os
import signal
import sys
from contextlib import suppress
from threading import Lock, Thread

_PR_SET_PDEATHSIG = 1
_STARTS_A_PROCESS = frozenset({"subprocess.Popen", "os.fork", "os.system", "os.posix_spawn"})
# It shares the worker's process group, and its input ends when the worker does.
_GUARD = ["sh", "-c", "trap '' TERM; read line; kill -KILL 0"]


def die_with(parent: int) -> None:
    """Have this process end when its parent does."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
    else:
        Thread(target=_exit_after, args=(parent,), daemon=True).start()


def take_children_along() -> None:
    """Have the programs that this process starts end when it does. It must lead its process group."""
    first = Lock()

    def hook(event: str, _: object) -> None:
        if event in _STARTS_A_PROCESS and first.acquire(blocking=False):
            _start_guard()

    if sys.platform != "win32":
        sys.addaudithook(hook)


def _start_guard() -> None:
    listening, held = os.pipe()
    with suppress(OSError):  # there is no shell, as in some containers
        os.posix_spawn("/bin/sh", _GUARD, {}, file_actions=[(os.POSIX_SPAWN_DUP2, listening, 0)])
    os.close(listening)
    os.register_at_fork(after_in_child=lambda: os.dup2(2, held, inheritable=False))


def _exit_after(parent: int) -> None:
    import psutil

    with suppress(psutil.NoSuchProcess):
        psutil.Process(parent).wait()
    os._exit(1)
