"""What the stages of one run share."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from factloom.engine.events import Event
from factloom.engine.graph import DependencyGraph
from factloom.engine.options import RunOptions
from factloom.engine.retry import RetryPolicy
from factloom.engine.reuse.checkpoints import Checkpoints
from factloom.engine.work.tasks import Output


class RunContext(Struct, kw_only=True):
    """`token` is the same for a run and those that resume it. `nonce` is this run's alone."""

    pipeline: str
    graph: DependencyGraph
    workspace: Path
    options: RunOptions
    policy: RetryPolicy
    forced: frozenset[str]
    store: Checkpoints
    emit: Callable[[Event], None]
    token: str
    nonce: str
    dry_run: bool
    inputs: dict[str, Output] = {}
    has_no_data: bool = False
    stop_reason: str | None = None
    """Set by a stage that stops the run."""


def is_empty(output: Output) -> bool:
    """Return whether a collection has no item, not even a failed one."""
    return output.size == 0 and not (output.contents and output.contents.failed)
