"""Which side of a conflict to prefer: the user's choice, then source priority, then independent sources."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from msgspec.structs import astuple

from factloom.knowledge.infer.proofs import Prover
from factloom.knowledge.ontology import stored
from factloom.knowledge.terms import Triple
from factloom.records import Fact, Proof

_GROUNDS = ("you chose it", "its source has priority", "more independent sources state it")


class _Support(NamedTuple):
    """The case for a fact. More is better, and the fields count in this order."""

    chosen: bool
    priority: int
    sources: int


class Policy:
    """Ranks facts of one snapshot."""

    def __init__(self, prover: Prover) -> None:
        self._prover, self.snapshot = prover, prover.snapshot
        self._priority = stored.setting(self.snapshot, "priority")

    def rank(self, triples: Iterable[Triple]) -> tuple[list[Fact], str]:
        """Return the facts, the best supported first, and why that one beats the rest ("" if it does not)."""
        proofs = ((triple, proof) for triple in triples if (proof := self._prover.prove(triple)))
        sides = [(self._support(triple, proof), Fact(*astuple(proof)[:-2])) for triple, proof in proofs]
        sides.sort(key=lambda side: (side[0], side[1].confidence, side[1].id), reverse=True)
        ranked = [fact for _, fact in sides]
        if len(sides) < 2:
            return ranked, ""
        compared = zip(_GROUNDS, sides[0][0], sides[1][0], strict=True)
        return ranked, next((grounds for grounds, best, second in compared if best != second), "")

    def _support(self, triple: Triple, proof: Proof) -> _Support:
        """An inferred fact is as well supported as the least supported fact that it rests on."""
        query = "SELECT 1 FROM verdict WHERE s = ? AND p = ? AND o = ? AND kind = 'prefer'"
        stated = [{evidence.source for evidence in leaf.evidence} for leaf in _leaves(proof)]
        priority = min(max(map(self._priority_of, keys), default=0) for keys in stated)
        return _Support(
            bool(self.snapshot.value(query, *triple)), priority, min(map(self._independent, stated))
        )

    def _priority_of(self, key: str) -> int:
        listed = (place for place, pattern in enumerate(self._priority) if _matches(key, pattern))
        return len(self._priority) - next(listed, len(self._priority))

    def _independent(self, keys: set[str]) -> int:
        """Count sources, but copies of one text only once."""
        return len({self.snapshot.value("SELECT digest FROM source WHERE key = ?", key) for key in keys})


def _matches(key: str, pattern: str) -> bool:
    """Say whether a source is, lies in or fits a pattern, which may start at any folder of its key."""
    stem = pattern.removeprefix("./").strip("/")
    return f"/{stem}/" in f"/{key}/" or fnmatchcase(f"/{key}/", f"*/{stem}/*")


def _leaves(proof: Proof) -> Iterator[Proof]:
    waiting, seen = [proof], set()
    while waiting:
        if (step := waiting.pop()).id not in seen:
            seen.add(step.id)
            waiting += step.premises
            if not step.premises:
                yield step
