"""Keep `belief` closed under the rules, at a cost that follows the change.

What is taken away goes by delete and re-derive: all that could have rested on it is removed, and then what
still has a proof comes back. So facts that only prove each other, in a cycle, go too. What is added spreads
semi-naively: each round joins only the triples that the last one found. A conclusion is as confident as the
weakest premise of its best proof, which does not depend on the order of the work.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from contextlib import ExitStack, contextmanager

from factloom.knowledge import terms
from factloom.knowledge.draft import Draft
from factloom.knowledge.infer.budget import Budget
from factloom.knowledge.infer.conditions import TOGETHER
from factloom.knowledge.infer.hops import OBSTACLE, by_hops, still_to_come
from factloom.knowledge.infer.joins import Join, Joins
from factloom.knowledge.infer.rules import Pattern, Rule
from factloom.knowledge.terms import OWL, Term

AXIOMATIC = 2.0
"""The confidence of an axiom. As no fact has more than 1, it marks what follows from the ontology alone."""

_TRIPLES = "(s INTEGER, p INTEGER, o INTEGER, confidence REAL, {} PRIMARY KEY (p, o, s)) WITHOUT ROWID"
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
        for table in ("touched", "doubted", "changed"):
            stack.enter_context(draft.scratch(table, _TRIPLES.format("")))
        for table in ("delta", "found"):
            stack.enter_context(draft.scratch(table, _TRIPLES.format("shortcut INTEGER,")))
        stack.enter_context(draft.scratch("delta_predicate", "(p INTEGER PRIMARY KEY)"))
        yield


def update(draft: Draft, rules: Sequence[Rule], effort: float) -> None:
    """Bring `belief` in line with `touched`, unless that is too much work for a graph of its size."""
    size = draft.value(
        """SELECT (SELECT count(*) FROM touched) + (SELECT count(*) FROM axiom_history WHERE since < ?)
                  + coalesce(max(facts), 0) FROM version""",
        draft.version,
    )
    budget = Budget(size, effort)
    closure = _Closure(draft, list(by_hops(rules)), budget)
    with budget.watching(draft.db):
        if draft.value("SELECT 1 FROM belief"):
            closure.retract()
        closure.extend()


class _Closure:
    def __init__(self, draft: Draft, rules: Sequence[Rule], budget: Budget) -> None:
        self._draft, self._run, self._budget = draft, draft.db.execute, budget
        self._joins = Joins(draft.db, lambda term: terms.intern(draft.db, term))
        self._joins.define_functions()
        self._plans: dict[tuple[int, int, str], Join] = {}
        self._live = _LiveRules(draft, self._joins, rules)

    def retract(self) -> None:
        """Remove what rested on triples that are gone or weaker, and leave in `found` what still holds."""
        self._run(
            f"""INSERT OR IGNORE INTO doubted SELECT s, p, o, NULL
                FROM touched t CROSS JOIN belief b USING (s, p, o)
                WHERE t.confidence < b.confidence OR t.confidence IS NULL AND (given OR {_REJECTED})"""
        )
        self._run(
            """INSERT INTO delta SELECT s, p, o, b.confidence, FALSE
               FROM doubted CROSS JOIN belief b USING (s, p, o)"""
        )
        while predicates := self._predicates_in("delta"):
            for _, join in self._firings(predicates, skip=TOGETHER):
                self._run(
                    f"""INSERT OR IGNORE INTO found SELECT {join.head}, NULL, FALSE
                        {join.clauses} AND EXISTS (
                            SELECT 1 FROM belief b WHERE (b.s, b.p, b.o) = ({join.head})
                            AND NOT b.given AND b.confidence <= {join.confidence})"""
                )
            self._run("DELETE FROM delta")
            self._run(
                f"""INSERT INTO delta SELECT s, p, o, belief.confidence, FALSE
                    FROM found t CROSS JOIN belief USING (s, p, o)
                    WHERE NOT EXISTS (SELECT 1 FROM doubted b WHERE {_SAME})"""
            )
            self._run("INSERT INTO doubted SELECT s, p, o, confidence FROM delta")
            self._run("DELETE FROM found")
        self._run("DELETE FROM belief WHERE (s, p, o) IN (SELECT s, p, o FROM doubted)")
        self._derive_again()

    def _derive_again(self) -> None:
        # A triple that is no longer rejected may have had a proof all along.
        self._run("INSERT OR IGNORE INTO doubted SELECT * FROM touched WHERE confidence IS NULL")
        self._run("INSERT OR IGNORE INTO changed SELECT * FROM doubted")
        self._run("INSERT OR IGNORE INTO changed SELECT t.* FROM touched t CROSS JOIN belief USING (s, p, o)")
        predicates = self._predicates_in("doubted")
        for rule in self._live.rules():
            if self._could_match(rule.head, predicates):
                self._budget.rule = rule.name
                self._conclude(rule, self._joins.ending_at(rule, "doubted"))

    def extend(self) -> None:
        """Add what is given and what was found, and all that follows."""
        self._run(
            """INSERT INTO delta SELECT t.*, FALSE FROM touched t LEFT JOIN belief b USING (s, p, o)
               WHERE t.confidence > coalesce(b.confidence, -1) OR t.confidence = b.confidence AND NOT given"""
        )
        self._run(
            """INSERT OR REPLACE INTO belief SELECT *, TRUE FROM touched
               WHERE confidence IS NOT NULL ORDER BY s, p, o"""
        )
        self._accept()
        while predicates := self._predicates_in("delta"):
            for rule, join in self._firings(predicates):
                self._conclude(rule, join)
            self._run("DELETE FROM delta")
            self._accept()
            self._budget.foresee(lambda: still_to_come(self._draft))

    def _conclude(self, rule: Rule, join: Join) -> None:
        drawn = self._run(
            f"""INSERT INTO found SELECT {join.head}, {join.confidence}, {rule.makes_shortcuts}
                {join.clauses} AND NOT EXISTS (
                    SELECT 1 FROM belief b
                    WHERE (b.s, b.p, b.o) = ({join.head}) AND b.confidence >= {join.confidence})
                LIMIT ? ON CONFLICT (p, o, s) DO UPDATE SET confidence = max(confidence, excluded.confidence),
                    shortcut = iif((excluded.confidence, excluded.shortcut) > (confidence, shortcut),
                                   excluded.shortcut, shortcut)""",
            (self._budget.conclusions + 1,),
        )
        self._budget.spend(drawn.rowcount)

    def _accept(self) -> None:
        """Believe what was found, unless it is given or rejected, and add it to the next round."""
        self._turn_away()
        self._thin_sameness()
        self._run("INSERT OR REPLACE INTO belief SELECT s, p, o, confidence, FALSE FROM found")
        self._run("INSERT OR IGNORE INTO changed SELECT s, p, o, confidence FROM found")
        self._run("INSERT INTO delta SELECT * FROM found")
        self._run("DELETE FROM found")

    def _turn_away(self) -> None:
        """Drop the conclusions that a source or the user has settled, and find their ends to be obstacles."""
        settled = f"EXISTS (SELECT 1 FROM belief b WHERE {_SAME} AND given) OR {_REJECTED}"
        ends = {end for row in self._run(f"SELECT s, o FROM found t WHERE {settled}") for end in row}
        if not ends:
            return
        self._run(f"DELETE FROM found AS t WHERE {settled}")
        self._draft.db.executemany(
            f"""INSERT INTO found SELECT ?1, ?2, ?1, {AXIOMATIC}, FALSE
                WHERE NOT EXISTS (SELECT 1 FROM belief WHERE (s, p, o) = (?1, ?2, ?1))""",
            ((end, self._joins.constant(OBSTACLE)) for end in ends),
        )

    def _thin_sameness(self) -> None:
        """Things that share a key are found the same in every pair. Keep as hops only those to the first."""
        self._run(
            """UPDATE found AS t SET shortcut = TRUE WHERE p = ? AND NOT shortcut AND EXISTS (
                   SELECT 1 FROM found onward CROSS JOIN found back
                   WHERE (onward.p, onward.o) = (t.p, t.o)
                   AND onward.s = (SELECT min(s) FROM found WHERE p = t.p AND o = t.o)
                   AND (back.s, back.p, back.o) = (t.s, t.p, onward.s)
                   AND onward.s < min(t.s, t.o)
                   AND min(onward.confidence, back.confidence) >= t.confidence)""",
            (self._joins.constant(Term(OWL + "sameAs")),),
        )

    def _predicates_in(self, table: str) -> set[int]:
        """Return a table's predicates, and put them in `delta_predicate`."""
        self._run("DELETE FROM delta_predicate")
        self._run(f"INSERT INTO delta_predicate SELECT DISTINCT p FROM {table}")
        return {predicate for (predicate,) in self._run("SELECT p FROM delta_predicate")}

    def _firings(self, predicates: set[int], skip: str = "") -> Iterator[tuple[Rule, Join]]:
        """Yield the rules and joins in which a premise is in `delta`."""
        for rule in self._live.rules(predicates):
            for index, pattern in enumerate(rule.body):
                if self._could_match(pattern, predicates):
                    key = id(rule), index, skip
                    if key not in self._plans:
                        self._plans[key] = self._joins.starting_at(rule, index, "delta", skip)
                    self._budget.rule = rule.name
                    yield rule, self._plans[key]

    def _could_match(self, pattern: Pattern, predicates: set[int]) -> bool:
        predicate = self._joins.constant(pattern[1])
        return bool(predicates) and (predicate is None or predicate in predicates)


class _LiveRules:
    """The rules whose every pattern has a match of its own. Most graphs wake few of them."""

    def __init__(self, draft: Draft, joins: Joins, rules: Sequence[Rule]) -> None:
        def needs(rule: Rule) -> set[tuple[int, int | None]]:
            return {(p, joins.constant(o)) for _, slot, o in rule.body if (p := joins.constant(slot))}

        self._draft = draft
        self._needs = [(rule, needs(rule)) for rule in rules]
        every = {key for _, keys in self._needs for key in keys}
        self._absent = {key for key in every if not self._occurs(*key)}

    def rules(self, new_predicates: Set[int] = frozenset()) -> list[Rule]:
        """Return those that are live, now that `belief` has new triples with some predicates."""
        self._absent -= {key for key in self._absent if key[0] in new_predicates and self._occurs(*key)}
        return [rule for rule, needs in self._needs if self._absent.isdisjoint(needs)]

    def _occurs(self, predicate: int, object_: int | None) -> bool:
        if object_ is None:
            return bool(self._draft.value("SELECT 1 FROM belief WHERE p = ?", predicate))
        return bool(self._draft.value("SELECT 1 FROM belief WHERE p = ? AND o = ?", predicate, object_))
