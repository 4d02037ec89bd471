"""Keep inferred facts and conflicts honest when a stage is left out, or when history is rewritten."""

from __future__ import annotations

from factloom.knowledge.check import checking
from factloom.knowledge.draft import Draft
from factloom.knowledge.infer import inference
from factloom.knowledge.ontology import stored

INFER, CHECK = "infer", "check"
GIVEN = ("axiom", "setting", "label")
"""The histories that hold what the user gave, and not what came of it."""

_REFERRING = {"axiom": "s p o", "lemma": "s p o", "label": "term", "conflict": "s about o"}
TERMS_IN_USE = " UNION ".join(
    f"SELECT abs({column}) FROM {table}_history"
    for table, columns in _REFERRING.items()
    for column in columns.split()
)
"""A query for the terms that reasoning refers to, besides those of facts."""


def mark_done(draft: Draft, stage: str) -> None:
    """Note that a stage has seen the draft's facts as they are now."""
    draft.remember(f"{stage} saw", _progress(draft))


def withdraw_stale(draft: Draft) -> None:
    """Before a draft is published, take out the results of a stage that did not run on it."""
    with draft.transaction():
        skipped = [stage for stage in (INFER, CHECK) if draft.recall(f"{stage} saw") != _progress(draft)]
        draft.db.execute("DELETE FROM state WHERE key IN (?, ?)", (f"{INFER} saw", f"{CHECK} saw"))
        if draft.version > 1 or draft.has_changes():
            stored.keep_setting(draft, "skipped", skipped)
        _withdraw(draft, skipped)


def erase(draft: Draft) -> None:
    """Delete all that was ever concluded. `reason_again` then has to follow each version's alignment."""
    _withdraw(draft, [INFER, CHECK])
    for table in ("lemma", "conflict"):
        draft.db.execute(f"DELETE FROM {table}_history")


def reason_again(draft: Draft) -> None:
    """Infer and check a version that is being replayed, as its build did."""
    skipped = stored.setting(draft, "skipped")
    _withdraw(draft, skipped)
    if INFER not in skipped:
        inference.infer(draft)
    if CHECK not in skipped:
        checking.check(draft)


def _withdraw(draft: Draft, stages: list[str]) -> None:
    if INFER in stages:
        inference.withdraw(draft)
    if stages:
        checking.withdraw(draft)


def _progress(draft: Draft) -> list[int]:
    ended = draft.value("SELECT count(*) FROM fact_history WHERE until = ?", draft.version)
    return [draft.version, draft.value("SELECT max(rowid) FROM fact_history"), ended]
