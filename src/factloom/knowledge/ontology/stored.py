"""The user's ontologies and settings as part of a version, so that it keeps what it was reasoned with."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import msgspec
from xxhash import xxh3_64_hexdigest

from factloom.knowledge import rdf, terms
from factloom.knowledge.draft import Draft
from factloom.knowledge.ontology import default
from factloom.knowledge.rdf import Statement
from factloom.knowledge.snapshot import Snapshot
from factloom.knowledge.terms import RDFS, Term

BLANK = "_:o"
"""How an ontology's blank nodes start. Those of sources start otherwise."""

_NAMING = (RDFS + "label", "http://www.w3.org/2004/02/skos/core#prefLabel")


def axioms(snapshot: Snapshot) -> Iterator[Statement]:
    """Yield the statements of the default ontology, then those of the user's."""
    shipped = dict.fromkeys(default.statements())
    yield from shipped
    rows = snapshot.db.execute(
        """SELECT ts.value, tp.value, tob.value, tob.datatype, tob.language FROM axiom
           CROSS JOIN term ts ON ts.id = s CROSS JOIN term tp ON tp.id = p CROSS JOIN term tob ON tob.id = o
           ORDER BY 1, 2, 3, 4, 5"""
    )
    own = ((Term(subject), Term(predicate), Term(*object_)) for subject, predicate, *object_ in rows)
    yield from (statement for statement in own if statement not in shipped)


def replace_axioms(draft: Draft, documents: Iterable[str]) -> None:
    """Make the draft's axioms and labels those of some RDF documents, given as N-Quads."""
    statements = dict.fromkeys(statement for text in documents for statement in _statements(text))
    number = cache(lambda term: terms.intern(draft.db, term))
    with draft.scratch("stated", "(s, p, o)"), draft.scratch("named", "(term, label)"):
        draft.db.executemany(
            "INSERT INTO stated VALUES (?, ?, ?)", [tuple(map(number, s)) for s in statements]
        )
        draft.reconcile("axiom", "s, p, o", "SELECT * FROM stated")
        labels = [(number(term), label) for term, label in _labels(statements).items()]
        draft.db.executemany("INSERT INTO named VALUES (?, ?)", labels)
        draft.reconcile("label", "term, label", "SELECT * FROM named")


def _statements(text: str) -> Iterator[Statement]:
    return rdf.parse_document(text, BLANK + xxh3_64_hexdigest(text.encode()))


def _labels(statements: Iterable[Statement]) -> dict[Term, str]:
    """Choose each term's label: the user's before the default, and English before other languages."""
    offered = sorted(
        (label.language.partition("-")[0] not in ("", "en"), _NAMING.index(link.value), label.value, term)
        for term, link, label in statements
        if link.value in _NAMING and label.datatype and label.value.strip()
    )
    shipped = {Term(iri): relation.label for iri, relation in default.relations().items()}
    return shipped | {term: label for _, _, label, term in reversed(offered)}


def setting(snapshot: Snapshot, key: str) -> list[str]:
    """Return what was kept under a key for this version."""
    return msgspec.json.decode(
        snapshot.value("SELECT value FROM setting WHERE key = ?", key) or "[]", type=list[str]
    )


def keep_setting(draft: Draft, key: str, value: Sequence[str]) -> None:
    """Keep a setting with the draft."""
    if list(value) != setting(draft, key):
        draft.db.execute(
            "UPDATE setting_history SET until = ? WHERE key = ? AND until IS NULL", (draft.version, key)
        )
        row = key, msgspec.json.encode(value).decode(), draft.version
        draft.db.execute("INSERT INTO setting_history VALUES (?, ?, ?, NULL)", row)
