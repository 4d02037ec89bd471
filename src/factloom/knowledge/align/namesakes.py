"""Tell apart the things that share a name and a type, by their documents' hints."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from factloom.knowledge.align.regions import contains, innermost

GENERATION = 20
"""Birth years further apart than this are two people. Nearer ones are a conflict about one."""

DOMINANCE = 3
"""A name with no hint means the namesake that this many times more sources mean than all the others."""


def senses(uses: Mapping[str, int]) -> dict[str, str]:
    """Map each hint, given with its count of sources, to a sense. Sense "" is what the bare name means."""
    paths = _generations(sorted(hint for hint in uses if hint.isdigit()))
    weights: Counter[str] = Counter()
    for hint, count in uses.items():
        weights[paths.get(hint, hint)] += count
    usual = _meaning("", weights)
    meanings = {hint: _meaning(paths.get(hint, hint), weights) for hint in uses}
    return {hint: "" if meaning == usual else meaning for hint, meaning in meanings.items()}


def _generations(years: list[str]) -> dict[str, str]:
    """Map each year to the first of its run of close years."""
    first: dict[str, str] = {}
    for earlier, year in zip([None, *years], years, strict=False):
        first[year] = first[earlier] if earlier and int(year) - int(earlier) <= GENERATION else year
    return first


def _meaning(path: str, weights: Counter[str]) -> str:
    """Return the one namesake within a path, or the one that dominates there, or else the path."""
    rivals = innermost(other for other in weights if contains(path, other))
    best = max(rivals, key=lambda rival: weights[rival])
    return best if weights[best] >= DOMINANCE * sum(weights[r] for r in rivals if r != best) else path
