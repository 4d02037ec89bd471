"""Turn what a user types into a decision, after checking that it refers to something in the graph."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from msgspec.structs import replace

from factloom.knowledge import facts, lookup
from factloom.knowledge.align import references
from factloom.knowledge.corrections import Corrections, Reference, Statement
from factloom.knowledge.errors import KnowledgeError, NotFoundError
from factloom.knowledge.snapshot import Snapshot
from factloom.knowledge.sources import find

Kind = Literal["same", "different", "reject", "prefer"]
Names = tuple[str | Reference, ...]


def decide(
    snapshot: Snapshot, held: Corrections, kind: Kind, about: Sequence[str | Reference]
) -> Corrections:
    """Add a decision about names, or one for each fact id, in place of any that says the opposite."""
    if kind in ("reject", "prefer"):
        for id in map(str, about):
            made = _statement(snapshot, held, id)
            kept = {k: _others(snapshot, getattr(held, k), made) for k in ("reject", "prefer")}
            if kind == "prefer":  # a new choice among a property's values takes the place of the last
                kept[kind] = _others(snapshot, kept[kind], made, parts=2)
            held = replace(held, **kept | {kind: (*kept[kind], made)})
        return held
    names = tuple(dict.fromkeys(_checked(snapshot, name) for name in about))
    if len(names) < 2 or (kind == "different" and len(names) > 2):
        raise KnowledgeError(f"`{kind}` takes two {'or more ' * (kind == 'same')}different names or IRIs.")
    same = tuple(group for group in held.same if set(group) != set(names))
    if kind == "same":
        different = tuple(pair for pair in held.different if not set(pair) <= set(names))
        return replace(held, same=(*same, names), different=different)
    different = tuple(pair for pair in held.different if set(pair) != set(names))
    return replace(held, same=same, different=(*different, (names[0], names[1])))


def undo(snapshot: Snapshot, held: Corrections, kind: Kind, about: Sequence[str | Reference]) -> Corrections:
    """Take back the decision that the same arguments made."""
    decisions = getattr(held, kind)
    if kind in ("reject", "prefer"):
        kept = decisions
        for id in map(str, about):
            kept = _others(snapshot, kept, _statement(snapshot, held, id))
    else:
        names = {_with_key(snapshot, name) for name in about}
        kept = tuple(group for group in decisions if set(group) != names)
    if kept == decisions:
        raise NotFoundError(f"There is no such `{kind}` decision. `factloom correct list` shows them all.")
    return replace(held, **{kind: kept})


def _statement(snapshot: Snapshot, held: Corrections, id: str) -> Statement:
    """Return the fact with an id: one of the graph or, since it may have been rejected, of a decision."""
    if triple := facts.by_id(snapshot, id):
        return Statement.of(next(facts.load(snapshot, [triple], 0)))
    for statement in (*held.reject, *held.prefer):
        if len(id) >= 6 and statement.id.startswith(id.lower()):
            return statement
    raise NotFoundError(f"Version {snapshot.version} has no fact {id!r}. `factloom facts` lists ids.")


def _others(
    snapshot: Snapshot, statements: Sequence[Statement], it: Statement, parts: int = 3
) -> tuple[Statement, ...]:
    """Return the statements that differ from one in their first so many parts."""

    def resolved(statement: Statement) -> list[object]:
        return [references.resolve(snapshot, term) or term for term in statement.terms()[:parts]]

    return tuple(statement for statement in statements if resolved(statement) != resolved(it))


def _with_key(snapshot: Snapshot, name: str | Reference) -> str | Reference:
    if isinstance(name, Reference) and name.source:
        return replace(name, source=find(snapshot, name.source)[1])
    return name if isinstance(name, str) or name.type else name.name


def _checked(snapshot: Snapshot, written: str | Reference) -> str | Reference:
    """Refuse a name that no source uses, for a decision about it would silently do nothing."""
    name = _with_key(snapshot, written)
    reference = Reference.of(name)
    anywhere = replace(reference, source=None)
    found = [known for known in references.matching(snapshot, anywhere) if known.uses]
    if reference.source:
        used = "SELECT 1 FROM source CROSS JOIN occurrence ON source = source.id WHERE key = ? AND name = ?"
        found = [known for known in found if snapshot.value(used, reference.source, known.id)]
    if not found:
        nodes = [facts.node(snapshot, term) for term in lookup.search(snapshot, reference.name)[:3]]
        if any(node.label == reference.name and not node.iri for node in nodes):
            raise KnowledgeError(f"{reference} is a date or a number, and those are never joined or parted.")
        near = [node.label for node in nodes if node.iri]
        cure = f"Did you mean {' or '.join(map(repr, near))}?" if near else "`factloom entities` lists them."
        raise NotFoundError(f"No entity is named {reference}. {cure}")
    if reference.source:  # it is set apart by its exact spelling there
        return replace(reference, name=max((known.label for known in found), key=reference.name.__eq__))
    return name
