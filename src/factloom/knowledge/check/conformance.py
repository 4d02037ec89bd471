"""Bring the draft's broken shapes in line with its facts: only around the changes, if that will do."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from factloom.knowledge import dataset, rdf, terms
from factloom.knowledge.check.reach import affected, reach_of
from factloom.knowledge.draft import Draft
from factloom.knowledge.ontology import stored
from factloom.knowledge.terms import RDFS

SHAPE = "shape"
COLUMNS = "s, kind, about, o, message"

_OF_A_SHAPE = f"kind = '{SHAPE}'"


def check_shapes(draft: Draft, afresh: bool) -> None:
    """Find the violations of the draft's shapes, inside the caller's transaction."""
    if not (afresh or draft.value(draft.changes("1", "fact", "entity", "label", "axiom", "setting"))):
        return
    documents = enumerate(stored.setting(draft, "shapes"))
    shapes = [said for number, text in documents for said in rdf.parse_document(text, f"_:s{number}")]
    with draft.scratch("raised", f"({COLUMNS})"):
        if shapes and not afresh and _check_around_changes(draft, shapes):
            return
        if shapes:
            _raise(draft, dataset.WHOLE, shapes)
        draft.reconcile("conflict", COLUMNS, "SELECT DISTINCT * FROM raised", _OF_A_SHAPE)


def _check_around_changes(draft: Draft, shapes: Sequence[rdf.Statement]) -> bool:
    """Check only what the changes can affect. Say whether that was possible."""
    reach = reach_of(shapes)
    if reach is None or _schema_changed(draft) or _tells_of_blank(draft, "conflict"):
        return False
    with affected(draft, reach) as part:
        _raise(draft, part, shapes)
        draft.db.execute("DELETE FROM raised WHERE s NOT IN focus")  # of these it saw only some facts
        if is_enough := not _tells_of_blank(draft, "raised"):
            draft.reconcile(
                "conflict", COLUMNS, "SELECT DISTINCT * FROM raised", f"+{_OF_A_SHAPE} AND s IN focus"
            )
    return is_enough


def _schema_changed(draft: Draft) -> bool:
    [subclass] = terms.numbers(draft.db, RDFS + "subClassOf")
    hierarchy = f"SELECT 1 FROM ({draft.changes('p', 'fact')}) WHERE p = {subclass}"
    return bool(draft.value(f"{draft.changes('1', 'axiom', 'setting')} UNION ALL {hierarchy}"))


def _tells_of_blank(draft: Draft, table: str) -> bool:
    """pySHACL's message describes a blank node by all that hangs on it, however far away."""
    query = f"SELECT 1 FROM {table} CROSS JOIN term ON id IN (s, o) WHERE {_OF_A_SHAPE} AND value GLOB '_:*'"
    return bool(draft.value(query))


def _raise(draft: Draft, part: dataset.Part, shapes: Sequence[rdf.Statement]) -> None:
    from factloom.knowledge.check.shapes import violations

    draft.db.execute("DELETE FROM raised")
    number = partial(terms.intern, draft.db)
    for focus, about, value, message in violations(draft, part, shapes):
        row = number(focus), SHAPE, number(about), number(value) if value else 0, message
        draft.db.execute("INSERT INTO raised VALUES (?, ?, ?, ?, ?)", row)
