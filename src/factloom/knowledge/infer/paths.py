"""Prove a transitive conclusion by one path.

A chain of n links can be split into two halves in far too many ways to look at each, and a reader wants the
links in a row anyway.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from factloom.knowledge.infer.matches import Belief, Derivation, Matcher

MAX_DEPTH = 3
"""How many steps of other rules may stand behind one link of a path."""


class Paths:
    """Finds derivations, with those by a transitive rule laid out as paths."""

    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self._links: dict[tuple[Belief, int], bool] = {}
        self._given = cache(lambda *start: [link for link in matcher.find(*start, None) if link.given])

    def derivations(self, goal: Belief) -> Iterator[Derivation]:
        """Yield the ways to a goal that are worth looking at."""
        yield from self._matcher.derivations(goal.triple, goal.confidence, transitive=False)
        halved = list(self._matcher.derivations(goal.triple, goal.confidence, transitive=True))
        paths = (self._shortest(goal, halved, depth) for depth in range(MAX_DEPTH + 1)) if halved else ()
        path = next(filter(None, paths), None)
        if path is None:
            yield from halved
        elif len(path) > 1:
            yield halved[0]._replace(premises=(*halved[0].premises[:-2], *path))

    def _shortest(self, goal: Belief, halved: list[Derivation], depth: int) -> tuple[Belief, ...]:
        start, predicate, end = goal.triple
        between = {way.premises[-1].triple[0] for way in halved} - {start} | {end}
        routes: list[tuple[int, tuple[Belief, ...]]] = [(start, ())]
        for node, route in routes:  # grows as it goes
            found = self._matcher.find(node, predicate, None) if depth else self._given(node, predicate)
            onward = (link for link in found if link.triple[2] in between)
            sound = (
                link for link in onward if link.confidence >= goal.confidence and self._is_link(link, depth)
            )
            for link in sorted(sound, key=lambda link: self._matcher.joins.term(link.triple[2])):
                if link.triple[2] == end:
                    return *route, link
                between.remove(link.triple[2])
                routes.append((link.triple[2], (*route, link)))
        return ()

    def _is_link(self, belief: Belief, depth: int) -> bool:
        """Say whether a belief is given, or follows in so many steps without transitivity."""
        if belief.given or not depth:
            return belief.given
        if (belief, depth) not in self._links:
            ways = self._matcher.derivations(belief.triple, belief.confidence, transitive=False)
            found = any(all(self._is_link(premise, depth - 1) for premise in way.premises) for way in ways)
            self._links[belief, depth] = found
        return self._links[belief, depth]
