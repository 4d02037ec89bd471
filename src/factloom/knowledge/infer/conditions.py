"""The tests that a rule can put to the terms that it matched."""

from __future__ import annotations

import re
from collections.abc import Callable
from urllib.parse import unquote

from factloom.knowledge.align import keys, regions
from factloom.knowledge.infer.literals import is_outside, order
from factloom.knowledge.terms import XSD, Term, local_name

COMPARISONS: dict[str, Callable[[Term, Term], bool]] = {
    "=": lambda a, b: order(a, b) == 0,
    "!=": lambda a, b: order(a, b) != 0,
    "<": lambda a, b: order(a, b) == -1,
    "<=": lambda a, b: order(a, b) in (-1, 0),
    ">": lambda a, b: order(a, b) == 1,
    ">=": lambda a, b: order(a, b) in (0, 1),
}
TESTS: dict[str, Callable[[Term], bool]] = {
    "literal": lambda term: bool(term.datatype),
    "blank": lambda term: not term.datatype and term.value.startswith("_:"),
    "resource": lambda term: not term.datatype,
}


def _may_lie_in(inner: Term, outer: Term) -> bool:
    """Refuse what text seems to say of a country or state, unless it is right.

    One misread "United States in Washington" would otherwise put every town of the country there.
    """
    region, around = map(_region_of, (inner, outer))
    return region is None or (around is not None and regions.contains(around, region))


def _region_of(term: Term) -> str | None:
    name = term.value.removeprefix(keys.ENTITY).partition("/")[0]
    return regions.region_of(unquote(name)) if term.value.startswith(keys.ENTITY) else None


MAY_LIE_IN = "mayLieIn"
_ENCLOSING = re.compile(
    r"(?i)(?:is|has|in|sf|address)?_?(?:part_?of|within|in|country|state|province|region|county|continent"
    r"|(?:located|contained|situated|lies)_?in\w*|broader\w*)"
)
ALL: dict[str, Callable[..., bool]] = {
    **COMPARISONS,
    **TESTS,
    "datatype": lambda term: term.value.startswith(XSD),
    MAY_LIE_IN: _may_lie_in,
    "outside": is_outside,
    # By its name, the property leads from a thing to a larger one around it.
    "encloses": lambda term: bool(_ENCLOSING.fullmatch(re.sub("[- ]", "_", local_name(term.value)))),
}

TOGETHER, ANOTHER, BY_HOPS, NO_SHORTCUT = "together", "another", "byHops", "noShortcut"
IN_SQL = {
    "distinct": "{0} != {1}",
    # A subject's property has a second value. To match it as a statement would visit every pair of values.
    ANOTHER: "EXISTS (SELECT 1 FROM belief WHERE s = {0} AND p = {1} AND o != {2})",
    BY_HOPS: "TRUE",  # only a mark, for `hops.py`
    NO_SHORTCUT: "NOT EXISTS (SELECT 1 FROM delta WHERE (s, p, o) = ({0}, {1}, {2}) AND shortcut)",
    # One RDF source states a property of both a first subject and object and a second.
    TOGETHER: """EXISTS (
        SELECT 1 FROM evidence one CROSS JOIN claim ON claim.id = one.claim
        CROSS JOIN source ON source.id = claim.source AND kind = 'rdf'
        CROSS JOIN evidence other CROSS JOIN claim twin ON twin.id = other.claim AND twin.source = source.id
        WHERE (one.s, one.p, one.o, other.s, other.p, other.o) = ({1}, {0}, {2}, {3}, {0}, {4}))""",
}
"""Tests of the built-in rules, on the numbers of terms."""
