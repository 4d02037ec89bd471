"""Bring the draft's list of conflicts in line with its facts, looking only where they changed."""

from __future__ import annotations

from factloom.knowledge import terms
from factloom.knowledge.check.conformance import COLUMNS, SHAPE, check_shapes
from factloom.knowledge.check.values import clashes, helper_number
from factloom.knowledge.draft import Draft
from factloom.knowledge.infer import rulebook, rules
from factloom.knowledge.terms import OWL

VALUES, RULE = "values", "rule"

_CHECKED = "checked"


def check(draft: Draft) -> None:
    """Find the draft's conflicts, inside the caller's transaction."""
    afresh = draft.remember(_CHECKED, True)
    _check_suspects(draft, afresh)
    check_shapes(draft, afresh)


def withdraw(draft: Draft) -> None:
    """Take all conflicts out of the draft. The next check starts afresh."""
    draft.db.execute("UPDATE conflict_history SET until = ? WHERE until IS NULL", (draft.version,))
    draft.remember(_CHECKED, False)


def _check_suspects(draft: Draft, afresh: bool) -> None:
    """The rules have marked what breaks one of them, and what has several values where one is allowed."""
    contested, broken, rival_at = (
        helper_number(draft, helper) for helper in (rulebook.CONTESTED, rules.CONFLICT, rulebook.RIVAL_AT)
    )
    touched = _touched(draft, rival_at)
    if afresh:
        touched = f"SELECT s FROM lemma WHERE p IN ({contested}, {broken}) UNION SELECT s FROM conflict"
    with draft.scratch("subject", "(id INTEGER PRIMARY KEY)"), draft.scratch("raised", f"({COLUMNS})"):
        draft.db.execute(f"INSERT OR IGNORE INTO subject {touched}")
        suspects = draft.db.execute(
            f"""SELECT s, p, o FROM subject CROSS JOIN lemma ON s = subject.id
                WHERE p IN ({contested}, {broken}) AND confidence <= 1 AND NOT ({_repeats_another(draft)})"""
        )
        raised = [
            (subject, RULE if how == broken else VALUES, about)
            for subject, how, about in suspects.fetchall()
            if how == broken or any(clashes(draft, subject, about))
        ]
        draft.db.executemany("INSERT INTO raised VALUES (?, ?, ?, 0, '')", raised)
        draft.reconcile("conflict", COLUMNS, "SELECT * FROM raised", f"kind != '{SHAPE}' AND s IN subject")


def _touched(draft: Draft, rival_at: int) -> str:
    """Write a query for the subjects that changed, or whose contested values moved or were renamed."""
    within = helper_number(draft, rulebook.WITHIN)
    renamed = draft.changes("term", "entity", "link", "label")
    values = f"""SELECT s FROM ({draft.changes("s, p", "lemma")}) WHERE p = {within} UNION
                 SELECT s FROM lemma WHERE p = {within} AND o IN ({renamed})"""
    stated = draft.changes("s", "fact", "lemma", "evidence")
    stated_in_reverse = draft.changes("o", "evidence")
    return f"""{stated} UNION ALL {stated_in_reverse} UNION ALL {renamed}
               UNION ALL SELECT o FROM lemma WHERE s IN ({values}) AND +p = {rival_at}"""


def _repeats_another(draft: Draft) -> str:
    """Write a test for a lemma whose subject is the same as another that has it too, and comes first."""
    [same_as] = terms.numbers(draft.db, OWL + "sameAs")
    return f"""EXISTS (
        SELECT 1 FROM fact twin CROSS JOIN lemma its ON (its.s, its.p, its.o) = (twin.o, lemma.p, lemma.o)
        WHERE twin.s = lemma.s AND twin.p = {same_as}
        AND (SELECT value FROM term WHERE id = twin.o) < (SELECT value FROM term WHERE id = twin.s))"""
