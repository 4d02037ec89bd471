"""The claims of an RDF document, whose text is N-Quads: each line is one claim, and its quote."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from factloom.extract.values import XSD
from factloom.records import Claim, Document, Mention, Name, Predicate

_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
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

_TYPING = (_RDF + "type", "http://www.wikidata.org/prop/direct/P31")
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

_LITERAL = r'"((?:[^"\\]++|\\.)*+)"(?:\^\^<([^>]*)>|@([^ ]+))?'
_STATEMENT = re.compile(rf"([^ \n]+) ([^ ]+) ({_LITERAL}|[^ ]+)(?: ([^ ]+))? \.(?=\n)")
_LABEL = re.compile(rf"^([^ ]+) <({'|'.join(map(re.escape, _NAMING))})> {_LITERAL}", re.MULTILINE)
_CLASS = re.compile(rf"^([^ ]+) <(?:{'|'.join(map(re.escape, _TYPING))})> <([^>]*)>", re.MULTILINE)
_ESCAPE = re.compile(r"\\(u.{4}|U.{8}|.)")
_ESCAPED = {"t": "\t", "b": "\b", "n": "\n", "r": "\r", "f": "\f"}


def extract(document: Document) -> Iterator[Mention | Claim]:
    """Yield a claim for each statement, and a mention where each resource first appears."""
    labels, types = _labels(document.text), _types(document.text)
    names: dict[str, Name] = {}
    predicate = cache(lambda token: Predicate(_iri(token), labels.get(_iri(token), "")))
    for line in _STATEMENT.finditer(document.text):
        subject, relation, object_, lexical, datatype, language, graph = line.groups()
        for group, token in ((1, subject), (3, object_)) if lexical is None else ((1, subject),):
            if token not in names:
                iri = _iri(token)
                names[token] = Name(labels.get(iri, ""), types.get(iri), iri)
                yield Mention(names[token], *line.span(group))
        value = names[object_] if lexical is None else _literal(lexical, datatype, language)
        yield Claim(names[subject], predicate(relation), value, *line.span(), 1.0, graph and f"graph {graph}")


def _labels(text: str) -> dict[str, str]:
    """Choose each resource's label: English before other languages, then by property, then by text."""
    best: dict[str, tuple[bool, int, str]] = {}
    for match in _LABEL.finditer(text):
        subject, property_, label, _, language = match.groups("en")
        if label.strip():
            rank = language.partition("-")[0] != "en", _NAMING.index(property_), _unescaped(label)
            best[subject] = min(best.get(subject, rank), rank)
    return {_iri(subject): label for subject, (_, _, label) in best.items()}


def _types(text: str) -> dict[str, str]:
    """Choose each resource's type: a well-known class before any other, then by name."""
    best: dict[str, tuple[bool, str]] = {}
    for match in _CLASS.finditer(text):
        iri, class_ = _iri(match[1]), _unescaped(match[2])
        if class_ not in _SAYING_NOTHING:
            rank = _rank_of(class_)
            best[iri] = min(best.get(iri, rank), rank)
    return {iri: type_ for iri, (_, type_) in best.items()}


def type_of(class_: str) -> str:
    """Return the type that an entity of a class has."""
    return _rank_of(class_)[1]


def _rank_of(class_: str) -> tuple[bool, str]:
    if type_ := _WELL_KNOWN.get(class_):
        return False, type_
    return True, re.split("[/#:]", class_.rstrip("/#"))[-1] or class_


def _literal(lexical: str, datatype: str | None, language: str | None) -> Name:
    implied = _RDF + "langString" if language else XSD + "string"
    return Name(_unescaped(lexical), None, None, _unescaped(datatype or implied), language)


def _iri(token: str) -> str:
    return _unescaped(token[1:-1]) if token[0] == "<" else token


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(_character, text) if "\\" in text else text


def _character(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)
