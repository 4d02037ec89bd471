"""How thorough a costly pass can afford to be, given the size of the data."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from msgspec import Struct
from xxhash import xxh3_64_intdigest

from factloom.engine.errors import PipelineDefinitionError
from factloom.engine.items import Items
from factloom.engine.reuse.code import digest

Level = Literal["shallow", "standard", "deep", "archival"]
THRESHOLDS = (100, 5_000, 50_000)
SAMPLE_SIZES = {"deep": 5_000, "archival": 1_000}
STRATEGIES: dict[Level, str] = {
    "shallow": "a quick summary",
    "standard": "every item in full",
    "deep": "a deep sample and a full summary",
    "archival": "a statistical sample and key items",
}


class Depth(Struct, frozen=True):
    """A level of effort, with the reason for it. `sample_size` is None where every item is affordable."""

    level: Level
    reason: str
    strategy: str = ""
    sample_size: int | None = None

    def sample(self, items: Iterable[Any], size: int | None = None) -> Any:
        """Return a sample, in the items' own order: `Items` of `Items`, a dict of a mapping, else a list.

        It is stable: adding or removing one item changes at most one other.
        """
        size = self.sample_size if size is None else size
        members = list(items)
        if size is not None and size < len(members):
            ranks = [xxh3_64_intdigest(digest(member).encode()) for member in members]
            chosen = heapq.nsmallest(size, range(len(members)), key=ranks.__getitem__)
            members = [members[index] for index in sorted(chosen)]
        if isinstance(items, Items):
            return items.select(members)
        return {key: items[key] for key in members} if isinstance(items, Mapping) else members


def choose_depth(n: int, thresholds: Sequence[int] = THRESHOLDS) -> Depth:
    """Return the depth for `n` items. `thresholds` are the most for shallow, standard and deep."""
    if len(thresholds) != len(THRESHOLDS) or list(thresholds) != sorted(thresholds):
        raise PipelineDefinitionError(f"Depth thresholds are three rising numbers, not {thresholds!r}.")
    level = list(STRATEGIES)[sum(n > most for most in thresholds)]
    size = min(SAMPLE_SIZES[level], thresholds[1]) if level in SAMPLE_SIZES else None
    return Depth(level, f"{n:,} item{'' if n == 1 else 's'}", STRATEGIES[level], size)
