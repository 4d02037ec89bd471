"""The whole of alignment, as one change to the draft."""

from __future__ import annotations

import msgspec

from factloom.knowledge.align.assertions import update_evidence, update_facts, update_verdicts
from factloom.knowledge.align.entities import update_entities
from factloom.knowledge.corrections import Corrections
from factloom.knowledge.draft import Draft


def align(draft: Draft, corrections: Corrections) -> None:
    """Turn the names and claims of the draft's sources into entities and asserted facts."""
    with draft.transaction():
        with draft.scratch("decided", "(corrections)"):
            if corrections != Corrections():
                draft.db.execute("INSERT INTO decided VALUES (?)", (msgspec.json.encode(corrections),))
            draft.reconcile("decision", "corrections", "SELECT * FROM decided")
        realign(draft)


def realign(draft: Draft) -> None:
    """Align under the decisions that the draft holds, inside the caller's transaction."""
    [corrections] = _decisions(draft, "SELECT corrections FROM decision") or [Corrections()]
    update_entities(draft, corrections, _decisions(draft, draft.changes("corrections", "decision")))
    update_evidence(draft)
    update_verdicts(draft, corrections)
    update_facts(draft)


def _decisions(draft: Draft, query: str) -> list[Corrections]:
    return [msgspec.json.decode(stored, type=Corrections) for (stored,) in draft.db.execute(query)]
