"""Erase sources from every version of the graph.

Nothing is picked out of the history: their rows are deleted, and every version is aligned and inferred again
from the sources that remain. So the history is what it would have been had they never been read.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence

import msgspec

from factloom.knowledge import check, corrections, database, passages, store, versions
from factloom.knowledge.align import references
from factloom.knowledge.align.alignment import realign
from factloom.knowledge.align.groups import Known
from factloom.knowledge.corrections import Corrections, Reference, Statement
from factloom.knowledge.draft import Draft
from factloom.knowledge.errors import KnowledgeError
from factloom.knowledge.infer import proofs
from factloom.knowledge.snapshot import Snapshot
from factloom.knowledge.terms import Term

_PARTS_OF_A_SOURCE = ("passage", "place", "occurrence", "mention", "claim", "alias")
_ALIGNED = ("link", "entity", "evidence", "verdict", "fact")


def ever_under(draft: Draft, key: str) -> list[str]:
    """Return the sources of any version that have this key, or lie in the folder or archive of this key."""
    rows = draft.db.execute(
        "SELECT DISTINCT key FROM source_history WHERE key = ?1 OR key > ?1 || '/' AND key < ?1 || '0'",
        (key,),
    )
    return [found for (found,) in rows]


def lives_of(draft: Draft, keys: Collection[str]) -> dict[int, str]:
    """Return the number and key of each state that these sources were in, under earlier names too."""
    rows = draft.db.execute("SELECT id, key, digest, until IS NULL FROM source_history").fetchall()
    named = set(keys)
    staying = [(key, digest) for _, key, digest, holds in rows if holds and key not in named]
    kept_keys, kept_texts = {key for key, _ in staying}, {digest for _, digest in staying}
    while True:
        texts = {digest for _, key, digest, _ in rows if key in named} - kept_texts
        found = {id: key for id, key, digest, _ in rows if key in named or digest in texts}
        if not (earlier := set(found.values()) - kept_keys - named):
            return found
        named |= earlier


def erase(draft: Draft, keys: Collection[str]) -> None:
    """Erase sources, all that follows from them, and the decisions that would tell what they said."""
    draft.db.execute("PRAGMA secure_delete = ON")
    with draft.transaction(), draft.scratch("gone", "(id INTEGER PRIMARY KEY)"):
        draft.db.executemany("INSERT INTO gone VALUES (?)", zip(lives_of(draft, keys)))
        _drop_decisions(draft, keys)
        draft.db.execute("DELETE FROM source_history WHERE id IN gone")
        for table in _PARTS_OF_A_SOURCE:
            draft.db.execute(f"DELETE FROM {table} WHERE source IN gone")
        draft.db.execute("DELETE FROM name WHERE id NOT IN (SELECT name FROM occurrence)")
        check.erase(draft)
        _replay_alignment(draft)
        _drop_unused_terms(draft)
        _index_again(draft)
        versions.recount(draft)
        database.renew_identity(draft.db)
    _leave_no_bytes(draft)


def _drop_decisions(draft: Draft, keys: Collection[str]) -> None:
    """Take the decisions that speak of what only these sources said out of the file and the history."""
    telling = _telltale(draft, keys)

    def without(decided: Corrections) -> Corrections:
        kinds = msgspec.structs.asdict(decided).items()
        return Corrections(
            **{kind: tuple(d for d in decisions if not telling(d)) for kind, decisions in kinds}
        )

    for row, stored in draft.db.execute("SELECT rowid, corrections FROM decision_history").fetchall():
        kept = msgspec.json.encode(without(msgspec.json.decode(stored, type=Corrections)))
        draft.db.execute("UPDATE decision_history SET corrections = ? WHERE rowid = ?", (kept, row))
    draft.db.execute(
        "DELETE FROM decision_history WHERE corrections = ?", (msgspec.json.encode(Corrections()),)
    )
    written = corrections.load(draft.workspace)
    if without(written) != written:
        corrections.save(draft.workspace, without(written))


def _telltale(
    draft: Draft, keys: Collection[str]
) -> Callable[[Statement | tuple[str | Reference, ...]], bool]:
    only_there = "SELECT name FROM occurrence GROUP BY name HAVING min(source IN gone)"
    doomed = {name for (name,) in draft.db.execute(only_there)}

    def vanish(names: list[Known]) -> bool:
        return bool(names) and all(name.id in doomed for name in names)

    def telling(decision: Statement | tuple[str | Reference, ...]) -> bool:
        if isinstance(decision, Statement):
            triple = [references.resolve(draft, term) for term in decision.terms()]
            stated_only_there = draft.value(
                """SELECT min(source IN gone) FROM evidence_history CROSS JOIN claim ON claim.id = claim
                   WHERE s = ? AND p = ? AND o = ?""",
                *triple,
            )
            if stated_only_there is None and _was_inferred_from(draft, triple, keys):
                return True
            return bool(stated_only_there) or telling((decision.subject, decision.object))
        named = map(Reference.of, decision)
        return any(name.source in keys or vanish(references.matching(draft, name)) for name in named)

    return telling


def _was_inferred_from(draft: Draft, triple: Sequence[int | None], keys: Collection[str]) -> bool:
    """Say whether a triple, when it was last inferred, rested on a fact that only these sources stated."""
    last = draft.db.execute(
        """SELECT s, p, o, since FROM fact_history WHERE s = ? AND p = ? AND o = ? AND since < ?
           ORDER BY since DESC""",
        (*triple, draft.version),
    ).fetchone()
    if not last:
        return False
    with Snapshot(draft.workspace, last[3]) as then:
        proof = proofs.prove(then, last[:3])
    stated = proofs.leaves(proof) if proof else ()
    return any(all(cited.source in keys for cited in fact.evidence) for fact in stated)


def _replay_alignment(draft: Draft) -> None:
    for table in _ALIGNED:
        draft.db.execute(f"DELETE FROM {table}_history")
    draft.db.execute("UPDATE name SET uses = 0")
    for version in draft.replay("source", "decision", *check.GIVEN):
        changed = draft.db.execute(
            "SELECT id, (since = ?1) - (until IS ?1) FROM source_history WHERE since = ?1 OR until = ?1",
            (version,),
        )
        for source, step in changed.fetchall():
            store.count_uses(draft, source, step)
        realign(draft)
        check.reason_again(draft)


def _drop_unused_terms(draft: Draft) -> None:
    in_triples = (
        f"SELECT {end} FROM {table}_history" for table in ("fact", "evidence", "verdict") for end in "spo"
    )
    draft.db.execute(
        f"""DELETE FROM term WHERE id NOT IN (
                SELECT term FROM name UNION SELECT term FROM link_history
                UNION SELECT value FROM claim WHERE value IS NOT NULL
                UNION {" UNION ".join(in_triples)} UNION {check.TERMS_IN_USE})"""
    )


def _index_again(draft: Draft) -> None:
    for index in ("passage_words", "name_words"):
        draft.db.execute(f"INSERT INTO {index} ({index}) VALUES ('delete-all')")
    for (source,) in draft.db.execute("SELECT id FROM source_history"):
        passages.index(draft.db, source)
    for name, label, value in draft.db.execute(
        "SELECT name.id, label, value FROM name JOIN term ON term.id = term"
    ):
        store.index_name(draft, name, label, Term(value))


def _leave_no_bytes(draft: Draft) -> None:
    """Rewrite the file and empty its log, for both still hold copies of rows that were deleted long ago."""
    draft.db.execute("VACUUM")
    if draft.value("PRAGMA wal_checkpoint(TRUNCATE)"):
        raise KnowledgeError(
            "The sources are out of the graph, but a reader keeps their bytes in its log. "
            "Close what is reading the graph, and forget them again."
        )
