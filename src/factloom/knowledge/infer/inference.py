"""Inference as one change to the draft: from its facts and axioms to its inferred facts and lemmas."""

from __future__ import annotations

from math import inf

from factloom.knowledge import terms
from factloom.knowledge.draft import Draft
from factloom.knowledge.infer import closure, rulebook
from factloom.knowledge.infer.closure import AXIOMATIC
from factloom.knowledge.ontology.stored import BLANK
from factloom.knowledge.terms import OWL, RDF, RDFS

_RULES_USED = "inferred with"
_TRUE_OF_ITSELF = (
    OWL + "sameAs",
    OWL + "equivalentClass",
    OWL + "equivalentProperty",
    RDFS + "subClassOf",
    RDFS + "subPropertyOf",
)


def infer(draft: Draft, effort: float = inf) -> None:
    """Make the draft's inferred facts those that follow from it, inside the caller's transaction."""
    afresh = draft.recall(_RULES_USED) != (fingerprint := rulebook.fingerprint(draft))
    touched = draft.changes("s, p, o", "fact", "axiom", "verdict")
    if afresh:
        draft.db.execute("DELETE FROM belief")
        draft.remember(_RULES_USED, fingerprint)
        touched = " UNION ALL ".join(f"SELECT s, p, o FROM {table}" for table in ("fact", "axiom", "lemma"))
    elif not draft.value(f"{touched} UNION ALL {draft.changes('s, p, o', 'evidence')}"):
        return
    with closure.workbench(draft):
        _touch(draft, touched)
        if not afresh:
            _doubt_single_values(draft)
        closure.update(draft, rulebook.rules_of(draft), effort)
        _publish(draft, afresh)


def withdraw(draft: Draft) -> None:
    """Take all that was inferred out of the draft. The next inference starts afresh."""
    if draft.recall(_RULES_USED):
        draft.db.execute(
            "UPDATE fact_history SET until = ? WHERE until IS NULL AND inferred", (draft.version,)
        )
        draft.db.execute("UPDATE lemma_history SET until = ? WHERE until IS NULL", (draft.version,))
        draft.db.execute("DELETE FROM belief")
        draft.remember(_RULES_USED, None)


def _touch(draft: Draft, triples: str) -> None:
    same = "WHERE (s, p, o) = (t.s, t.p, t.o)"
    draft.db.execute(
        f"""INSERT OR IGNORE INTO touched SELECT s, p, o, coalesce(
                (SELECT confidence FROM fact {same} AND NOT inferred),
                (SELECT {AXIOMATIC} FROM axiom {same}
                 AND NOT EXISTS (SELECT 1 FROM verdict {same} AND kind = 'reject')))
            FROM ({triples}) t ORDER BY p, o, s"""
    )


def _doubt_single_values(draft: Draft) -> None:
    """Whether two values are one thing turns on which sources give them, and that changes no fact."""
    type_, functional, restricted, inverse = terms.numbers(
        draft.db, RDF + "type", OWL + "FunctionalProperty", OWL + "onProperty", OWL + "inverseOf"
    )
    single = f"""SELECT s FROM belief WHERE p = {type_} AND o = {functional}
                 UNION SELECT o FROM belief WHERE p = {restricted}
                 UNION SELECT turned.o FROM belief r CROSS JOIN belief turned ON turned.s = r.o
                 WHERE r.p = {restricted} AND turned.p = {inverse}"""
    restated = f"SELECT s, p, o FROM ({draft.changes('s, p, o', 'evidence')}) WHERE p IN ({single})"
    draft.db.execute(f"INSERT OR IGNORE INTO doubted SELECT *, NULL FROM ({restated})")
    _touch(draft, restated)


def _publish(draft: Draft, afresh: bool) -> None:
    """Make facts of the conclusions that rest on a source and say something, and lemmas of the rest."""
    also = "TRUE" if afresh else "FALSE"
    draft.db.execute(
        f"""INSERT OR IGNORE INTO changed SELECT * FROM touched t WHERE coalesce(confidence, {AXIOMATIC}) > 1
            OR {also} AND EXISTS (SELECT 1 FROM lemma WHERE (s, p, o) = (t.s, t.p, t.o))"""
    )
    type_, *reflexive = terms.numbers(draft.db, RDF + "type", *_TRUE_OF_ITSELF)
    outcome = f"""AS SELECT s, p, o, b.confidence, CASE WHEN b.confidence > 1 OR p < 0 THEN FALSE ELSE
            NOT (s = o AND p IN {tuple(reflexive)})
            AND (SELECT datatype = '' AND value NOT GLOB '{BLANK}*' FROM term WHERE id = s)
            AND (SELECT datatype = '' AND value NOT GLOB '_:*' FROM term WHERE id = p)
            AND (SELECT datatype != '' OR value NOT GLOB iif(p = {type_}, '_:*', '{BLANK}*')
                 FROM term WHERE id = o)
        END AS shown FROM changed CROSS JOIN belief b USING (s, p, o) WHERE NOT given OR b.confidence > 1"""
    held = "rowid IN (SELECT h.rowid FROM changed CROSS JOIN {} h USING (s, p, o) WHERE h.until IS NULL {})"
    with draft.scratch("outcome", outcome):
        facts = "SELECT s, p, o, confidence, TRUE FROM outcome WHERE shown"
        draft.reconcile(
            "fact", "s, p, o, confidence, inferred", facts, held.format("fact_history", "AND inferred")
        )
        lemmas = "SELECT s, p, o, confidence FROM outcome WHERE NOT shown"
        draft.reconcile("lemma", "s, p, o, confidence", lemmas, held.format("lemma_history", ""))
