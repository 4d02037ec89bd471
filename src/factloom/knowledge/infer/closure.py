"""Keep `belief` closed under the rules, at a cost that follows the change.

What is taken away goes by delete and re-derive: all that could have rested on it is removed, and then what
still has a proof comes back. So facts that only prove each other, in a cycle, go too. What is added spreads
semi-naively: each round joins only the triples that the last one found. A conclusion is as confident as the
weakest premise of its best proof, which does not depend on the order of the work.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import count

from factloom.knowledge import terms
from factloom.knowledge.draft import Draft
from factloom.knowledge.errors import KnowledgeError
from factloom.knowledge.infer.conditions import TOGETHER
from factloom.knowledge.infer.joins import Join, Joins
from factloom.knowledge.infer.rules import Pattern, Rule

STEPS, STEPS_PER_FACT = 2_000_000_000, 5_000
"""The work allowed, in instructions of SQLite, so that a refusal does not depend on the machine."""

_TICK = 100_000
_TRIPLES = "(s INTEGER, p INTEGER, o INTEGER, confidence REAL, PRIMARY KEY (p, o, s)) WITHOUT ROWID"
_SAME = "b.s = t.s AND b.p = t.p AND b.o = t.o"
_REJECTED = f"EXISTS (SELECT 1 FROM verdict b WHERE {_SAME} AND kind = 'reject')"


@contextmanager
def workbench(draft: Draft) -> Iterator[None]:
    """Hold the tables through which `update` is told of a change and tells of its outcome.

    `touched` takes the triples that may have changed, with the confidence at which each is given, or NULL.
    `doubted` takes given triples whose consequences must be looked at again. `changed` gets the triples whose
    row in `belief` may differ from their fact or lemma.
    """
    with ExitStack() as stack:
        for table in ("touched", "doubted", "changed", "delta", "found"):
            stack.enter_context(draft.scratch(table, _TRIPLES))
        stack.enter_context(draft.scratch("delta_predicate", "(p INTEGER PRIMARY KEY)"))
        yield


def update(draft: Draft, rules: Sequence[Rule], effort: float) -> None:
    """Bring `belief` in line with `touched`, unless that takes too many steps for a graph of its size."""
    closure = _Closure(draft, rules)
    size = draft.value(
        "SELECT (SELECT count(*) FROM touched) + (SELECT coalesce(max(facts), 0) FROM version)"
    )
    allowed, ticks = effort * (STEPS + STEPS_PER_FACT * size) / _TICK, count()
    draft.db.set_progress_handler(lambda: next(ticks) > allowed, _TICK)
    try:
        if draft.value("SELECT 1 FROM belief"):
            closure.retract()
        closure.extend()
    except sqlite3.OperationalError:
        if next(ticks) <= allowed:
            raise
        raise KnowledgeError(
            "Inference was stopped, as it grows far faster than the graph. "
            f"It was at the rule “{closure.rule}”. Look for a key that very many things share, or a very "
            "long chain. Mend the data or the ontology, or raise `inference_effort`."
        ) from None
    finally:
        draft.db.set_progress_handler(None, 0)


class _Closure:
    def __init__(self, draft: Draft, rules: Sequence[Rule]) -> None:
        self._draft, self._run, self._rules = draft, draft.db.execute, rules
        self._joins = Joins(draft.db, lambda term: terms.intern(draft.db, term))
        self._joins.define_functions()
        self.rule = ""
        self._plans: dict[tuple[int, int, str], Join] = {}
        self._present: set[tuple[int | None, int | None]] = set()

    def retract(self) -> None:
        """Remove what rested on triples that are gone or weaker, and leave in `found` what still holds."""
        self._run(
            f"""INSERT OR IGNORE INTO doubted SELECT s, p, o, NULL
                FROM touched t CROSS JOIN belief b USING (s, p, o)
                WHERE t.confidence < b.confidence OR t.confidence IS NULL AND (given OR {_REJECTED})"""
        )
        self._run(
            "INSERT INTO delta SELECT s, p, o, b.confidence FROM doubted CROSS JOIN belief b USING (s, p, o)"
        )
        while predicates := self._predicates_in("delta"):
            for join in self._firings(predicates, skip=TOGETHER):
                self._run(
                    f"""INSERT OR IGNORE INTO found SELECT {join.head}, NULL {join.clauses} AND EXISTS (
                            SELECT 1 FROM belief b WHERE (b.s, b.p, b.o) = ({join.head})
                            AND NOT b.given AND b.confidence <= {join.confidence})"""
                )
            self._run("DELETE FROM delta")
            self._run(
                f"""INSERT INTO delta SELECT s, p, o, belief.confidence
                    FROM found t CROSS JOIN belief USING (s, p, o)
                    WHERE NOT EXISTS (SELECT 1 FROM doubted b WHERE {_SAME})"""
            )
            self._run("INSERT INTO doubted SELECT * FROM delta")
            self._run("DELETE FROM found")
        self._run("DELETE FROM belief WHERE (s, p, o) IN (SELECT s, p, o FROM doubted)")
        self._derive_again()

    def _derive_again(self) -> None:
        # A triple that is no longer rejected may have had a proof all along.
        self._run("INSERT OR IGNORE INTO doubted SELECT * FROM touched WHERE confidence IS NULL")
        self._run("INSERT OR IGNORE INTO changed SELECT * FROM doubted")
        self._run("INSERT OR IGNORE INTO changed SELECT t.* FROM touched t CROSS JOIN belief USING (s, p, o)")
        predicates = self._predicates_in("doubted")
        for rule in self._live_rules():
            if self._could_match(rule.head, predicates):
                self._conclude(self._joins.ending_at(rule, "doubted"))

    def extend(self) -> None:
        """Add what is given and what was found, and all that follows."""
        self._run(
            """INSERT INTO delta SELECT t.* FROM touched t LEFT JOIN belief b USING (s, p, o)
               WHERE t.confidence > coalesce(b.confidence, -1)"""
        )
        self._run(
            """INSERT OR REPLACE INTO belief SELECT *, TRUE FROM touched
               WHERE confidence IS NOT NULL ORDER BY s, p, o"""
        )
        self._accept()
        while predicates := self._predicates_in("delta"):
            for join in self._firings(predicates):
                self._conclude(join)
            self._run("DELETE FROM delta")
            self._accept()

    def _conclude(self, join: Join) -> None:
        self._run(
            f"""INSERT INTO found SELECT {join.head}, {join.confidence} {join.clauses} AND NOT EXISTS (
                    SELECT 1 FROM belief b WHERE (b.s, b.p, b.o) = ({join.head})
                    AND (b.given OR b.confidence >= {join.confidence}))
                ON CONFLICT DO UPDATE SET confidence = excluded.confidence
                WHERE excluded.confidence > found.confidence"""
        )

    def _accept(self) -> None:
        """Believe what was found, unless it is given or rejected, and add it to the next round."""
        self._run(
            """DELETE FROM found WHERE (s, p, o) IN (SELECT s, p, o FROM verdict WHERE kind = 'reject')"""
        )
        self._run(
            f"""DELETE FROM found AS t
                WHERE EXISTS (SELECT 1 FROM touched b WHERE {_SAME} AND confidence IS NOT NULL)"""
        )
        self._run("INSERT OR REPLACE INTO belief SELECT *, FALSE FROM found")
        self._run("INSERT OR IGNORE INTO changed SELECT * FROM found")
        self._run("INSERT INTO delta SELECT * FROM found")
        self._run("DELETE FROM found")

    def _predicates_in(self, table: str) -> set[int]:
        """Return a table's predicates, and put them in `delta_predicate`."""
        self._run("DELETE FROM delta_predicate")
        rows = self._run(f"INSERT INTO delta_predicate SELECT DISTINCT p FROM {table} RETURNING p")
        return {predicate for (predicate,) in rows}

    def _firings(self, predicates: set[int], skip: str = "") -> Iterator[Join]:
        """Yield the joins in which a premise is in `delta`."""
        for rule in self._live_rules():
            for index, pattern in enumerate(rule.body):
                if self._could_match(pattern, predicates):
                    key = id(rule), index, skip
                    if key not in self._plans:
                        self._plans[key] = self._joins.starting_at(rule, index, "delta", skip)
                    self.rule = rule.name
                    yield self._plans[key]

    def _could_match(self, pattern: Pattern, predicates: set[int]) -> bool:
        predicate = self._joins.constant(pattern[1])
        return bool(predicates) and (predicate is None or predicate in predicates)

    def _live_rules(self) -> list[Rule]:
        """Return the rules whose every pattern has a match of its own. Most graphs wake few of them."""
        absent: set[tuple[int | None, int | None]] = set()

        def occurs(pattern: Pattern) -> bool:
            key = predicate, object_ = self._joins.constant(pattern[1]), self._joins.constant(pattern[2])
            if predicate is not None and key not in self._present and key not in absent:
                narrowed = "" if object_ is None else f"AND o = {object_}"
                found = self._draft.value(f"SELECT 1 FROM belief WHERE p = {predicate} {narrowed} LIMIT 1")
                (self._present if found else absent).add(key)
            return key not in absent

        return [rule for rule in self._rules if all(map(occurs, rule.body))]
