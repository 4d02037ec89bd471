"""Publish a draft as a numbered version, and compare versions."""

from __future__ import annotations

import itertools
import time
from collections.abc import Iterator

from msgspec.structs import astuple

from factloom.knowledge import facts
from factloom.knowledge.draft import Draft
from factloom.knowledge.snapshot import Snapshot
from factloom.records import Change, Fact, Version

EMPTY = Version(0, "", 0, 0, 0, 0, 0)
"""What there is before the first version."""


def publish(draft: Draft) -> Version:
    """Make the draft the latest version if it changes anything, and return the latest version."""
    last = current(draft)
    if not draft.has_changes():
        return last
    draft.db.execute("PRAGMA synchronous = FULL")  # a version that was announced survives a power cut
    with draft.transaction():
        return _record(draft, last, time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()))


def recount(draft: Draft) -> None:
    """Record every published version again, after its history was rewritten."""
    draft.db.execute("DELETE FROM fact_id")
    last = EMPTY
    for version in history(draft):
        last = _record(draft, last, version.time)


def _record(draft: Draft, last: Version, when: str) -> Version:
    """Give ids to the new facts of the version after `last`, and write its row."""
    version = Version(last.id + 1, when, *_tally(draft, last))
    draft.db.execute(
        """INSERT OR IGNORE INTO fact_id
           SELECT fact_number(ts.value, tp.value, tob.value, tob.datatype, tob.language), s, p, o
           FROM fact_history CROSS JOIN term ts ON ts.id = s CROSS JOIN term tp ON tp.id = p
           CROSS JOIN term tob ON tob.id = o WHERE since = ? ORDER BY 1""",
        (version.id,),
    )
    draft.db.execute("INSERT OR REPLACE INTO version VALUES (?, ?, ?, ?, ?, ?, ?)", astuple(version))
    return version


def _tally(snapshot: Snapshot, last: Version) -> tuple[int, ...]:
    """Count the version after `last` from its changes: sources, entities, facts, added and removed."""
    number = last.id + 1

    def growth(table: str, condition: str = "TRUE") -> int:
        count = f"SELECT count(*) FROM {table}_history WHERE {condition} AND"
        return int(snapshot.value(f"SELECT ({count} since = ?1) - ({count} until = ?1)", number))

    removed = snapshot.value(f"SELECT count(*) FROM ({_only_in(last.id, number)})")
    grown = growth("fact")
    sizes = last.sources + growth("source"), last.entities + growth("entity", "listed"), last.facts + grown
    return *sizes, grown + removed, removed


def current(snapshot: Snapshot) -> Version:
    """Return the last version published up to a snapshot."""
    row = snapshot.db.execute(
        "SELECT * FROM version WHERE id <= ? ORDER BY id DESC LIMIT 1", (snapshot.version,)
    ).fetchone()
    return Version(*row) if row else EMPTY


def history(snapshot: Snapshot) -> list[Version]:
    """Return the versions up to a snapshot, oldest first."""
    return [
        Version(*row)
        for row in snapshot.db.execute("SELECT * FROM version WHERE id <= ?", (snapshot.version,))
    ]


def diff(base: Snapshot, target: Snapshot, offset: int = 0) -> Iterator[Change]:
    """Yield the facts that only `base` has, then those that only `target` has, from the `offset`th on."""
    positions = itertools.count()

    def only_in(one: Snapshot, other: Snapshot) -> Iterator[Fact]:
        in_order = (
            facts.all_in_order if _most_only_in(one, other.version) >= facts.many(one) else facts.in_order
        )
        triples = one.db.execute(in_order(_only_in(one.version, other.version)))
        return facts.load(one, (triple for triple in triples if next(positions) >= offset))

    yield from (Change("removed", fact) for fact in only_in(base, target))
    yield from (Change("added", fact) for fact in only_in(target, base))


def _most_only_in(snapshot: Snapshot, other: int) -> int:
    """Return a bound on the number of a snapshot's facts that another version lacks."""
    column = "added" if snapshot.version > other else "removed"
    count = f"SELECT total({column}) FROM version WHERE id > ? AND id <= ?"
    return int(snapshot.value(count, *sorted((snapshot.version, other))))


def _only_in(version: int, other: int) -> str:
    """Write a query for the triples of one version that another lacks. It reads only the changes between."""
    if version > other:
        changed = f"since > {other} AND since <= {version} AND (until IS NULL OR +until > {version})"
    else:
        changed = f"until > {version} AND until <= {other} AND +since <= {version}"
    return f"""SELECT s, p, o FROM fact_history AS mine WHERE {changed} AND NOT EXISTS (
                   SELECT 1 FROM fact_history WHERE s = mine.s AND p = mine.p AND o = mine.o
                   AND +since <= {other} AND (+until IS NULL OR +until > {other}))"""
