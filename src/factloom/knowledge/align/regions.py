"""Countries and states, by which towns of one name are told apart."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

from factloom.knowledge.align.keys import LOCATION, key, slug


@lru_cache(4096)
def region_of(label: str) -> str | None:
    """Return a country's or state's path, such as `United-States/Texas`."""
    return _regions().get(key(label, LOCATION))


def contains(outer: str, inner: str) -> bool:
    """Say whether one path is, or lies around, another. The empty path lies around all."""
    return not outer or f"{inner}/".startswith(f"{outer}/")


def innermost(paths: Iterable[str]) -> list[str]:
    """Return the paths that lie around no other."""
    distinct = set(paths)
    return sorted(path for path in distinct if not any(contains(path, other) for other in distinct - {path}))


@cache
def _regions() -> dict[str, str]:
    regions: dict[str, str] = {}
    for line in Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines():
        country, _, entries = line.rpartition("/")
        for entry in () if line.startswith("#") else entries.split(", "):
            names = entry.split("|")
            path = "/".join(slug(part) for part in (country, names[0]) if part)
            regions |= {key(name, LOCATION): path for name in names}
    return regions
