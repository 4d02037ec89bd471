"""Which side of a conflict to prefer: the user's choice, then source priority, then independent sources."""

from __future__ import annotations

from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from msgspec.structs import astuple

from factloom.knowledge import facts, terms
from factloom.knowledge.infer.proofs import Prover, leaves
from factloom.knowledge.ontology import stored
from factloom.knowledge.terms import Triple
from factloom.records import Fact, Proof

Rivals = Mapping[Triple, set[Triple]]
"""Each side of a conflict, with the sides that contradict it."""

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

    def rank(self, rivals: Rivals) -> tuple[list[Fact], str]:
        """Return the facts, the best supported first, and why that one beats its rivals ("" if not)."""
        proofs = {side: proof for side in rivals if (proof := self._prover.prove(side))}
        texts = {side: set(self._sources(proof).values()) for side, proof in proofs.items()}
        support = {
            side: self._support(side, proof, [texts[ally] for ally in proofs.keys() - rivals[side] - {side}])
            for side, proof in proofs.items()
        }
        order = sorted(proofs, key=lambda s: (support[s], proofs[s].confidence, proofs[s].id), reverse=True)
        ranked = [Fact(*astuple(proofs[side])[:-2]) for side in order]
        if not (second := next((side for side in order if side in rivals[order[0]]), None)):
            return ranked, ""
        compared = zip(_GROUNDS, support[order[0]], support[second], strict=True)
        return ranked, next((grounds for grounds, its, other in compared if its != other), "")

    def _support(self, triple: Triple, proof: Proof, allies: list[set[str]]) -> _Support:
        """An inferred fact is as well supported as the least supported fact that it rests on.

        The sources of a side that agrees with it count too: "1867" speaks for "7 November 1867" against 1868.
        """
        query = "SELECT 1 FROM verdict WHERE s = ? AND p = ? AND o = ? AND kind = 'prefer'"
        stated = [self._sources(leaf) for leaf in leaves(proof)]
        priority = min(max(map(self._priority_of, sources), default=0) for sources in stated)
        independent = min(len(set(sources.values()).union(*allies)) for sources in stated)
        return _Support(bool(self.snapshot.value(query, *triple)), priority, independent)

    def _sources(self, fact: Fact) -> dict[str, str]:
        """Return the sources that state a fact, each with the digest that it shares with its copies."""
        rows = self.snapshot.db.execute(
            """SELECT key, digest FROM evidence CROSS JOIN claim ON claim.id = evidence.claim
               CROSS JOIN source ON source.id = claim.source WHERE s = ? AND p = ? AND o = ?""",
            [terms.find(self.snapshot.db, term) for term in facts.terms_of(fact)],
        )
        return dict(rows)

    def _priority_of(self, key: str) -> int:
        listed = (place for place, pattern in enumerate(self._priority) if _matches(key, pattern))
        return len(self._priority) - next(listed, len(self._priority))


def _matches(key: str, pattern: str) -> bool:
    """Say whether a source is, lies in or fits a pattern, which may start at any folder of its key."""
    stem = pattern.removeprefix("./").strip("/")
    return f"/{stem}/" in f"/{key}/" or fnmatchcase(f"/{key}/", f"*/{stem}/*")
