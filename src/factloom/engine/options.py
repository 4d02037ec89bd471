"""The options of a stage and of a run, and the checks on them."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

from factloom.engine.errors import PipelineDefinitionError, hint
from factloom.engine.retry import RetryPolicy

if TYPE_CHECKING:
    from factloom.engine.events import Event

Retry = RetryPolicy | int | Mapping[str, Any] | None


class StageOptions(TypedDict, total=False):
    """What `@stage` takes, and what a subclass of `Stage` sets as attributes."""

    each: bool
    name: str
    depends_on: Sequence[Any]
    priority: float
    timeout: float | None
    memory_limit: int | str | None
    retry: Retry
    concurrency: int | None
    rate: float | str | None
    batch: int | None
    threads: bool
    version: str | int | None
    cache: bool
    checkpoint_interval: int | None
    preview: bool
    allow_failed: bool


class RunOptions(TypedDict, total=False):
    """What `execute`, `start` and `plan` take."""

    workspace: str | os.PathLike[str]
    max_workers: int | None
    timeout: float | None
    fail_fast: bool
    force: bool | str | Iterable[str]
    retry_failed: bool
    report: str | os.PathLike[str] | None
    on_event: Callable[[Event], object] | None
    cluster: str | None
    depth_thresholds: Sequence[int] | None


_UNITS = {"": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40}
_PERIODS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_LEAST_MEMORY = 16 << 20


def check_options(given: Mapping[str, Any], known: Iterable[str], owner: str) -> None:
    """Raise a definition error for an option that is unknown, or whose value makes no sense."""
    for name, value in given.items():
        if name not in known:
            raise PipelineDefinitionError(f"{owner} has no option {name!r}. {hint(name, known)}")
        if value is None or name not in _CHECKS:
            continue
        check, wanted = _CHECKS[name]
        try:
            sound = check(value)
        except (TypeError, ValueError):
            sound = False
        if not sound:
            raise PipelineDefinitionError(f"{owner} needs {wanted} as its {name}, not {value!r}.")


def size_in_bytes(size: int | str) -> int:
    """Read a size such as "512MB" or "2 GiB". Either spelling counts in powers of 1,024."""
    match = re.fullmatch(r"([\d.e+]+) ?([kmgt]?)i?b?", str(size).strip().lower())
    if match is None:
        raise ValueError(size)
    return int(float(match[1]) * _UNITS[match[2]])


def per_second(rate: float | str) -> float:
    """Read a rate such as 5 or "100/min"."""
    count, _, period = str(rate).partition("/")
    unit = period.strip()[:1] or "s"
    if unit not in _PERIODS:
        raise ValueError(rate)
    return float(count) / _PERIODS[unit]


def as_policy(retry: Retry) -> RetryPolicy | None:
    """Read a retry policy from itself, a number of retries, or a mapping of its fields."""
    if isinstance(retry, Mapping):
        check_options(retry, RetryPolicy.__struct_fields__, "A retry policy")
        given: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in retry.items()}
        return RetryPolicy(**given)
    return retry if retry is None or isinstance(retry, RetryPolicy) else RetryPolicy(int(retry))


_COUNT = (lambda value: type(value) is int and value > 0, "a whole number above 0")
_SWITCH = (lambda value: isinstance(value, bool), "true or false")
_CHECKS: dict[str, tuple[Callable[[Any], object], str]] = {
    "name": (lambda value: isinstance(value, str) and value, "some text"),
    "priority": (lambda value: isinstance(value, int | float), "a number"),
    "timeout": (lambda value: value > 0, "seconds above 0"),
    "memory_limit": (lambda value: size_in_bytes(value) >= _LEAST_MEMORY, "a size from '16MB' up"),
    "rate": (lambda value: per_second(value) > 0, "calls a second, or text such as '100/min',"),
    "retry": (as_policy, "a RetryPolicy or a number of retries"),
    "on_event": (callable, "a function"),
    "depth_thresholds": (lambda value: all(most >= 0 for most in value), "three rising numbers"),
    **dict.fromkeys(("workspace", "report"), (lambda value: isinstance(value, str | os.PathLike), "a path")),
    **dict.fromkeys(("concurrency", "batch", "checkpoint_interval", "max_workers"), _COUNT),
    **dict.fromkeys(("each", "threads", "cache", "preview", "allow_failed", "fail_fast"), _SWITCH),
}
