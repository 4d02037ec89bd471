"""Find the entities that a word, a name or an IRI refers to."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from factloom.knowledge import facts, terms
from factloom.knowledge.align import keys, references
from factloom.knowledge.align.groups import ACRONYM, PREDICATE
from factloom.knowledge.snapshot import Snapshot
from factloom.knowledge.terms import Term
from factloom.knowledge.words import quoted_words, typed
from factloom.records import Alias, Entity, Sighting


def by_iri(snapshot: Snapshot, iri: str) -> int | None:
    """Return the entity that has or had an IRI."""
    iri = typed(iri)
    term = references.resolve(snapshot, Term(iri))
    joined = (
        snapshot.value("SELECT entity FROM link WHERE name = ? AND term = ?", name.id, term)
        for name in references.with_iri(snapshot, iri)
    )
    held = (
        "SELECT 1 FROM entity WHERE term = ?1 UNION ALL SELECT 1 FROM fact WHERE s = ?1 OR p = ?1 OR o = ?1"
    )
    return next(filter(None, joined), term if snapshot.value(held, term) else None)


def search(snapshot: Snapshot, wanted: str) -> list[int]:
    """Return the entity of an IRI, or else those with a name that has all the words, closest first."""
    wanted = typed(wanted)
    if entity := by_iri(snapshot, wanted.strip().removeprefix("<").removesuffix(">")):
        return [entity]
    words = quoted_words(keys.key(wanted, keys.ORGANIZATION))
    rows = snapshot.db.execute(
        """SELECT link.entity, label, type, uses, value, (SELECT count(*) FROM (
               SELECT 1 FROM mention JOIN source ON source.id = mention.source
               WHERE mention.name = name.id LIMIT 500))
           FROM name_words CROSS JOIN name ON name.id = name_words.rowid
           CROSS JOIN link ON link.name = name.id CROSS JOIN term ON term.id = link.entity
           WHERE name_words MATCH ?""",
        (" ".join(words) or '""',),
    )
    ranked = sorted(
        (not _spells(wanted, label, type_, iri), -uses, -mentions, len(label), iri, entity)
        for entity, label, type_, uses, iri, mentions in rows
    )
    meant = *_country(snapshot, wanted), *_abbreviated(snapshot, wanted)
    return list(dict.fromkeys([*meant, *(row[-1] for row in ranked)]))


def _country(snapshot: Snapshot, name: str) -> Iterable[int]:
    """Find a country by any of its names, even one that no source uses."""
    types = (keys.LOCATION, "") if keys.has_other_names(name) else ()
    return filter(None, (by_iri(snapshot, keys.mint(name, type_)) for type_ in types))


def _spells(wanted: str, label: str, type_: str, iri: str) -> bool:
    return keys.key(label or terms.local_name(iri), type_) == keys.key(wanted, type_)


def _abbreviated(snapshot: Snapshot, acronym: str) -> list[int]:
    rows = snapshot.db.execute(
        """SELECT entity FROM alias CROSS JOIN source ON source.id = alias.source CROSS JOIN link USING (name)
           CROSS JOIN term ON term.id = entity WHERE block = ? AND alias.reason = ? ORDER BY value""",
        (keys.block_of(keys.mint(acronym, "")), ACRONYM),
    )
    return [entity for (entity,) in rows]


def named(snapshot: Snapshot, name: str) -> list[int]:
    """Return the entities that a name spells in full, or the one of an IRI."""
    name = typed(name)
    if entity := by_iri(snapshot, name):
        return [entity]
    names = """SELECT label, type, value FROM link CROSS JOIN name ON name.id = link.name
               CROSS JOIN term ON term.id = name.term WHERE entity = ? AND role != ?"""
    return [
        entity
        for entity in search(snapshot, name)
        if any(_spells(name, *row) for row in snapshot.db.execute(names, (entity, PREDICATE)))
    ] or _abbreviated(snapshot, name)[:1]


def all_entities(snapshot: Snapshot) -> Iterator[int]:
    """Yield every entity, in the order of their labels."""
    rows = snapshot.db.execute(
        """SELECT id FROM entity CROSS JOIN term ON term.id = entity.term WHERE listed
           ORDER BY datatype != '', label COLLATE NOCASE, value, datatype, language"""
    )
    return (entity for (entity,) in rows)


def is_listed(snapshot: Snapshot, term: int) -> bool:
    """Say whether a term is an entity, and not just a predicate."""
    return bool(snapshot.value("SELECT listed FROM entity WHERE term = ?", term))


def entity(snapshot: Snapshot, term: int, max_mentions: int | None = None) -> Entity:
    """Describe an entity, with its names and its mentions."""
    node = facts.node(snapshot, term)
    mentions = snapshot.db.execute(
        """SELECT DISTINCT source.key, start, end, coalesce(text, label) FROM link
           CROSS JOIN name ON name.id = link.name CROSS JOIN mention ON mention.name = name.id
           CROSS JOIN source ON source.id = mention.source WHERE entity = ? ORDER BY 1, 2, 3 LIMIT ?""",
        (term, -1 if max_mentions is None else max_mentions),
    )
    sightings = tuple(Sighting(*row) for row in mentions)
    return Entity(node.iri, node.label, node.type, _names(snapshot, term), sightings)


def _names(snapshot: Snapshot, entity: int) -> tuple[Alias, ...]:
    """Return an entity's names, each with its reason and the first source that gave that reason."""
    rows = snapshot.db.execute(
        """SELECT DISTINCT iif(role = 'given' AND link.term != entity OR label = '', value, label), reason, (
               SELECT min(source.key) FROM alias CROSS JOIN source ON source.id = alias.source
               WHERE (alias.block = name.block OR alias.name = name.id) AND alias.reason = link.reason)
           FROM link CROSS JOIN name ON name.id = link.name CROSS JOIN term ON term.id = name.term
           WHERE entity = ? ORDER BY 1, 2, 3""",
        (entity,),
    )
    return tuple(
        Alias(label, f"{reason}, in {source}" if source else reason) for label, reason, source in rows
    )


def terms_of(snapshot: Snapshot, entity: int) -> list[int]:
    """Return the terms that stand for an entity in facts: its own, and the IRIs that were joined to it."""
    rows = snapshot.db.execute("SELECT ?1 UNION SELECT term FROM link WHERE entity = ?1", (entity,))
    return [term for (term,) in rows]
