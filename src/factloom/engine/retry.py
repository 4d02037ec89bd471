"""Which faults are worth another try, and how long to wait before it."""

from __future__ import annotations

import time
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from contextlib import suppress
from datetime import timedelta
from typing import Any, TypeVar, cast

from msgspec import Struct

from factloom.engine.errors import PipelineDefinitionError

T = TypeVar("T")

LONGEST_WAIT = 3600.0
"""A service that asks for a longer pause than this is taken to be down."""

# By name, since importing httpx, requests, urllib and aiohttp to ask them would be slow.
_NETWORK_ERRORS = frozenset(
    {"ConnectionError", "TimeoutError", "gaierror", "IncompleteRead", "Timeout", "ChunkedEncodingError"}
    | {"NetworkError", "TimeoutException", "RemoteProtocolError", "ClientConnectionError"}
    | {"APIConnectionError"}
)


class RetryPolicy(Struct, frozen=True, forbid_unknown_fields=True):
    """Exponential backoff with jitter. `retry_on` names exception classes; by default, passing faults."""

    max_retries: int = 3
    base_delay: float = 0.5
    max_delay: float = 30.0
    retry_on: tuple[type[BaseException] | str, ...] | type[BaseException] | None = None

    def __post_init__(self) -> None:
        for name in ("max_retries", "base_delay", "max_delay"):
            value = getattr(self, name)
            if not isinstance(value, int | float) or not 0 <= value < float("inf"):
                raise PipelineDefinitionError(
                    f"A retry policy's {name} is a number from 0 up, not {value!r}."
                )
        if not all(isinstance(kind, type | str) for kind in self._kinds):
            raise PipelineDefinitionError(
                f"A retry policy's retry_on holds exception classes or their names, not {self.retry_on!r}."
            )

    @property
    def _kinds(self) -> Iterable[type | str]:
        if isinstance(self.retry_on, tuple | list | set):
            return self.retry_on
        return () if self.retry_on is None else (self.retry_on,)

    @property
    def names(self) -> list[str]:
        """The names of the exception classes in `retry_on`."""
        return [kind if isinstance(kind, str) else kind.__name__ for kind in self._kinds]

    def covers(self, error: BaseException) -> bool:
        """Return whether an error is worth another try."""
        if self.retry_on is None:
            return is_passing(error)
        return least_wait(error) is not None or not _class_names(error).isdisjoint(self.names)

    def delay(self, retries: int, at_least: float | None = None) -> float | None:
        """Return the wait after `retries` earlier retries, or None if it is time to give up."""
        from random import uniform

        if retries >= self.max_retries or (at_least or 0) > LONGEST_WAIT:
            return None
        ceiling = min(self.base_delay * 2.0 ** min(retries, 64), self.max_delay)
        return max(uniform(ceiling / 2, ceiling), at_least or 0)


def is_passing(error: BaseException) -> bool:
    """Return whether an error may go away by itself: a lost connection, a 429 or a 5xx."""
    if hasattr(error, "passing"):
        return bool(error.passing)
    if (status := _status(error)) is not None:
        return status in (408, 429) or status >= 500
    wrapped = getattr(error, "reason", None)  # urllib's way
    if isinstance(wrapped, BaseException):
        return is_passing(wrapped)
    return not _NETWORK_ERRORS.isdisjoint(_class_names(error))


def least_wait(error: BaseException) -> float | None:
    """Return the pause that a rate limit asks for, or None if the error is not one."""
    if (asked := getattr(error, "retry_after", None)) is not None:
        return retry_after(str(asked.total_seconds() if isinstance(asked, timedelta) else asked))
    headers = getattr(_response(error), "headers", None)
    if hasattr(headers, "get") and (asked := headers.get("Retry-After")):  # type: ignore[union-attr]
        return retry_after(str(asked))
    return 0 if _status(error) == 429 else None


def retry_after(header: str) -> float:
    """Return the seconds that a Retry-After header asks for, whether as a number or as a date."""
    from datetime import UTC
    from email.utils import parsedate_to_datetime

    with suppress(ValueError):
        return max(0.0, float(header))
    with suppress(ValueError):
        when = parsedate_to_datetime(header)  # an HTTP date is in GMT, even in the form that names no zone
        return max(0.0, when.replace(tzinfo=when.tzinfo or UTC).timestamp() - time.time())
    return 0.0


def fetch_with_backoff(
    fetch: Callable[[], T], policy: RetryPolicy | None = None, *, sleep: Callable[[float], None] | None = None
) -> T:
    """Call `fetch` until it returns, waiting as the policy says. The last error is raised.

    If `fetch` is async, await what this returns.
    """
    policy, retries = policy or RetryPolicy(), 0
    while True:
        try:
            value = fetch()
            return cast(T, _awaited(value, fetch, policy)) if isinstance(value, Coroutine) else value
        except Exception as error:
            (sleep or time.sleep)(_delay_or_raise(policy, retries, error))
        retries += 1


async def _awaited(first: Awaitable[T], fetch: Callable[[], Any], policy: RetryPolicy) -> T:
    from asyncio import sleep

    retries = 0
    while True:
        try:
            return await (fetch() if retries else first)
        except Exception as error:
            await sleep(_delay_or_raise(policy, retries, error))
        retries += 1


def _delay_or_raise(policy: RetryPolicy, retries: int, error: Exception) -> float:
    delay = policy.delay(retries, least_wait(error)) if policy.covers(error) else None
    if delay is None:
        raise error
    return delay


def _class_names(error: BaseException) -> set[str]:
    return {kind.__name__ for kind in type(error).__mro__}


def _response(error: BaseException) -> object:
    response = getattr(error, "response", None)
    return error if response is None else response


def _status(error: BaseException) -> int | None:
    statuses = (getattr(_response(error), name, None) for name in ("status_code", "status"))
    return next((status for status in statuses if isinstance(status, int) and 400 <= status < 600), None)
