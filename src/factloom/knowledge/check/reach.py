"""How far SHACL shapes look from the thing that they judge, and so what a change can affect."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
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


class Reach(NamedTuple):
    """Shapes read the facts of all within `steps` of the `followed` properties, and types a step further."""

    steps: int
    followed: set[Term]


def reach_of(statements: Iterable[Statement]) -> Reach | None:
    """Return the reach of some shapes, or None if they may look anywhere."""
    said: defaultdict[Term, dict[str, Term]] = defaultdict(dict)
    nested: defaultdict[Term, set[Term]] = defaultdict(set)
    for shape, link, value in statements:
        said[shape][link.value] = value
        if link.value in _NESTING:
            nested[shape].add(value)
    steps: dict[Term, int] = {}
    followed: set[Term] = set()
    try:
        for shape in TopologicalSorter({shape: nested[shape] for shape in said}).static_order():
            parts, path = said[shape], said[shape].get(SH + "path")
            if parts.keys() & _UNBOUNDED or (
                path and (path.value.startswith("_:") or SH + "property" in parts)
            ):
                return None
            inner = max((steps[other] for other in nested[shape]), default=-1)
            inner = max(inner, 0) if SH + "closed" in parts else inner
            steps[shape] = inner + bool(path)
            if path and (inner >= 0 or nested[shape] or SH + "class" in parts):
                followed.add(path)
    except CycleError:
        return None
    beside_facts = {link for _, link, _ in default.statements()}
    return None if followed & beside_facts else Reach(max([0, *steps.values()]), followed)


@contextmanager
def affected(draft: Draft, reach: Reach) -> Iterator[Part]:
    """Hold the table `focus` of what the draft's changes can affect, and give all that shapes read of it."""
    followed = ", ".join(str(terms.find(draft.db, term) or 0) for term in reach.followed)
    type_, instance, subclass = terms.numbers(draft.db, RDF + "type", WDT + "P31", RDFS + "subClassOf")

    def spread(table: str, near: str, far: str) -> None:
        for links in ("fact", "axiom"):
            draft.db.execute(
                f"""INSERT OR IGNORE INTO next SELECT {far} FROM {links}
                    WHERE {near} IN {table} AND p IN ({followed})"""
            )
        draft.db.execute(f"INSERT OR IGNORE INTO {table} SELECT id FROM next")
        draft.db.execute("DELETE FROM next")

    ids = "(id INTEGER PRIMARY KEY)"
    with (
        draft.scratch("focus", ids),
        draft.scratch("read", ids),
        draft.scratch("typed", ids),
        draft.scratch("next", ids),
    ):
        retyped = f"SELECT s FROM ({draft.changes('s, p', 'fact')}) WHERE p IN ({type_}, {instance})"
        draft.db.execute(f"INSERT OR IGNORE INTO focus {retyped} UNION {draft.changes('term', 'entity')}")
        spread("focus", "o", "s")
        for column, table in (("s", "fact"), ("p", "fact"), ("term", "label")):
            draft.db.execute(f"INSERT OR IGNORE INTO focus {draft.changes(column, table)}")
        for _ in range(reach.steps):
            spread("focus", "o", "s")
        draft.db.execute("INSERT INTO read SELECT id FROM focus")
        for _ in range(reach.steps):
            spread("read", "s", "o")
        draft.db.execute("INSERT INTO typed SELECT id FROM read")
        spread("typed", "s", "o")
        triples = f"""SELECT s, p, o FROM fact WHERE s IN read
                      UNION SELECT s, p, o FROM typed CROSS JOIN fact ON s = id AND p = {type_}
                      UNION SELECT s, p, o FROM fact WHERE p = {subclass}"""
        yield Part(triples, "SELECT id AS term FROM typed", "")
