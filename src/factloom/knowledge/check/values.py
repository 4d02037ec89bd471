"""Which values of a single-valued property really disagree."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from factloom.knowledge import facts, terms
from factloom.knowledge.align import keys, regions
from factloom.knowledge.check import places
from factloom.knowledge.infer import literals, rulebook
from factloom.knowledge.infer.conditions import TESTS
from factloom.knowledge.infer.rules import Helper
from factloom.knowledge.ontology import default
from factloom.knowledge.snapshot import Snapshot
from factloom.knowledge.terms import RDF, XSD, Term

_YEAR = re.compile(r"\b[0-9]{3,4}\b")
_STATED = "FROM evidence CROSS JOIN claim ON claim.id = evidence.claim {} WHERE s = ? AND p = ? AND o = ?"
_ENTITY = "SELECT entity " + _STATED.format("CROSS JOIN link ON link.name = claim.object")
_SOURCES = "SELECT iif(kind = 'prose', source.id, -source.id) " + _STATED.format(
    "CROSS JOIN source ON source.id = claim.source"
)
_HINTS = "SELECT hint FROM link CROSS JOIN name ON id = name WHERE entity = ? AND type = ? AND hint != ''"


class _Value(NamedTuple):
    """A value, and all that is needed to compare it with another."""

    number: int
    term: Term
    label: str
    words: set[str]
    same: set[int]
    around: set[int]
    regions: list[str]
    is_place: bool
    sources: set[int]  # negative unless they are prose


def helper_number(snapshot: Snapshot, helper: Helper) -> int:
    """Return the predicate under which a helper relation's lemmas are kept."""
    assert isinstance(helper.of, Term)
    return -terms.numbers(snapshot.db, helper.of.value)[0]


def clashes(snapshot: Snapshot, subject: int, predicate: int) -> Iterator[tuple[int, int]]:
    """Yield each pair of values of a subject's property that disagree."""
    rows = snapshot.db.execute("SELECT o FROM fact WHERE s = ? AND p = ?", (subject, predicate))
    earlier: list[_Value] = []
    for (number,) in rows.fetchall():
        value = _describe(snapshot, subject, predicate, number)
        if not TESTS["blank"](value.term):  # a thing without a name may be any of the others
            yield from ((other.number, number) for other in earlier if _disagree(other, value))
            earlier.append(value)


def _describe(snapshot: Snapshot, subject: int, predicate: int, value: int) -> _Value:
    def column(query: str, *parameters: int) -> set[int]:
        return {found for (found,) in snapshot.db.execute(query, parameters)}

    node = facts.node(snapshot, value)
    relation = default.relations().get(facts.node(snapshot, predicate).iri or "")
    is_place = node.type == keys.LOCATION or bool(relation and relation.range == ["Place"])
    inverses = terms.numbers(snapshot.db, *relation.partners("inverse")) if relation else []
    ways = [(subject, predicate, value), *((value, inverse, subject) for inverse in inverses)]
    term = Term(node.iri or node.label, node.datatype or "", node.language or "")
    around = column(
        "SELECT o FROM lemma WHERE s = ? AND p = ?", value, helper_number(snapshot, rulebook.WITHIN)
    )
    entity = column(_ENTITY, subject, predicate, value)
    sources = {source for way in ways for source in column(_SOURCES, *way)}
    hints = snapshot.db.execute(_HINTS, (value, keys.LOCATION))
    labels = [facts.node(snapshot, place).label for place in around]
    known = places.regions_of(labels, (hint for (hint,) in hints))
    words = set(keys.fold(node.label).split())
    return _Value(value, term, node.label, words, entity, around, known, is_place, sources)


def _disagree(one: _Value, other: _Value) -> bool:
    if _in_one_breath(one, other) or _in_one_breath(other, one):
        return False
    if one.term.datatype or other.term.datatype:
        alike = _read_alike(one, other) or _read_alike(other, one)
        return not (alike or literals.order(one.term, other.term) == 0)
    near = _lies_in(one, other) or _lies_in(other, one) or _shortens(one, other) or _shortens(other, one)
    return not (near or one.same & other.same)


def _in_one_breath(one: _Value, other: _Value) -> bool:
    """Say whether a value is given only by prose that gives the other too: "born in Ochota, Warsaw"."""
    return min(one.sources, default=0) > 0 and one.sources <= other.sources


def _shortens(short: _Value, long: _Value) -> bool:
    """Say whether a name from text is a part of another: "Dallas" of "City of Dallas".

    But York is not New York, nor Virginia West Virginia.
    """
    from_text = short.term.value.startswith(keys.ENTITY) and long.term.value.startswith(keys.ENTITY)
    few, many = short.words, long.words
    return from_text and few < many and "new" not in many - few and not regions.region_of(long.label)


def _read_alike(text: _Value, other: _Value) -> bool:
    """Say whether a string may be a value in other words: a translation, or an unparsed date."""
    if text.term.datatype not in (XSD + "string", RDF + "langString"):
        return False
    if text.term.language and other.term.language and text.term.language[:2] != other.term.language[:2]:
        return True
    words, others = (value.label.casefold().split() for value in (text, other))
    kind, key = literals.value_of(other.term)
    years = [int(year) for year in _YEAR.findall(text.label)]
    if kind == "date":
        return not years or min(years) <= key[0] <= max(years)
    return words == others or (bool(years) and words == others[len(others) - len(words) :])


def _lies_in(inner: _Value, outer: _Value) -> bool:
    return outer.number in inner.around or places.may_lie_in(
        inner.label, inner.regions, outer.label, inner.is_place
    )
