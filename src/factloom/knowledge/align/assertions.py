"""Bring the draft's evidence and asserted facts in line with its claims, links and the user's verdicts."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, product

from msgspec.structs import replace

from factloom.knowledge import terms
from factloom.knowledge.align import references
from factloom.knowledge.align.groups import TEXT
from factloom.knowledge.corrections import Corrections
from factloom.knowledge.draft import Draft
from factloom.knowledge.terms import Term


def update_evidence(draft: Draft) -> None:
    """Restate in terms each claim that came or went, or one of whose names now stands for another term."""
    relinked = f"""SELECT name FROM link_history ended WHERE until = {draft.version}
                  AND term IS NOT (SELECT term FROM link WHERE name = ended.name)"""
    with draft.scratch("restated", "(id INTEGER PRIMARY KEY)"):
        draft.db.execute(
            f"""INSERT INTO restated SELECT id FROM claim WHERE source IN ({draft.changes("id", "source")})
                UNION SELECT id FROM claim WHERE subject IN ({relinked})
                UNION SELECT id FROM claim WHERE object IN ({relinked})"""
        )
        # Text that relates two spellings of one name says nothing, once they are known to be one.
        draft.reconcile(
            "evidence",
            "claim, s, p, o",
            f"""SELECT claim.id, s.term, p.term, coalesce(value, o.term)
                FROM restated CROSS JOIN claim USING (id) CROSS JOIN source ON source.id = claim.source
                CROSS JOIN link s ON s.name = subject CROSS JOIN name p ON p.id = predicate
                LEFT JOIN link o ON o.name = object
                WHERE s.term IS NOT o.term OR (SELECT role FROM name WHERE id = subject) != '{TEXT}'""",
            "claim IN restated",
        )


def update_verdicts(draft: Draft, corrections: Corrections) -> None:
    """Find the triples that the user rejected or preferred, under the entities of today."""
    rows = {
        (
            *(references.resolve(draft, term) or terms.intern(draft.db, term) for term in statement.terms()),
            kind,
        )
        for kind, statements in (("reject", corrections.reject), ("prefer", corrections.prefer))
        for statement in statements
    }
    for one, other in _parted(draft, corrections):  # or inference would give each the facts of the other
        rows.add((one, terms.intern(draft.db, Term(references.SAME_AS)), other, "reject"))
    with draft.scratch("decided", "(s, p, o, kind)"):
        draft.db.executemany("INSERT INTO decided VALUES (?, ?, ?, ?)", rows)
        draft.reconcile("verdict", "s, p, o, kind", "SELECT * FROM decided")


def _parted(draft: Draft, corrections: Corrections) -> Iterator[tuple[int, ...]]:
    """Yield, both ways round, the terms that the user keeps apart."""
    query = "SELECT term FROM link WHERE name = ?"
    for _, ruling in references.rulings(draft, replace(corrections, same=())):
        for pair in ruling.different:
            first, second = ({draft.value(query, name) for name in names} - {None} for names in pair)
            yield from chain(product(first, second), product(second, first))


def update_facts(draft: Draft) -> None:
    """Assert each triple that has evidence and is not rejected, as surely as its surest claim."""
    changed = draft.changes("s, p, o", "evidence", "verdict")
    with draft.scratch("weighed", "(s INTEGER, p INTEGER, o INTEGER, confidence REAL)"):
        draft.db.execute(
            f"""INSERT INTO weighed SELECT s, p, o, (
                    SELECT max(confidence) FROM evidence e CROSS JOIN claim ON claim.id = e.claim
                    WHERE e.s = t.s AND e.p = t.p AND e.o = t.o AND NOT EXISTS (
                        SELECT 1 FROM verdict WHERE (s, p, o, kind) = (t.s, t.p, t.o, 'reject')))
                FROM (SELECT DISTINCT s, p, o FROM ({changed}) ORDER BY s, p, o) t"""
        )
        # An inferred row is the infer stage's to end, unless an asserted one takes its place.
        draft.reconcile(
            "fact",
            "s, p, o, confidence, inferred",
            "SELECT *, FALSE FROM weighed WHERE confidence IS NOT NULL",
            """rowid IN (SELECT f.rowid FROM weighed w CROSS JOIN fact_history f USING (s, p, o)
                         WHERE f.until IS NULL AND (NOT inferred OR w.confidence IS NOT NULL))""",
        )
