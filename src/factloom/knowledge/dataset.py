"""A version of the graph as an RDF dataset, in lines of N-Quads. SPARQL and the RDF exports both show this.

The default graph holds the facts, and the labels and types that no fact states. The ontology is a named
graph, and `provenance` has the others.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import quote

from factloom.knowledge import caches, ontology, terms
from factloom.knowledge.rdf import written
from factloom.knowledge.snapshot import Snapshot
from factloom.knowledge.terms import OWL, RDF, RDFS, WDT, XSD

FL = "urn:factloom:"
PROV = "http://www.w3.org/ns/prov#"
SCHEMA = "http://schema.org/"
ONTOLOGY, PROVENANCE = FL + "ontology", FL + "provenance"
BASE = "file:///"
PREFIXES = {
    "dcterms": "http://purl.org/dc/terms/",
    "fl": FL,
    "foaf": "http://xmlns.com/foaf/0.1/",
    "owl": OWL,
    "prov": PROV,
    "rdf": RDF,
    "rdfs": RDFS,
    "schema": SCHEMA,
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "wd": "http://www.wikidata.org/entity/",
    "wdt": WDT,
    "xsd": XSD,
}
_CLASSES = {
    "Person": SCHEMA + "Person",
    "Organization": SCHEMA + "Organization",
    "Location": SCHEMA + "Place",
}


class Part(NamedTuple):
    """Some of a graph, as queries for facts, for terms to describe and for sources."""

    triples: str
    terms: str
    sources: str


WHOLE = Part(
    "SELECT s, p, o, confidence, inferred FROM fact",
    "SELECT term FROM entity UNION SELECT term FROM label",
    "SELECT id FROM source",
)


def changed(interval: caches.Interval) -> Part:
    """Return the part in which two versions may differ. It reads only the changes between them."""
    rows = interval.changed
    touched = rows("s, p, o", "fact")
    # SPARQL holds 1 and 01 as one value, so neither can leave the index without the other being looked at.
    same_value = f"""SELECT fact.s, fact.p, fact.o FROM
                     (SELECT DISTINCT s, p FROM ({touched}) CROSS JOIN term ON id = o
                      WHERE datatype GLOB '{XSD}*' AND datatype != '{XSD}string')
                     CROSS JOIN fact USING (s, p)"""
    described = " UNION ".join(
        (rows("s AS term", "fact"), rows("p", "fact"), rows("term", "entity"), rows("term", "label"))
    )
    # A type that leaves a description may stay as an inferred fact.
    types = f"""SELECT s, p, o FROM ({described}) CROSS JOIN fact ON s = term AND inferred
                AND p = (SELECT id FROM term WHERE (value, datatype, language) = ('{RDF}type', '', ''))"""
    return Part(
        f"SELECT fact.* FROM ({touched} UNION {same_value} UNION {types}) CROSS JOIN fact USING (s, p, o)",
        described,
        interval.touched_sources(),
    )


def default_graph(snapshot: Snapshot, part: Part = WHOLE, *, in_order: bool = False) -> Iterator[str]:
    """Yield the facts, then the labels and types."""
    resource = lru_cache(4096)(written)
    for subject, predicate, value, datatype, language in spelled(snapshot, part.triples, in_order=in_order):
        yield f"{resource(subject)} {resource(predicate)} {written(value, datatype, language)} .\n"
    yield from _descriptions(snapshot, part)


def spelled(
    snapshot: Snapshot, triples: str, *columns: str, in_order: bool = False, **parameters: int
) -> Iterator[Any]:
    """Spell out the `s, p, o` of a query, where RDF can hold them.

    A row has the subject, the predicate, the object's value, datatype and language, and the other `columns`.
    """
    selected = ", ".join(("ts.value", "tp.value", "tob.value", "tob.datatype", "tob.language", *columns))
    return snapshot.db.execute(
        f"""SELECT {selected} FROM ({triples})
            CROSS JOIN term ts ON ts.id = s CROSS JOIN term tp ON tp.id = p CROSS JOIN term tob ON tob.id = o
            WHERE ts.datatype = '' AND tp.datatype = '' AND tp.value NOT GLOB '_:*'
            {f"ORDER BY {selected}" if in_order else ""}""",
        parameters,
    )


def _descriptions(snapshot: Snapshot, part: Part) -> Iterator[str]:
    """Yield labels and types. A resource from RDF has its own among the facts, and gets no more."""
    label, type_, instance = terms.numbers(snapshot.db, RDFS + "label", RDF + "type", WDT + "P31")
    rows = snapshot.db.execute(
        f"""WITH named AS (
                SELECT id, value, value GLOB '{FL}*' AS ours, entity.type, coalesce(entity.label, (
                    SELECT label FROM label WHERE term = id AND EXISTS (SELECT 1 FROM fact WHERE p = id)
                )) AS text
                FROM ({part.terms}) AS wanted CROSS JOIN term ON id = wanted.term
                LEFT JOIN entity ON entity.term = id WHERE datatype = '')
            SELECT value,
                CASE WHEN text != '' AND NOT EXISTS (
                    SELECT 1 FROM fact CROSS JOIN term stated ON stated.id = o
                    WHERE s = named.id AND (+p = :label OR NOT ours) AND stated.value = text) THEN text END,
                CASE WHEN type != '' AND NOT EXISTS (
                    SELECT 1 FROM fact WHERE s = named.id AND NOT inferred
                    AND p IN (:type, CASE WHEN NOT ours THEN :instance END)) THEN type END
            FROM named ORDER BY value""",
        {"label": label, "type": type_, "instance": instance},
    )
    for iri, text, kind in rows:
        if text:
            yield f"{written(iri)} <{RDFS}label> {written(text, XSD + 'string')} .\n"
        if kind:
            yield f"{written(iri)} <{RDF}type> <{_CLASSES.get(kind) or FL + 'type:' + quote(kind)}> .\n"


def ontology_graph(snapshot: Snapshot, *, named: bool = True) -> Iterator[str]:
    """Yield the axioms that the version was reasoned with."""
    ending = f" <{ONTOLOGY}> .\n" if named else " .\n"
    for axiom in ontology.axioms(snapshot):
        yield " ".join(written(*term) for term in axiom) + ending


def graph_names(snapshot: Snapshot) -> Iterator[str]:
    """Yield the IRI of every named graph that there may be."""
    yield from (ONTOLOGY, PROVENANCE)
    yield from (source_iri(key) for (key,) in snapshot.db.execute("SELECT key FROM source ORDER BY key"))


def source_iri(key: str) -> str:
    """Return the IRI of a source, which also names its graph: `file:///docs/a.pdf`, or its URL."""
    if key.startswith(("http://", "https://")):
        return quote(key, safe="%/:=&?~#+!$,;'@()*")
    return BASE + quote(key.removeprefix("/"))
