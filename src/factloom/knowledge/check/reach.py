"""How far SHACL shapes look from the thing that they judge, and so what a change can affect."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from factloom.knowledge import terms
from factloom.knowledge.dataset import Part
from factloom.knowledge.draft import Draft
from factloom.knowledge.ontology import default
from factloom.knowledge.rdf import Statement
from factloom.knowledge.terms import RDF, RDFS, WDT, Term

SH = "http://www.w3.org/ns/shacl#"
_UNBOUNDED = {SH + name for name in ("sparql", "parameter", "target", "targetObjectsOf")}
_NESTING = {
    *(SH + name for name in ("node", "property", "not", "and", "or", "xone", "qualifiedValueShape")),
    *(RDF + name for name in ("first", "rest")),
}
_COMPARING = {SH + "equals", SH + "disjoint"}
_NO_FACTS = -1  # as a number of steps: not even the facts of the thing itself are read
_FORWARDS, _BACKWARDS = ("s", "o"), ("o", "s")

_Shape = dict[str, Term]


class Reach(NamedTuple):
    """Shapes read the facts of all within `steps` of the `followed` properties, and types a step further."""

    steps: int
    followed: set[Term]


def reach_of(statements: Iterable[Statement]) -> Reach | None:
    """Return the reach of some shapes, or None if they may look anywhere."""
    said: defaultdict[Term, _Shape] = defaultdict(dict)
    nested: defaultdict[Term, set[Term]] = defaultdict(set)
    for shape, link, value in statements:
        said[shape][link.value] = value
        if link.value in _NESTING:
            nested[shape].add(value)
    if any(map(_is_unbounded, said.values())):
        return None
    try:
        inner_first = list(TopologicalSorter({shape: nested[shape] for shape in said}).static_order())
    except CycleError:
        return None
    steps: dict[Term, int] = {}
    followed: set[Term] = set()
    for shape in inner_first:
        parts, path = said[shape], said[shape].get(SH + "path")
        own = 0 if _reads_facts_of_values(parts) else _NO_FACTS
        from_values = max([own, *(steps[inner] for inner in nested[shape])])
        steps[shape] = from_values + bool(path)
        if path and (from_values != _NO_FACTS or nested[shape] or SH + "class" in parts):
            followed.add(path)
    beside_facts = {link for _, link, _ in default.statements()}
    return None if followed & beside_facts else Reach(max([0, *steps.values()]), followed)


def _is_unbounded(parts: _Shape) -> bool:
    path = parts.get(SH + "path")
    return bool(parts.keys() & _UNBOUNDED or (path and (path.value[:2] == "_:" or SH + "property" in parts)))


def _reads_facts_of_values(parts: _Shape) -> bool:
    """A shape without a path has the thing itself as its value, and may compare it with its properties."""
    return SH + "closed" in parts or (SH + "path" not in parts and not _COMPARING.isdisjoint(parts))


@contextmanager
def affected(draft: Draft, reach: Reach) -> Iterator[Part]:
    """Hold the table `focus` of what the draft's changes can affect, and give all that shapes read of it."""
    type_, subclass = terms.numbers(draft.db, RDF + "type", RDFS + "subClassOf")
    with ExitStack() as stack:
        for table in ("focus", "read", "typed"):
            stack.enter_context(draft.scratch(table, "(id INTEGER PRIMARY KEY)"))
        _find_focus(draft, reach)
        draft.db.execute("INSERT INTO read SELECT id FROM focus")
        _widen(draft, "read", _FORWARDS, reach)
        draft.db.execute("INSERT INTO typed SELECT id FROM read")
        _widen(draft, "typed", _FORWARDS, reach._replace(steps=1))
        triples = f"""SELECT s, p, o FROM fact WHERE s IN read
                      UNION SELECT s, p, o FROM typed CROSS JOIN fact ON s = id AND p = {type_}
                      UNION SELECT s, p, o FROM fact WHERE p = {subclass}"""
        yield Part(triples, "SELECT id AS term FROM typed", "")


def _find_focus(draft: Draft, reach: Reach) -> None:
    """Go back from what changed. A type is read a step further away than any other fact."""
    type_, instance = terms.numbers(draft.db, RDF + "type", WDT + "P31")
    retyped = f"SELECT s FROM ({draft.changes('s, p', 'fact')}) WHERE p IN ({type_}, {instance})"
    draft.db.execute(f"INSERT OR IGNORE INTO focus {retyped} UNION {draft.changes('term', 'entity')}")
    _widen(draft, "focus", _BACKWARDS, reach._replace(steps=1))
    for column, table in (("s", "fact"), ("p", "fact"), ("term", "label")):
        draft.db.execute(f"INSERT OR IGNORE INTO focus {draft.changes(column, table)}")
    _widen(draft, "focus", _BACKWARDS, reach)


def _widen(draft: Draft, table: str, direction: tuple[str, str], reach: Reach) -> None:
    """Add to a table all that is within reach of what it holds."""
    near, far = direction
    followed = ", ".join(str(terms.find(draft.db, term) or 0) for term in reach.followed)
    neighbours = " UNION ".join(
        f"SELECT {far} FROM {links} WHERE {near} IN {table} AND p IN ({followed})"
        for links in ("fact", "axiom")
    )
    for _ in range(reach.steps):
        found = draft.db.execute(neighbours).fetchall()
        draft.db.executemany(f"INSERT OR IGNORE INTO {table} VALUES (?)", found)
