"""The shallowest proof of a fact, found when it is asked for. It depends on the version alone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from msgspec.structs import asdict

from factloom.knowledge import facts
from factloom.knowledge.infer.matches import Belief, Derivation, Matcher
from factloom.knowledge.infer.paths import Paths
from factloom.knowledge.snapshot import Snapshot
from factloom.knowledge.terms import Triple
from factloom.records import Proof


def prove(snapshot: Snapshot, triple: Triple, max_evidence: int | None = None) -> Proof | None:
    """Return a fact with its evidence or, if it is inferred, with the tree of what it follows from."""
    return Prover(snapshot, max_evidence).prove(triple)


def leaves(proof: Proof) -> Iterator[Proof]:
    """Yield the stated facts in which a proof ends."""
    waiting, seen = [proof], set()
    while waiting:
        if (step := waiting.pop()).id not in seen:
            seen.add(step.id)
            waiting += step.premises
            if not step.premises:
                yield step


class Prover:
    """Proves facts of one snapshot, with at most `max_evidence` quotes for each stated fact."""

    def __init__(self, snapshot: Snapshot, max_evidence: int | None = None) -> None:
        self.snapshot, self._max_evidence = snapshot, max_evidence

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.snapshot)

    @cached_property
    def _paths(self) -> Paths:
        return Paths(self.matcher)

    def prove(self, triple: Triple) -> Proof | None:
        fact = next(facts.load(self.snapshot, [triple], self._max_evidence), None)
        if fact is None:
            return None
        if not fact.inferred:
            return Proof(**asdict(fact))
        steps = _Search(self.matcher, self._paths, Belief(triple, fact.confidence, False, True)).steps()
        proofs: dict[Triple, Proof] = {}
        for goal, step in steps.items():
            if goal.is_fact:
                proofs[goal.triple] = self._explained(goal, step, steps, proofs)
        return proofs.get(triple) or Proof(**asdict(fact))

    def grounds(self, premises: Iterable[Belief]) -> Iterator[Belief]:
        """Yield the facts and axioms among some beliefs, and those that the others stand for."""
        for premise in premises:
            is_step = not (premise.is_fact or premise.given)
            yield from _unfolded(
                [premise], _Search(self.matcher, self._paths, premise).steps() if is_step else {}
            )

    def _explained(
        self, goal: Belief, step: Derivation, steps: dict[Belief, Derivation], proofs: dict[Triple, Proof]
    ) -> Proof:
        grounds = dict.fromkeys(_unfolded(step.premises, steps))
        premises = (proofs.get(g.triple) or self.prove(g.triple) for g in grounds if g.is_fact)
        [fact] = facts.load(self.snapshot, [goal.triple])
        rule = self.cite(step.rule.name, grounds)
        return Proof(**asdict(fact), rule=rule, premises=tuple(filter(None, premises)))

    def cite(self, rule: str, grounds: Iterable[Belief]) -> str:
        """Name a rule, and what the ontology gave it. Lists and restrictions have no names to cite."""
        axioms = (g.triple for g in grounds if not g.is_fact and g.triple[1] > 0)
        nodes = ([facts.node(self.snapshot, term) for term in axiom] for axiom in axioms)
        said = [
            " ".join(n.label for n in axiom)
            for axiom in nodes
            if not any((n.iri or "")[:2] == "_:" for n in axiom)
        ]
        return f"{rule}; the ontology has: {', '.join(said)}" if said else rule


def _unfolded(premises: Iterable[Belief], steps: dict[Belief, Derivation]) -> Iterator[Belief]:
    waiting, seen = list(premises)[::-1], set()
    while waiting:
        premise = waiting.pop()
        if premise.is_fact or premise not in steps:
            yield premise
        elif premise not in seen:
            seen.add(premise)
            waiting += steps[premise].premises[::-1]


def _to_prove(way: Derivation) -> list[Belief]:
    return [premise for premise in way.premises if not premise.given]


class _Search:
    """Goes back from a goal a level at a time, until no deeper level could give a shallower proof."""

    def __init__(self, matcher: Matcher, paths: Paths, goal: Belief) -> None:
        self._matcher, self._paths, self._goal = matcher, paths, goal
        self._ways: dict[Belief, list[Derivation]] = {}
        self._uses: defaultdict[Belief, list[tuple[Belief, Derivation]]] = defaultdict(list)
        self._heights: dict[Belief, float] = {}

    def steps(self) -> dict[Belief, Derivation]:
        """Return the step that gives each conclusion of the proof, premises first."""
        level, depth = {self._goal}, 0
        seen: set[Belief] = set()
        while level and self._height(self._goal) > depth and not (depth == 1 and self._is_nearly_given()):
            for goal in level:
                self._expand(goal)
            seen |= level
            found = {premise for goal in level for way in self._ways[goal] for premise in _to_prove(way)}
            level, depth = found - seen, depth + 1
        chosen: dict[Belief, Derivation] = {}
        waiting = [self._goal] if self._goal in self._heights else []
        while waiting:
            if not (goal := waiting.pop()).given and goal not in chosen:
                best = (way for way in self._ways[goal] if self._height_by(way) == self._heights[goal])
                chosen[goal] = min(best, key=self._content)
                waiting += chosen[goal].premises
        return dict(sorted(chosen.items(), key=lambda step: self._heights[step[0]]))

    def _is_nearly_given(self) -> bool:
        """Try the ways with just one premise to prove. If one step proves it, no other way can be better."""
        for way in self._ways[self._goal]:
            if len(open_ := _to_prove(way)) == 1:
                self._expand(*open_)
        return any(sum(map(self._height, way.premises)) == 1 for way in self._ways[self._goal])

    def _expand(self, goal: Belief) -> None:
        if goal in self._ways:
            return
        self._ways[goal] = list(self._paths.derivations(goal))
        for way in self._ways[goal]:
            for premise in _to_prove(way):
                self._uses[premise].append((goal, way))
        waiting = [(goal, way) for way in self._ways[goal]]
        while waiting:
            conclusion, way = waiting.pop()
            if (height := self._height_by(way)) < self._height(conclusion):
                self._heights[conclusion] = height
                waiting += self._uses[conclusion]

    def _height(self, belief: Belief) -> float:
        return 0 if belief.given else self._heights.get(belief, float("inf"))

    def _height_by(self, way: Derivation) -> float:
        return 1 + max(map(self._height, way.premises))

    def _content(self, way: Derivation) -> tuple[object, ...]:
        work = sum(map(self._height, way.premises))
        return work, way.rank, [self._matcher.joins.term(term) for p in way.premises for term in p.triple]
