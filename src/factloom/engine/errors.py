"""The exceptions that the engine raises, and those with which a stage speaks to it.

The engine goes by attributes, not classes, so code that does not import it can speak too: `passing`,
`retry_after`, `skip`, `fatal`, `stop`, and `expected` for an error that needs no traceback.
"""

from __future__ import annotations

from collections.abc import Iterable


class PipelineDefinitionError(Exception):
    """The pipeline, or the way it was called, is wrong. No work has been done."""


class CyclicDependencyError(PipelineDefinitionError):
    """Stages wait for each other."""

    def __init__(self, cycle: list[str]) -> None:
        super().__init__(f"These stages wait for each other: {' -> '.join(cycle)}")
        self.cycle = cycle


class WorkspaceError(PipelineDefinitionError):
    """The workspace cannot be used."""


class WorkspaceBusyError(WorkspaceError):
    """Another run holds the workspace."""


class CheckpointError(Exception):
    """A saved result cannot be read or written."""

    expected = fatal = True


class Skip(Exception):  # noqa: N818
    """Leave this item out, for the reason given. It is listed, and is not a failure."""

    skip = True


class FatalError(Exception):
    """No item could succeed, as with a wrong key, so the stage fails at once."""

    expected = fatal = True


class StopRun(Exception):  # noqa: N818
    """Stop the run cleanly, keeping its work, as when a budget is spent."""

    expected = stop = True


class RateLimitError(Exception):
    """A service asked for a pause. The whole stage waits for at least `retry_after` seconds."""

    expected = passing = True

    def __init__(self, message: str = "The service's rate limit was hit.", retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after or 0


def flag(error: BaseException, name: str) -> bool:
    """Return whether an exception sets a flag. Some have an `expected` that means something else."""
    return getattr(error, name, False) is True


def hint(name: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the known name nearest to a wrong one, or else lists them."""
    from difflib import get_close_matches

    names = sorted(known)
    if nearest := get_close_matches(str(name), names, 1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Known: {', '.join(names[:20])}." if names else "There are none."
