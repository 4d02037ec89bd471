"""Replies that were slow to make, kept for the next visitor: a hub's page, the overview, a first letter."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Hashable

_SLOW_SECONDS = 0.005
_MOST_BYTES = 4 << 20


class Kept:
    """The slow replies that were last asked for, up to a total size."""

    def __init__(self) -> None:
        self._replies: dict[Hashable, bytes] = {}
        self._size = 0
        self._lock = threading.Lock()

    def fetch(self, key: Hashable, make: Callable[[], bytes]) -> bytes:
        """Return the reply that is kept under a key, or else make it."""
        with self._lock:
            if (reply := self._replies.pop(key, None)) is not None:
                return self._replies.setdefault(key, reply)
        began = time.thread_time()
        reply = make()
        if time.thread_time() - began > _SLOW_SECONDS:
            self._keep(key, reply)
        return reply

    def _keep(self, key: Hashable, reply: bytes) -> None:
        with self._lock:
            if key not in self._replies:
                self._replies[key] = reply
                self._size += _weight(reply)
            while self._size > _MOST_BYTES:
                self._size -= _weight(self._replies.pop(next(iter(self._replies))))


def _weight(reply: bytes) -> int:
    return len(reply) + 1000  # and its key
