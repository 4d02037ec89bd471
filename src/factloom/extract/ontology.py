"""What the user's ontology gives the extractors: its classes, its properties and its labels."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from factloom.extract import rdf
from factloom.extract.language.prompt import TEXT, Relation, plain
from factloom.extract.terms import Term
from factloom.extract.values import XSD
from factloom.records import DATE, NUMBER, Claim, Document, Name, Predicate

_W3 = "http://www.w3.org/"
_RDF, _RDFS = _W3 + "1999/02/22-rdf-syntax-ns#", _W3 + "2000/01/rdf-schema#"
_OWL, _SKOS = _W3 + "2002/07/owl#", _W3 + "2004/02/skos/core#"
_SCHEMAS = ("http://schema.org/", "https://schema.org/")

_TYPE, _PARENT = _RDF + "type", _RDFS + "subClassOf"
_DOMAINS = (_RDFS + "domain", *(schema + "domainIncludes" for schema in _SCHEMAS))
_RANGES = (_RDFS + "range", *(schema + "rangeIncludes" for schema in _SCHEMAS))
_LABELS = (
    _RDFS + "label",
    *(_SKOS + name for name in ("prefLabel", "altLabel", "hiddenLabel")),
    *(schema + name for schema in _SCHEMAS for name in ("name", "alternateName")),
    "http://xmlns.com/foaf/0.1/name",
    "http://www.geneontology.org/formats/oboInOwl#hasExactSynonym",
)
_VALUES = (DATE, NUMBER, TEXT)
_DATATYPES = {
    DATE: re.compile("(?i)date.*|gYear.*"),
    NUMBER: re.compile("(?i).*(integer|int|long|short)|decimal|float|double|number"),
}
_SCHEMA_DATATYPES = {s + name for s in _SCHEMAS for name in ("Text", "Date", "DateTime", "Number", "Integer")}


class Ontology:
    """The statements of some RDF documents. Blank nodes are told apart by their document."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._names: dict[str, Name] = {}
        self._objects: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for number, document in enumerate(documents):
            for claim in (one for one in rdf.extract(document) if isinstance(one, Claim)):
                subject, object_ = (self._node(name, number) for name in (claim.subject, claim.object))
                self._objects[claim.predicate.iri][subject].append(object_)
        self.properties = self._find_properties()
        self._classes = self._find_classes()

    def classes(self) -> dict[str, str]:
        """Return the type that each class gives an entity, by the class's name and by that type."""
        types = {_local_name(class_): self._type(class_) for class_ in sorted(self._classes)}
        return types | {kind: kind for kind in map(self._type, self._classes)}

    def relations(self) -> Iterator[Relation]:
        """Yield each property with the types that it links. In a clash of labels, a described one wins."""
        lineages = {class_: self._lineage(class_) for class_ in self._classes}
        taken: set[str] = set()
        allowed = cache(lambda ends: self._allowed(ends, lineages))
        for iri in sorted(self.properties, key=lambda iri: (not self._of(iri, *_DOMAINS, *_RANGES), iri)):
            label = self._names[iri].label.strip() or plain(_local_name(iri))
            label = f"{label} <{iri}>" if plain(label) in taken else label
            taken.add(plain(label))
            domain, range_ = self._ends(iri, _DOMAINS), self._ends(iri, _RANGES)
            subjects, objects = allowed(frozenset(domain)), allowed(frozenset(range_))
            if not objects and _OWL + "DatatypeProperty" in self._of(iri, _TYPE):
                objects = _VALUES
            shown = (" or ".join(sorted(set(map(self._type, end)))) or "any" for end in (domain, range_))
            yield Relation(Predicate(iri, label), subjects, objects, " -> ".join(shown))

    def terms(self, with_classes: bool) -> Iterator[Term]:
        """Yield every label of the individuals and concepts, and if asked, of the classes."""
        headings = self._instances(_OWL + "Ontology", _OWL + "AnnotationProperty", _SKOS + "ConceptScheme")
        left_out = self.properties | headings | (set() if with_classes else self._classes)
        for link in _LABELS:
            for iri, labels in sorted(self._objects[link].items()):
                if iri not in left_out and not iri.startswith("_:"):
                    name = self._names[iri]
                    yield from (
                        Term(label, Name(name.label or min(labels), name.type, iri)) for label in labels
                    )

    def _node(self, name: Name, document: int) -> str:
        if name.iri is None:
            return name.label
        node = f"{name.iri} {document}" if name.iri.startswith("_:") else name.iri
        if node not in self._names or not self._names[node].label:
            self._names[node] = name
        return node

    def _of(self, subject: str, *links: str) -> list[str]:
        return [object_ for link in links for object_ in self._objects[link].get(subject, ())]

    def _instances(self, *classes: str) -> set[str]:
        return {node for node, kinds in self._objects[_TYPE].items() if not set(kinds).isdisjoint(classes)}

    def _find_properties(self) -> set[str]:
        kinds = ("Object", "Datatype", "Functional", "InverseFunctional", "Transitive", "Symmetric")
        found = self._instances(_RDF + "Property", *(f"{_OWL}{kind}Property" for kind in kinds))
        found.update(*(self._objects[link] for link in (*_DOMAINS, *_RANGES)))
        for link in (_OWL + "inverseOf", _RDFS + "subPropertyOf"):
            found.update(self._objects[link], *self._objects[link].values())
        return set(filter(self._is_own, found - self._instances(_OWL + "AnnotationProperty")))

    def _find_classes(self) -> set[str]:
        found = self._instances(_OWL + "Class", _RDFS + "Class")
        found.update(self._objects[_PARENT], *self._objects[_PARENT].values())
        found.update(*(self._ends(iri, (*_DOMAINS, *_RANGES)) for iri in self.properties))
        return {node for node in found if self._is_own(node) and not _is_datatype(node)}

    def _is_own(self, node: str) -> bool:
        return node in self._names and not node.startswith(("_:", _RDF, _RDFS, _OWL))

    def _ends(self, iri: str, links: tuple[str, ...]) -> set[str]:
        """Return the classes of a domain or range, with those of a union. Nothing means any."""
        ends = self._reach(self._of(iri, *links), _OWL + "unionOf", _RDF + "first", _RDF + "rest")
        return {end for end in ends if self._is_own(end) or _is_datatype(end)}

    def _lineage(self, class_: str) -> set[str]:
        return self._reach([class_], _PARENT, _OWL + "equivalentClass")

    def _reach(self, nodes: list[str], *links: str) -> set[str]:
        seen: set[str] = set()
        while nodes:
            if (node := nodes.pop()) not in seen:
                seen.add(node)
                nodes += self._of(node, *links)
        return seen

    def _allowed(self, ends: frozenset[str], lineages: dict[str, set[str]]) -> tuple[str, ...]:
        """A class that is wider than the one asked for is no contradiction, so it is allowed too."""
        narrower = {class_ for class_, lineage in lineages.items() if lineage & ends}
        wider = {class_ for end in ends for class_ in lineages.get(end, ())} & self._classes
        types = set(map(self._type, ends | narrower | wider))
        return tuple(sorted(types.union(_VALUES) if TEXT in types else types))

    def _type(self, class_: str) -> str:
        name = _local_name(class_)
        if _is_datatype(class_):
            return next((kind for kind, pattern in _DATATYPES.items() if pattern.fullmatch(name)), TEXT)
        is_code = re.search(r"\d", name) and self._names[class_].label
        return self._names[class_].label if is_code else rdf.type_of(class_)


def _is_datatype(iri: str) -> bool:
    return iri.startswith(XSD) or iri in (_RDFS + "Literal", _RDF + "langString") or iri in _SCHEMA_DATATYPES


def _local_name(iri: str) -> str:
    return re.split("[/#:]", iri.rstrip("/#"))[-1] or iri
