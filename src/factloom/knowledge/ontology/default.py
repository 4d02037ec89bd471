"""The ontology of the extractor's relations.

It is made for facts that a model read from prose, some of which are wrong. So its domains and ranges only
describe, its single-valued properties never make two things one, and it chains no doubtful facts.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from factloom.knowledge.rdf import Statement
from factloom.knowledge.terms import OWL, RDF, RDFS, WDT, XSD, Term

FILE = Path(__file__).with_suffix(".txt")
SINGLE_VALUED = "urn:factloom:SingleValuedProperty"
IMPLIES_REVERSE = "urn:factloom:impliesReverse"
CHAINED_FROM = 0.5
"""The least confidence of a link in a chain. One wrong link would misplace all that lies below it."""

_SCHEMA = "http://schema.org/"
_CLASSES = {
    "single": SINGLE_VALUED,
    "symmetric": OWL + "SymmetricProperty",
    "transitive": OWL + "TransitiveProperty",
}


class Relation(NamedTuple):
    iri: str
    label: str
    domain: list[str]
    range: list[str]
    traits: list[str]

    def partners(self, trait: str) -> list[str]:
        """Return the IRIs of the relations that a trait such as `inverse:P156` names."""
        return [WDT + code for name, _, code in (t.partition(":") for t in self.traits) if name == trait]


@cache
def relations() -> dict[str, Relation]:
    """Return the relations by their IRIs."""
    rows = (line.split("|") for line in FILE.read_text("utf-8").splitlines() if not line.startswith("#"))
    found = (
        Relation(WDT + code.strip(), label.strip(), *map(str.split, rest)) for code, label, *rest in rows
    )
    return {relation.iri: relation for relation in found}


def statements() -> Iterator[Statement]:
    """Yield the ontology as RDF."""
    for relation in relations().values():
        links = [
            (RDF + "type", RDF + "Property"),
            *((RDF + "type", _CLASSES[trait]) for trait in relation.traits if trait in _CLASSES),
            *((OWL + "inverseOf", inverse) for inverse in relation.partners("inverse")),
            *((IMPLIES_REVERSE, other) for other in relation.partners("reverse")),
            *((_SCHEMA + "domainIncludes", _SCHEMA + name) for name in relation.domain),
            *((_SCHEMA + "rangeIncludes", _SCHEMA + name) for name in relation.range),
        ]
        yield Term(relation.iri), Term(RDFS + "label"), Term(relation.label, XSD + "string")
        yield from ((Term(relation.iri), Term(link), Term(target)) for link, target in links)
