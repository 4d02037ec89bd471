"""Run rules backwards in any version: find the ways in which a triple follows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from factloom.knowledge import terms
from factloom.knowledge.infer import rulebook
from factloom.knowledge.infer.joins import Joins, ordered
from factloom.knowledge.infer.rules import Helper, Pattern, Rule, Slot, variable, variables
from factloom.knowledge.snapshot import Snapshot
from factloom.knowledge.terms import Triple

Values = dict[str, int]


class Belief(NamedTuple):
    """A fact or a lemma. It is `given` if a source or the ontology alone is enough for it."""

    triple: Triple
    confidence: float
    given: bool
    is_fact: bool


class Derivation(NamedTuple):
    """A rule, its place in the rulebook, and what matches its body, in the body's order."""

    rank: int
    rule: Rule
    premises: tuple[Belief, ...]


class Matcher:
    """Matches patterns in the facts and lemmas of a snapshot."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.joins = Joins(snapshot.db, lambda term: terms.find(snapshot.db, term) or 0)
        self._rules: dict[bool, list[tuple[int, Rule, list[Pattern]]]] = {False: [], True: []}
        for rank, rule in enumerate(rulebook.rules_of(snapshot)):
            if all(map(self._occurs, rule.body)):
                order = list(ordered(rule.body, variables(*rule.head)))
                self._rules[rule.is_transitive].append((rank, rule, order))

    def find(self, *triple: int | None) -> Iterator[Belief]:
        """Yield the beliefs with this subject, predicate and object. None matches anything."""
        where = " AND ".join(
            f"{column} = ?{n}" for n, column in enumerate("spo", 1) if triple[n - 1] is not None
        )
        rows = self.snapshot.db.execute(
            f"""SELECT s, p, o, confidence, NOT inferred, TRUE, ?3 FROM fact WHERE {where or "TRUE"} UNION ALL
                SELECT s, p, o, confidence, confidence > 1, FALSE, ?3 FROM lemma WHERE {where or "TRUE"}""",
            triple,
        )
        return (Belief(row[:3], *row[3:6]) for row in rows)

    def derivations(
        self, triple: Triple, least: float = 0.0, *, transitive: bool = False
    ) -> Iterator[Derivation]:
        """Yield each way in which the transitive rules, or the others, give a triple this surely."""
        for rank, rule, order in self._rules[transitive]:
            start = self._unify(rule.head, triple, {})
            if start is not None and self._passes(rule, start):
                for values, matched in self._match(order, start, max(least, rule.least)):
                    if self._passes(rule, values):
                        yield Derivation(rank, rule, tuple(matched[pattern] for pattern in rule.body))

    def _passes(self, rule: Rule, values: Values) -> bool:
        """Test those of a rule's conditions whose variables all have values."""
        ready = (test for test in rule.conditions if variables(*test.arguments) <= values.keys())
        return all(self.joins.passes(test, values) for test in ready)

    def _occurs(self, pattern: Pattern) -> bool:
        _, predicate, object_ = map(self.joins.constant, pattern)
        return predicate is None or any(self.find(None, predicate, object_))

    def _match(
        self, patterns: Sequence[Pattern], values: Values, least: float
    ) -> Iterator[tuple[Values, dict[Pattern, Belief]]]:
        if not patterns:
            yield values, {}
            return
        pattern = patterns[0]
        for belief in self.find(*(self._value(slot, values) for slot in pattern)):
            if (
                belief.confidence >= least
                and (more := self._unify(pattern, belief.triple, values)) is not None
            ):
                for final, matched in self._match(patterns[1:], more, least):
                    yield final, matched | {pattern: belief}

    def _value(self, slot: Slot, values: Values) -> int | None:
        if (name := variable(slot)) is None:
            return self.joins.constant(slot)
        return -values[name] if isinstance(slot, Helper) and name in values else values.get(name)

    def _unify(self, pattern: Pattern, triple: Triple, values: Values) -> Values | None:
        more = dict(values)
        for slot, number in zip(pattern, triple, strict=True):
            if name := variable(slot):
                more.setdefault(name, abs(number))
            if self._value(slot, more) != number:
                return None
        return more
