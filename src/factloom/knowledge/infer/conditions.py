"""The tests that a rule can put to the terms that it matched."""

from __future__ import annotations

import re
from collections.abc import Callable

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
_ENCLOSING = re.compile(
    r"(?i)(?:is|has|in|sf|address)?_?(?:part_?of|within|in|country|state|province|region|county|continent"
    r"|(?:located|contained|situated|lies)_?in\w*|broader\w*)"
)
ALL: dict[str, Callable[..., bool]] = {
    **COMPARISONS,
    **TESTS,
    "datatype": lambda term: term.value.startswith(XSD),
    "outside": is_outside,
    # By its name, the property leads from a thing to a larger one around it.
    "encloses": lambda term: bool(_ENCLOSING.fullmatch(re.sub("[- ]", "_", local_name(term.value)))),
}

TOGETHER = "together"
IN_SQL = {
    "distinct": "{0} != {1}",
    # One RDF source gives a subject both values of a property.
    TOGETHER: """EXISTS (
        SELECT 1 FROM evidence one CROSS JOIN claim ON claim.id = one.claim
        CROSS JOIN source ON source.id = claim.source AND kind = 'rdf'
        CROSS JOIN evidence other CROSS JOIN claim twin ON twin.id = other.claim AND twin.source = source.id
        WHERE (one.s, one.p, one.o, other.s, other.p, other.o) = ({0}, {1}, {2}, {0}, {1}, {3}))""",
}
"""Tests of the built-in rules, on the numbers of terms."""
