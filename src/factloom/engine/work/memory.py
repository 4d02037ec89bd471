"""How much memory a process holds, and whether the machine is running out."""

from __future__ import annotations

from contextlib import suppress
from functools import cache
from pathlib import Path

MEMORY_SHARE = 0.85
_CGROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def memory_of(process: int) -> int:
    """Return a process's resident bytes, or 0 if it is gone."""
    import psutil

    with suppress(psutil.Error):
        return int(psutil.Process(process).memory_info().rss)
    return 0


def is_short_of_memory(held: int, largest: int) -> bool:
    """A worker that is small is not the cause of a shortage, and to kill it would not end one."""
    import psutil

    if largest < _machine_memory() / 50:
        return False
    machine = psutil.virtual_memory()
    return bool(held > MEMORY_SHARE * _machine_memory() or machine.available < machine.total / 20)


@cache
def _machine_memory() -> int:
    import psutil

    limits = [psutil.virtual_memory().total]
    for path in _CGROUP_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    return int(min(limits))
