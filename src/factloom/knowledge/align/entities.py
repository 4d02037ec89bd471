"""Bring the draft's entities, and the links from names to them, in line with its sources."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from factloom.knowledge import terms
from factloom.knowledge.align import references
from factloom.knowledge.align.groups import OWN, PREDICATE, Group, Known, Pointer, Rulings, group
from factloom.knowledge.corrections import Corrections
from factloom.knowledge.draft import Draft

Decision = tuple[set[int], Rulings]

_LIVE_ALIAS = "alias CROSS JOIN source ON source.id = alias.source"
_TOUCHED_NAMES = "SELECT id FROM touched CROSS JOIN name USING (block)"


def update_entities(draft: Draft, corrections: Corrections, changed: Iterable[Corrections]) -> None:
    """Work out again every entity that a changed source touches, or one of the `changed` decisions."""
    decisions = list(references.rulings(draft, corrections))
    with (
        draft.scratch("touched", "(block INTEGER PRIMARY KEY, settled DEFAULT FALSE)"),
        draft.scratch("new_link", "(name INTEGER PRIMARY KEY, entity, term, reason)"),
        draft.scratch("new_entity", "(term INTEGER PRIMARY KEY, label, type, listed)"),
    ):
        _touch_changed_sources(draft)
        for other in changed:
            _touch(draft, _blocks(references.rulings(draft, other)))
        _settle_lone_names(draft, _blocks(decisions))
        for names, pointers, rulings in _components(draft, decisions):
            for entity in group(names, pointers, rulings):
                _record(draft, entity)
        former = f"SELECT term FROM link WHERE name IN ({_TOUCHED_NAMES})"
        affected = f"term IN ({former} UNION SELECT term FROM new_entity)"
        draft.reconcile("entity", "term, label, type, listed", "SELECT * FROM new_entity", affected)
        affected = f"name IN ({_TOUCHED_NAMES})"
        draft.reconcile("link", "name, entity, term, reason", "SELECT * FROM new_link", affected)


def _blocks(decisions: Iterable[Decision]) -> set[int]:
    return {block for blocks, _ in decisions for block in blocks}


def _touch_changed_sources(draft: Draft) -> None:
    """Mark the blocks of the names and aliases that came or went."""
    sources = draft.changes("id", "source")
    draft.db.execute(
        f"""INSERT INTO touched (block)
            SELECT block FROM occurrence CROSS JOIN name ON name.id = occurrence.name
            WHERE source IN ({sources})
            UNION SELECT block FROM alias WHERE source IN ({sources})"""
    )


def _touch(draft: Draft, blocks: Iterable[int]) -> None:
    draft.db.executemany("INSERT OR REPLACE INTO touched VALUES (?, FALSE)", ((block,) for block in blocks))


def _settle_lone_names(draft: Draft, ruled: set[int]) -> None:
    """Make an entity of each name that nothing could join. Most are such, and SQL does them all at once."""
    draft.db.execute(
        """UPDATE touched SET settled = TRUE
           WHERE (SELECT count(*) FROM name WHERE block = touched.block AND uses) < 2
           AND NOT EXISTS (SELECT 1 FROM name CROSS JOIN alias USING (block) WHERE block = touched.block)
           AND NOT EXISTS (SELECT 1 FROM name CROSS JOIN alias ON alias.name = name.id
                           CROSS JOIN name other ON other.block = alias.block
                           WHERE name.block = touched.block)"""
    )
    draft.db.executemany("UPDATE touched SET settled = FALSE WHERE block = ?", ((block,) for block in ruled))
    lone = "FROM touched CROSS JOIN name USING (block) WHERE settled AND uses ORDER BY id"
    draft.db.execute(f"INSERT INTO new_link SELECT id, term, term, ? {lone}", (OWN,))
    draft.db.execute(f"INSERT INTO new_entity SELECT term, label, type, role != ? {lone}", (PREDICATE,))


def _components(
    draft: Draft, decisions: Sequence[Decision]
) -> Iterator[tuple[list[Known], list[Pointer], Rulings]]:
    """Yield the names of each set of blocks that aliases and decisions tie to a touched one."""
    about: defaultdict[int, list[int]] = defaultdict(list)
    for number, (blocks, _) in enumerate(decisions):
        for block in blocks:
            about[block].append(number)
    seen: set[int] = set()
    for (start,) in draft.db.execute("SELECT block FROM touched WHERE NOT settled").fetchall():
        if start in seen:
            continue
        seen.add(start)
        component = [start]
        for block in component:  # grows as it goes
            tied = _neighbours(draft, block) | _blocks(decisions[n] for n in about.get(block, ()))
            component += tied - seen
            seen |= tied
        _touch(draft, component[1:])
        applied = [decisions[n][1] for n in sorted({n for block in component for n in about.get(block, ())})]
        yield (
            [name for block in component for name in references.names_in(draft, block) if name.uses],
            [pointer for block in component for pointer in _pointers(draft, block)],
            Rulings([s for r in applied for s in r.same], [d for r in applied for d in r.different]),
        )


def _neighbours(draft: Draft, block: int) -> set[int]:
    rows = draft.db.execute(
        f"""SELECT name.block FROM {_LIVE_ALIAS} CROSS JOIN name ON name.id = alias.name
            WHERE alias.block = ?1
            UNION SELECT alias.block FROM name CROSS JOIN {_LIVE_ALIAS}
            WHERE alias.name = name.id AND name.block = ?1""",
        (block,),
    )
    return {neighbour for (neighbour,) in rows}


def _pointers(draft: Draft, block: int) -> Iterator[Pointer]:
    rows = draft.db.execute(f"SELECT DISTINCT iri, name, reason FROM {_LIVE_ALIAS} WHERE block = ?", (block,))
    return map(Pointer._make, rows)


def _record(draft: Draft, entity: Group) -> None:
    numbers = {term: terms.intern(draft.db, term) for term in {link.term for link in entity.links}}
    draft.db.executemany(
        "INSERT OR REPLACE INTO new_entity VALUES (?, ?, ?, ?)",
        ((n, entity.label, entity.type, entity.listed and t == entity.term) for t, n in numbers.items()),
    )
    draft.db.executemany(
        "INSERT OR REPLACE INTO new_link VALUES (?, ?, ?, ?)",
        ((link.name, numbers[entity.term], numbers[link.term], link.reason) for link in entity.links),
    )
