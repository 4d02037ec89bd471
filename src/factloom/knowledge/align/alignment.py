"""The whole of alignment, as one change to the draft."""

from __future__ import annotations

from factloom.knowledge.align.assertions import update_evidence, update_facts, update_verdicts
from factloom.knowledge.align.entities import update_entities
from factloom.knowledge.corrections import Corrections
from factloom.knowledge.draft import Draft


def align(draft: Draft, corrections: Corrections) -> None:
    """Turn the names and claims of the draft's sources into entities and asserted facts."""
    with draft.transaction():
        update_entities(draft, corrections)
        update_evidence(draft)
        update_verdicts(draft, corrections)
        update_facts(draft)
