"""The claims of an RDF document, whose text is N-Quads: each line is one claim, and its quote."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from factloom.records import Claim, Document, Mention, Name, Predicate

if TYPE_CHECKING:
    from pyoxigraph import Literal, Quad

_SCHEMAS = ("http://schema.org/", "https://schema.org/")
_FOAF = "http://xmlns.com/foaf/0.1/"
_DBO = "http://dbpedia.org/ontology/"
_WIKIDATA = "http://www.wikidata.org/entity/"

_NAMING = (
    "http://www.w3.org/2000/01/rdf-schema#label",
    "http://www.w3.org/2004/02/skos/core#prefLabel",
    *(schema + "name" for schema in _SCHEMAS),
    _FOAF + "name",
    "http://purl.org/dc/terms/title",
    "http://purl.org/dc/elements/1.1/title",
)
"""The properties that name a resource, the best first."""

_TYPING = ("http://www.w3.org/1999/02/22-rdf-syntax-ns#type", "http://www.wikidata.org/prop/direct/P31")
_VOCABULARIES = (*_SCHEMAS, _FOAF, _DBO, "http://www.w3.org/ns/prov#", "http://www.w3.org/ns/org#")
_WELL_KNOWN = {
    vocabulary + name: type_
    for type_, names in {
        "Person": "Person",
        "Organization": "Organization Organisation Corporation Company CollegeOrUniversity University",
        "Location": "Place Location City Country Settlement AdministrativeArea",
    }.items()
    for name in names.split()
    for vocabulary in _VOCABULARIES
} | {
    _WIKIDATA + "Q5": "Person",
    _WIKIDATA + "Q43229": "Organization",
    _WIKIDATA + "Q4830453": "Organization",
    _WIKIDATA + "Q515": "Location",
    _WIKIDATA + "Q6256": "Location",
}
_SAYING_NOTHING = {"http://www.w3.org/2002/07/owl#" + name for name in ("Thing", "NamedIndividual")}

_LINE = re.compile(r"(?P<subject>[^ ]+) [^ ]+ (?P<object>[^ ]+).*\n")


def extract(document: Document) -> Iterator[Mention | Claim]:
    """Yield a claim for each statement, and a mention where each resource first appears."""
    from pyoxigraph import DefaultGraph, Literal, NamedNode

    labels, types = _labels_and_types(document)
    names: dict[object, Name] = {}
    predicate = cache(lambda node: Predicate(node.value, labels.get(node, "")))
    for line, quad in zip(_LINE.finditer(document.text), _statements(document), strict=True):
        subject, object_, graph = quad.subject, quad.object, quad.graph_name
        for part, node in ("subject", subject), ("object", object_):
            if not isinstance(node, Literal) and node not in names:
                iri = node.value if isinstance(node, NamedNode) else str(node)
                names[node] = Name(labels.get(node, ""), types.get(node), iri)
                yield Mention(names[node], *line.span(part))
        value = _literal(object_) if isinstance(object_, Literal) else names[object_]
        where = None if isinstance(graph, DefaultGraph) else f"graph {graph}"
        yield Claim(
            names[subject], predicate(quad.predicate), value, line.start(), line.end() - 1, 1.0, where
        )


def _statements(document: Document) -> Iterator[Quad]:
    from pyoxigraph import RdfFormat, parse

    return parse(document.text, RdfFormat.N_QUADS, lenient=True)  # its reader has checked them


def _labels_and_types(document: Document) -> tuple[dict[object, str], dict[object, str]]:
    """Choose each resource's label and type. English comes first, and so does a well-known class."""
    from pyoxigraph import Literal, NamedNode

    labels: dict[object, tuple[bool, int, str]] = {}
    types: dict[object, tuple[bool, str]] = {}
    for quad in _statements(document):
        relation, term = quad.predicate.value, quad.object
        if relation in _NAMING and isinstance(term, Literal) and term.value.strip():
            label = (term.language or "en").partition("-")[0] != "en", _NAMING.index(relation), term.value
            labels[quad.subject] = min(labels.get(quad.subject, label), label)
        elif relation in _TYPING and isinstance(term, NamedNode) and term.value not in _SAYING_NOTHING:
            type_ = _rank_of(term.value)
            types[quad.subject] = min(types.get(quad.subject, type_), type_)
    return {node: best[2] for node, best in labels.items()}, {node: best[1] for node, best in types.items()}


def type_of(class_: str) -> str:
    """Return the type that an entity of a class has."""
    return _rank_of(class_)[1]


def _rank_of(class_: str) -> tuple[bool, str]:
    if type_ := _WELL_KNOWN.get(class_):
        return False, type_
    return True, re.split("[/#:]", class_.rstrip("/#"))[-1] or class_


def _literal(literal: Literal) -> Name:
    return Name(literal.value, None, None, literal.datatype.value, literal.language)
