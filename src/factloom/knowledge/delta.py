"""What changed between two versions, for a consumer that keeps something else in step with the graph."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from factloom.knowledge.base import KnowledgeBase
from factloom.knowledge.draft import Draft
from factloom.knowledge.snapshot import Snapshot
from factloom.records import Change, Fact


@dataclass(frozen=True)
class Delta:
    """The facts added and removed between two versions. Iterating streams them as `Change`s, removals first.

    With `full`, the base is the empty graph: a consumer should drop whatever it holds from before.
    """

    workspace: Path
    base_version_id: int
    target_version_id: int

    @property
    def full(self) -> bool:
        return self.base_version_id == 0

    def __iter__(self) -> Iterator[Change]:
        with KnowledgeBase(self.workspace) as kb:
            yield from kb.iter_diff(self.base_version_id, self.target_version_id)

    @cached_property
    def added(self) -> list[Fact]:
        return [change.fact for change in self if change.change == "added"]

    @cached_property
    def removed(self) -> list[Fact]:
        return [change.fact for change in self if change.change == "removed"]


def pending(workspace: Path, consumer: str, base: int | None = None, target: int | None = None) -> Delta:
    """Return the changes up to `target`, or the latest version, since `base` or what a consumer last saw."""
    with Snapshot(workspace, target) as snapshot:
        identity, seen = snapshot.recall(_cursor(consumer)) or (None, 0)
        if base is None:  # after an erasure, the old versions are no longer what the consumer saw
            base = seen if identity == snapshot.recall("identity") else 0
        return Delta(snapshot.workspace, base, snapshot.version)


def acknowledge(delta: Delta, consumer: str) -> None:
    """Note that a consumer has taken in a delta."""
    with Draft(delta.workspace) as draft:
        draft.remember(_cursor(consumer), (draft.recall("identity"), delta.target_version_id))


def _cursor(consumer: str) -> str:
    return f"consumed by {consumer}"
