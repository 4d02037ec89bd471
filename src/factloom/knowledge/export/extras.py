"""The libraries that only some exports need."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from factloom.knowledge.errors import KnowledgeError


class MissingExtraError(KnowledgeError, ImportError):
    """A library of one of factloom's extras is not installed."""


@contextmanager
def extra(name: str) -> Iterator[None]:
    """Turn a failed import into a message that says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f'This needs {error.name}, which is not installed. Add it with: pip install "factloom[{name}]"'
        ) from error
