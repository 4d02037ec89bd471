"""The resources that one worker has set up, and the event loop on which its async code runs."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Coroutine, Mapping
from contextlib import suppress
from threading import Lock, RLock, Thread
from typing import TYPE_CHECKING, Any

from factloom.engine.notes import Notes, notes
from factloom.engine.stage import Resource

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop


class Resources:
    """Sets each resource up on first use, and releases them in the opposite order."""

    def __init__(self) -> None:
        self._held: dict[tuple[str, str], tuple[Any, Any, Notes]] = {}
        self._locks: dict[tuple[str, str], RLock] = {}
        self._loop: AbstractEventLoop | None = None
        self._loop_lock = Lock()

    def get(self, resource: Resource, arguments: Callable[[], Mapping[str, Any]]) -> Any:
        """Return a resource. The files that its set-up opened count for every stage that asks for it."""
        key = resource.__module__, resource.name
        with self._locks.setdefault(key, RLock()):
            if key not in self._held:
                generator = resource.call(arguments())
                self._held[key] = self._advance(generator), generator, notes()
        value, _, at_setup = self._held[key]
        for name in ("read", "written", "tracked"):
            getattr(notes(), name).update(getattr(at_setup, name))
        notes().volatile |= at_setup.volatile
        return value

    def release(self) -> list[str]:
        """Release all, and return a message for each that raised."""
        problems = []
        while self._held:
            (_, name), (_, generator, _) = self._held.popitem()
            try:
                with suppress(StopIteration, StopAsyncIteration):
                    self._advance(generator)
            except Exception as error:
                problems.append(f"Releasing the resource {name!r} raised {type(error).__name__}: {error}")
        if self._loop is not None:
            self._loop.call_soon_threadsafe(self._loop.stop)
        return problems

    def wait_for(self, coroutine: Coroutine[Any, Any, Any]) -> Any:
        """Run a coroutine on the one loop, so that async stages can share async resources."""
        from asyncio import run_coroutine_threadsafe
        from concurrent.futures import wait

        future = run_coroutine_threadsafe(_without_exit(coroutine), self._running_loop())
        try:
            while not wait([future], 0.02).done:
                pass  # a cancelled thread learns of it only when it wakes
            return future.result()
        finally:
            future.cancel()

    def _advance(self, generator: Any) -> Any:
        return self.wait_for(anext(generator)) if inspect.isasyncgen(generator) else next(generator)

    def _running_loop(self) -> AbstractEventLoop:
        from asyncio import new_event_loop

        with self._loop_lock:
            if self._loop is None:
                self._loop = new_event_loop()
                Thread(target=_serve, args=(self._loop,), name="factloom-async", daemon=True).start()
            return self._loop


async def _without_exit(coroutine: Coroutine[Any, Any, Any]) -> Any:
    try:
        return await coroutine
    except (SystemExit, KeyboardInterrupt) as error:  # it would end the loop, and with it every other item
        raise RuntimeError(f"it raised {error!r}") from error


def _serve(loop: AbstractEventLoop) -> None:
    from asyncio import all_tasks, wait

    loop.run_forever()
    if cancelled := all_tasks(loop):
        loop.run_until_complete(wait(cancelled, timeout=1))
    loop.close()
