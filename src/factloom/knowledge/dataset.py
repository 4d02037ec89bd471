"""A version of the graph as an RDF dataset, in lines of N-Quads. SPARQL and the RDF exports both show this.

The default graph holds the facts, and the labels and types that no fact states. The ontology and the
provenance are named graphs, and so is each source, with the facts that it states.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote

from factloom.knowledge import facts, ontology, terms
from factloom.knowledge.rdf import written, written_node
from factloom.knowledge.snapshot import Snapshot
from factloom.knowledge.terms import OWL, RDF, RDFS, WDT, XSD, Term
from factloom.records import Fact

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
    """Some of a graph, as queries for triples (`s, p, o`), for terms to describe and for sources."""

    triples: str
    terms: str
    sources: str


WHOLE = Part(
    "SELECT s, p, o FROM fact",
    "SELECT term FROM entity UNION SELECT term FROM label",
    "SELECT id FROM source",
)


def changed(one: int, other: int, *, evidence: bool) -> Part:
    """Return the part in which two versions may differ. It reads only the changes between them."""
    between = f"BETWEEN {min(one, other) + 1} AND {max(one, other)}"

    def rows(columns: str, table: str) -> str:
        select = f"SELECT {columns} FROM {table}_history WHERE"
        return f"{select} since {between} UNION {select} until {between}"

    touched = rows("s, p, o", "fact") + (f" UNION {rows('s, p, o', 'evidence')}" if evidence else "")
    # SPARQL holds 1 and 01 as one value, so neither can leave the index without the other being looked at.
    same_value = f"""SELECT fact.s, fact.p, fact.o FROM
                     (SELECT DISTINCT s, p FROM ({touched}) CROSS JOIN term ON id = o
                      WHERE datatype GLOB '{XSD}*' AND datatype != '{XSD}string')
                     CROSS JOIN fact USING (s, p)"""
    described = (rows("s AS term", "fact"), rows("p", "fact"), rows("term", "entity"), rows("term", "label"))
    return Part(
        f"SELECT s, p, o FROM ({touched} UNION {same_value}) CROSS JOIN fact USING (s, p, o)",
        " UNION ".join(described),
        rows("id", "source"),
    )


def default_graph(snapshot: Snapshot, part: Part = WHOLE, *, in_order: bool = False) -> Iterator[str]:
    """Yield the facts, then the labels and types."""
    order = "ORDER BY 1, 2, 3, 4, 5" if in_order else ""
    rows = snapshot.db.execute(
        f"""SELECT ts.value, tp.value, tob.value, tob.datatype, tob.language FROM ({part.triples})
            CROSS JOIN term ts ON ts.id = s CROSS JOIN term tp ON tp.id = p CROSS JOIN term tob ON tob.id = o
            WHERE ts.datatype = '' AND tp.datatype = '' AND tp.value NOT GLOB '_:*' {order}"""
    )
    resource = lru_cache(4096)(written)
    for subject, predicate, value, datatype, language in rows:
        yield f"{resource(subject)} {resource(predicate)} {written(value, datatype, language)} .\n"
    yield from _descriptions(snapshot, part)


def _descriptions(snapshot: Snapshot, part: Part) -> Iterator[str]:
    """Yield labels and types. A resource from RDF has its own among the facts, and gets no more."""
    label, type_, instance = (
        terms.find(snapshot.db, Term(iri)) for iri in (RDFS + "label", RDF + "type", WDT + "P31")
    )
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
            yield f"{written(iri)} <{RDFS}label> {_string(text)} .\n"
        if kind:
            yield f"{written(iri)} <{RDF}type> <{_CLASSES.get(kind) or FL + 'type:' + quote(kind)}> .\n"


def ontology_graph(snapshot: Snapshot, *, named: bool = True) -> Iterator[str]:
    """Yield the axioms that the version was reasoned with."""
    ending = f" <{ONTOLOGY}> .\n" if named else " .\n"
    for axiom in ontology.axioms(snapshot):
        yield " ".join(written(*term) for term in axiom) + ending


def provenance_graphs(snapshot: Snapshot, part: Part = WHOLE, *, in_order: bool = False) -> Iterator[str]:
    """Yield where each fact comes from, in PROV-O terms, and each source's own graph."""
    for (key,) in snapshot.db.execute(f"SELECT key FROM source WHERE id IN ({part.sources}) ORDER BY key"):
        yield _about(source_iri(key), {RDF + "type": f"<{PROV}Entity>", RDFS + "label": _string(key)})
    triples = snapshot.db.execute(facts.in_order(part.triples) if in_order else part.triples)
    for fact in facts.load(snapshot, triples):
        if fact.subject.iri and not fact.predicate.iri.startswith("_:"):
            yield "".join(_provenance(fact))


def _provenance(fact: Fact) -> Iterator[str]:
    iri = f"{FL}fact:{fact.id}"
    subject, predicate, object_ = (
        written_node(fact.subject),
        written(fact.predicate.iri),
        written_node(fact.object),
    )
    statement = {
        RDF + "type": f"<{RDF}Statement>",
        RDF + "subject": subject,
        RDF + "predicate": predicate,
        RDF + "object": object_,
        FL + "confidence": f'"{fact.confidence:f}"^^<{XSD}decimal>',
        FL + "inferred": f'"{str(fact.inferred).lower()}"^^<{XSD}boolean>',
    }
    yield _about(iri, statement)
    for number, cited in enumerate(fact.evidence, 1):
        quotation = {
            PROV + "value": _string(cited.quote),
            PROV + "wasQuotedFrom": f"<{source_iri(cited.source)}>",
            FL + "start": _integer(cited.start),
            FL + "end": _integer(cited.end),
            FL + "page": _integer(cited.page) if cited.page else "",
            FL + "location": _string(cited.location) if cited.location else "",
        }
        yield _about(iri, {PROV + "wasDerivedFrom": f"<{iri}:{number}>"}) + _about(
            f"{iri}:{number}", quotation
        )
    for key in dict.fromkeys(cited.source for cited in fact.evidence):
        yield f"{subject} {predicate} {object_} <{source_iri(key)}> .\n"


@lru_cache(1024)
def source_iri(key: str) -> str:
    """Return the IRI of a source, which also names its graph: `file:///docs/a.pdf`, or its URL."""
    if key.startswith(("http://", "https://")):
        return quote(key, safe="%/:=&?~#+!$,;'@()*")
    return BASE + quote(key.removeprefix("/"))


def _about(iri: str, properties: dict[str, str]) -> str:
    return "".join(
        f"<{iri}> <{name}> {value} <{PROVENANCE}> .\n" for name, value in properties.items() if value
    )


def _string(text: str) -> str:
    return written(text, XSD + "string")


def _integer(number: int) -> str:
    return f'"{number}"^^<{XSD}integer>'
