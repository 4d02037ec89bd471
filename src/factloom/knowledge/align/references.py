"""Find the names and terms that a user, a correction or an old IRI refers to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from factloom.knowledge import terms
from factloom.knowledge.align import keys
from factloom.knowledge.align.groups import GIVEN, TEXT, Known, Rulings
from factloom.knowledge.corrections import Corrections, Reference
from factloom.knowledge.snapshot import Snapshot
from factloom.knowledge.terms import OWL, Term
from factloom.knowledge.words import quoted_words

SAME_AS = OWL + "sameAs"
_KEYED_APART = keys.ORGANIZATION, keys.PERSON, keys.LOCATION


def names_in(snapshot: Snapshot, block: int) -> list[Known]:
    """Return the names of a block, even unused ones, in an order that history cannot sway."""
    rows = snapshot.db.execute(
        """SELECT name.id, value, datatype, language, label, type, role, hint, uses
           FROM name JOIN term ON term.id = name.term WHERE block = ? ORDER BY 2, 3, 4, 5, 6, 7, 8""",
        (block,),
    )
    return [Known(row[0], Term(*row[1:4]), *row[4:]) for row in rows]


def with_iri(snapshot: Snapshot, iri: str) -> list[Known]:
    """Return the names that have this IRI, or would have it if they stood apart."""
    names = (name for name in names_in(snapshot, keys.block_of(iri)) if not name.term.datatype)
    return [name for name in names if iri in {name.term.value, f"{name.term.value}/{name.hint}"}]


def resolve(snapshot: Snapshot, term: Term) -> int | None:
    """Return the number that stands in facts for a term, which may be a name's, since joined to another."""
    number = terms.find(snapshot.db, term)
    if term.datatype or snapshot.value("SELECT 1 FROM entity WHERE term = ?", number):
        return number
    names = _usual(with_iri(snapshot, term.value))
    linked = (snapshot.value("SELECT term FROM link WHERE name = ?", name.id) for name in names)
    return next(filter(None, linked), number)


def _usual(names: Sequence[Known]) -> list[Known]:
    """Keep, of namesakes, the ones that the bare name means: those with no hint, or else the commonest."""
    ranked = sorted(names, key=lambda name: (name.uses > 0, not name.hint, name.uses, name.hint))
    usual = {name.term: name.hint for name in ranked}
    return [name for name in names if name.hint == usual[name.term]]


def matching(snapshot: Snapshot, reference: Reference) -> list[Known]:
    """Return the names that a reference spells, or whose IRI it is."""
    scope = f"@{keys.scope_of(reference.source)}/" if reference.source else ""
    spelled = (
        name
        for block in _blocks(snapshot, reference.name)
        for name in names_in(snapshot, block)
        if name.role in (TEXT, GIVEN)
        and keys.key(_shown(name), name.type) == keys.key(reference.name, name.type)
        and reference.type in (None, name.type)
        and scope in name.term.value
    )
    return with_iri(snapshot, reference.name) or list(spelled)


def _blocks(snapshot: Snapshot, label: str) -> set[int]:
    """Return the blocks of a label under any type and in any scope, and of the resources that bear it."""
    blocks = set()
    for stem in {keys.mint(label, type_).partition("/")[0] for type_ in _KEYED_APART}:
        scoped = snapshot.db.execute(
            "SELECT value FROM term WHERE value > ? AND value < ?", (stem + "@", stem + "A")
        )
        blocks |= {keys.block_of(stem), *(keys.block_of(iri) for (iri,) in scoped)}
    labelled = snapshot.db.execute(
        """SELECT block FROM name_words CROSS JOIN name ON name.id = name_words.rowid
           WHERE name_words MATCH ? AND role = ?""",
        (" ".join(quoted_words(keys.key(label, keys.ORGANIZATION))) or '""', GIVEN),
    )
    return blocks | {block for (block,) in labelled}


def _shown(name: Known) -> str:
    return name.label or terms.local_name(name.term.value)


def rulings(snapshot: Snapshot, corrections: Corrections) -> Iterator[tuple[set[int], Rulings]]:
    """Yield each decision about names as a ruling, with the blocks that it ties together."""
    for written in filter(None, corrections.same):
        matches = [_usual(matching(snapshot, Reference.of(reference))) for reference in written]
        yield _blocks_of(matches), Rulings(same=list(_by_type(matches)))
    denied = ((s.subject, s.object) for s in corrections.reject if s.predicate == SAME_AS and not s.datatype)
    for pair in (*corrections.different, *denied):
        # A reference to one source's use of a name goes first, for the bare name matches that use too.
        ordered = sorted(map(Reference.of, pair), key=lambda reference: not reference.source)
        first, second = (_exactly(snapshot, reference) for reference in ordered)
        apart = [name.id for name in first], [name.id for name in second if name not in first]
        yield _blocks_of([first, second]), Rulings(different=[apart])


def _by_type(matches: Sequence[Sequence[Known]]) -> Iterator[list[list[int]]]:
    """Yield the names to join. If a reference names both a person and a town, each type joins apart."""
    types = [{name.type for name in names if name.uses} for names in matches]
    for type_ in sorted(set().union(*types)) if any(len(found) > 1 for found in types) else [None]:
        yield [[name.id for name in names if type_ in (None, name.type)] for names in matches]


def _exactly(snapshot: Snapshot, reference: Reference) -> list[Known]:
    """Return the names spelled just as a reference is, for a decision to split may be about the spelling."""
    spelled = [name for name in matching(snapshot, reference) if _shown(name) == reference.name]
    return with_iri(snapshot, reference.name) or spelled


def _blocks_of(matches: Sequence[Sequence[Known]]) -> set[int]:
    return {keys.block_of(name.term.value) for names in matches for name in names}
