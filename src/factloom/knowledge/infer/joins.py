"""Rules as SQL: the order in which to match their patterns, and the query that does it."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from factloom.knowledge import terms
from factloom.knowledge.infer import conditions
from factloom.knowledge.infer.rules import Condition, Helper, Pattern, Rule, Slot, variable, variables
from factloom.knowledge.terms import Term

_TYPE = Term(terms.RDF + "type")

Bindings = Mapping[str, str]
"""Each variable's value, as an SQL expression."""


class Step(NamedTuple):
    """A pattern, the table in which it is matched, and the name of that table in the query."""

    pattern: Pattern
    table: str
    alias: str


class Join(NamedTuple):
    """The FROM and WHERE of a query, and expressions for the head and the weakest premise's confidence."""

    clauses: str
    head: str
    confidence: str


def next_pattern(patterns: Iterable[Pattern], bound: set[str]) -> Pattern:
    """Choose the pattern that should have the fewest matches. Among equals, the first written wins."""

    def promise(pattern: Pattern) -> tuple[bool, ...]:
        s, p, o = (variables(slot) <= bound for slot in pattern)
        linked = bool(variables(*pattern) & bound)
        is_membership = pattern[1] == _TYPE  # a class can have any number of members
        return s and p and o, linked, s and p, p and o and not is_membership, p and o, s or o, p

    return max(patterns, key=promise)


def ordered(patterns: Iterable[Pattern], bound: set[str]) -> Iterator[Pattern]:
    waiting = list(patterns)
    while waiting:
        waiting.remove(pattern := next_pattern(waiting, bound))
        bound = bound | variables(*pattern)
        yield pattern


class Joins:
    """Writes rules as SQL for one connection. `number` gives a term's number, or 0 if it has none."""

    def __init__(self, db: sqlite3.Connection, number: Callable[[Term], int]) -> None:
        self.number = cache(number)
        self.term = lru_cache(65_536)(lambda id: _term(db, id))
        self._tests: dict[Condition, int] = {}
        self._by_number: list[Condition] = []
        self._db = db

    def define_functions(self) -> None:
        """Give the connection what the joins call. No other query may be running on it."""
        holds = lru_cache(65_536)(lambda number, *values: self._holds(self._by_number[number], values))
        self._db.create_function("holds", -1, holds, deterministic=True)

    def starting_at(self, rule: Rule, index: int, table: str, skip: str = "") -> Join:
        """Match one pattern in a small table and the others in `belief`, without the test `skip`."""
        first, others = rule.body[index], [*rule.body[:index], *rule.body[index + 1 :]]
        steps, bound = [], set()
        if relation := variable(first[1]):
            # Look at what the schema says of each predicate once, and not once for each of its triples.
            steps.append(Step((relation, first[1], relation), f"{table}_predicate", "kind"))
            bound = {relation}
            while about := [pattern for pattern in others if _is_about(pattern, bound, first)]:
                others.remove(pattern := next_pattern(about, bound))
                steps.append(Step(pattern, "belief", f"t{len(steps)}"))
                bound |= variables(*pattern)
        steps.append(Step(first, table, "first"))
        return self._join(rule, steps + _in_belief(others, bound | variables(*first), len(steps)), skip)

    def ending_at(self, rule: Rule, table: str) -> Join:
        """Match a rule's head in a small table, and its body in `belief`."""
        steps = [Step(rule.head, table, "goal"), *_in_belief(rule.body, variables(*rule.head), 0)]
        return self._join(rule, steps, "")

    def _join(self, rule: Rule, steps: Sequence[Step], skip: str) -> Join:
        bound: dict[str, str] = {}
        where = [test for step in steps for test in self._match(step, bound)]
        weights = [f"{step.alias}.confidence" for step in steps if step.alias not in ("goal", "kind")]
        confidence = f"min({', '.join(weights)})" if len(weights) > 1 else weights[0]
        if any(condition.test == conditions.ANOTHER for condition in rule.conditions):
            confidence = "1"  # for the other value's is not known
        where += [f"{weight} >= {rule.least}" for weight in weights if rule.least]
        where += [self._test(condition, bound) for condition in rule.conditions if condition.test != skip]
        tables = " CROSS JOIN ".join(f"{step.table} {step.alias}" for step in steps)
        head = ", ".join(self.expression(slot, bound) for slot in rule.head)
        return Join(f"FROM {tables} WHERE {' AND '.join(where) or 'TRUE'}", head, confidence)

    def _match(self, step: Step, bound: dict[str, str]) -> Iterator[str]:
        """Yield the tests that a step's row must pass, and bind the variables that it is first to name."""
        for column, slot in zip("spo", step.pattern, strict=True):
            cell, name = f"{step.alias}.{column}", variable(slot)
            if step.alias == "kind" and column != "p":
                continue
            if name is None or name in bound:
                # The plus sign stops the planner from reading the equality backwards.
                yield f"{cell} = +{self.expression(slot, bound)}"
            else:
                bound[name] = f"(-{cell})" if isinstance(slot, Helper) else cell
            if name and column == "p":
                yield f"+{cell} {'<' if isinstance(slot, Helper) else '>'} 0"

    def expression(self, slot: Slot, bound: Bindings) -> str:
        """Write the number of what is in a slot."""
        if isinstance(slot, Helper):
            return f"(-{self.expression(slot.of, bound)})"
        return bound[slot] if isinstance(slot, str) else str(self.number(slot))

    def constant(self, slot: Slot) -> int | None:
        """Return the number of what is in a slot, unless that is a variable."""
        inner = slot.of if isinstance(slot, Helper) else slot
        if isinstance(inner, str):
            return None
        return -self.number(inner) if isinstance(slot, Helper) else self.number(inner)

    def _test(self, condition: Condition, bound: Bindings) -> str:
        if template := conditions.IN_SQL.get(condition.test):
            return template.format(*(f"+{self.expression(slot, bound)}" for slot in condition.arguments))
        if condition not in self._tests:
            self._tests[condition] = len(self._by_number)
            self._by_number.append(condition)
        values = (bound[slot] for slot in condition.arguments if isinstance(slot, str))
        return f"holds({', '.join((str(self._tests[condition]), *values))})"

    def passes(self, condition: Condition, values: Mapping[str, int]) -> bool:
        """Test a condition on the values of one match."""
        if condition.test not in conditions.IN_SQL:
            return self._holds(condition, [values[s] for s in condition.arguments if isinstance(s, str)])
        test = self._test(condition, {name: f":{name[1:]}" for name in values})
        return bool(self._db.execute(f"SELECT {test}", {n[1:]: v for n, v in values.items()}).fetchone()[0])

    def _holds(self, condition: Condition, values: Iterable[int]) -> bool:
        given = map(self.term, values)
        arguments = (next(given) if isinstance(slot, str) else slot for slot in condition.arguments)
        return conditions.ALL[condition.test](*arguments)


def _term(db: sqlite3.Connection, id: int) -> Term:
    return Term(*db.execute("SELECT value, datatype, language FROM term WHERE id = ?", (abs(id),)).fetchone())


def _is_about(pattern: Pattern, bound: set[str], first: Pattern) -> bool:
    """Say whether a pattern only tells more about a predicate."""
    names = variables(*pattern)
    if pattern[1] == _TYPE and not variables(pattern[0]) <= bound:
        return False
    return not variable(pattern[1]) and bool(names & bound) and not names & variables(first[0], first[2])


def _in_belief(patterns: Iterable[Pattern], bound: set[str], start: int) -> list[Step]:
    return [Step(pattern, "belief", f"t{n}") for n, pattern in enumerate(ordered(patterns, bound), start)]
