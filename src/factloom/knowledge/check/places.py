"""Whether two places can both be where something is."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from factloom.knowledge.align import keys, regions

# A town of no known country is hardly in these, as the name more often means a city.
_ALSO_CITIES = {"new york", "washington", "quebec", "singapore", "monaco", "luxembourg"}


def regions_of(places: Sequence[str], hints: Iterable[str]) -> list[str]:
    """Return where a place lies, from the labels of it and those around it, and its documents' hints."""
    said = [*filter(None, map(regions.region_of, places)), *hints]
    return regions.innermost(said or filter(None, map(_region_of_city, places)))


def may_lie_in(inner: str, known: Sequence[str], outer: str, is_place: bool) -> bool:
    """Say whether a thing, which lies in the `known` regions, may be in a country or state.

    Unless it `is_place`, nothing is assumed of it: Chad and Jordan are people too.
    """
    if not (region := regions.region_of(outer)):
        return False
    if own := regions.region_of(inner):
        return regions.contains(region, own)
    if not known:
        return is_place and keys.fold(outer) not in _ALSO_CITIES
    return any(regions.contains(region, path) or regions.contains(path, region) for path in known)


def _region_of_city(label: str) -> str | None:
    return _cities().get(keys.key(label, keys.LOCATION))


@cache
def _cities() -> dict[str, str | None]:
    lines = Path(__file__).with_name("cities.txt").read_text("utf-8").splitlines()
    return {
        keys.key(city, keys.LOCATION): regions.region_of(region)
        for region, _, cities in (line.partition(": ") for line in lines if not line.startswith("#"))
        for city in cities.split(", ")
    }
