"""Where each fact comes from, in lines of N-Quads: a graph in PROV-O terms, and a graph for each source.

A quote is named by its place, so what one source adds to the dataset does not depend on any other.
"""

from __future__ import annotations

from collections.abc import Iterator

from xxhash import xxh3_64_hexdigest

from factloom.knowledge import dataset, passages, terms
from factloom.knowledge.dataset import FL, PROV, PROVENANCE, WHOLE, Part
from factloom.knowledge.rdf import written
from factloom.knowledge.snapshot import Snapshot
from factloom.knowledge.terms import RDF, RDFS, XSD

_QUOTES = """SELECT DISTINCT s, p, o, start, end, location FROM claim
             CROSS JOIN evidence ON evidence.claim = claim.id CROSS JOIN fact USING (s, p, o)
             WHERE claim.source = :source"""


def graphs(snapshot: Snapshot, part: Part = WHOLE, *, in_order: bool = False) -> Iterator[str]:
    """Yield each fact as a statement, then each source with its quotes and its own graph."""
    rows = dataset.spelled(snapshot, part.triples, "confidence", "inferred", in_order=in_order)
    for *fact, confidence, inferred in rows:
        yield from _statement(fact, confidence, inferred)
    sources = snapshot.db.execute(f"SELECT id, key FROM source WHERE id IN ({part.sources}) ORDER BY key")
    for source, key in sources:
        yield from _source(snapshot, source, key)


def _statement(fact: list[str], confidence: float, inferred: bool) -> list[str]:
    return _about(
        _iri_of(fact),
        {
            RDF + "type": f"<{RDF}Statement>",
            RDF + "subject": written(fact[0]),
            RDF + "predicate": written(fact[1]),
            RDF + "object": written(*fact[2:]),
            FL + "confidence": f'"{confidence:f}"^^<{XSD}decimal>',
            FL + "inferred": f'"{"true" if inferred else "false"}"^^<{XSD}boolean>',
        },
    )


def _source(snapshot: Snapshot, source: int, key: str) -> Iterator[str]:
    graph = dataset.source_iri(key)
    yield from _about(graph, {RDF + "type": f"<{PROV}Entity>", RDFS + "label": _string(key)})
    rows = dataset.spelled(snapshot, _QUOTES, "start", "end", "location", in_order=True, source=source)
    stated = []
    for *fact, start, end, location in rows:
        iri, place = _iri_of(fact), passages.place(snapshot.db, source, start)
        quote = f"{iri}:{xxh3_64_hexdigest(f'{start} {end} {graph} {location}'.encode())}"
        yield from _about(iri, {PROV + "wasDerivedFrom": f"<{quote}>"})
        yield from _about(
            quote,
            {
                PROV + "value": _string(passages.quote(snapshot.db, source, start, end)),
                PROV + "wasQuotedFrom": f"<{graph}>",
                FL + "start": _integer(start),
                FL + "end": _integer(end),
                FL + "page": _integer(place.page),
                FL + "location": _string(location or place.location),
            },
        )
        stated.append(f"{written(fact[0])} {written(fact[1])} {written(*fact[2:])} <{graph}> .\n")
    yield from dict.fromkeys(stated)


def _iri_of(fact: list[str]) -> str:
    return f"{FL}fact:{terms.format_id(terms.fact_number(*fact))}"


def _about(iri: str, properties: dict[str, str | None]) -> list[str]:
    return [f"<{iri}> <{name}> {value} <{PROVENANCE}> .\n" for name, value in properties.items() if value]


def _string(text: str | None) -> str | None:
    return None if text is None else written(text, XSD + "string")


def _integer(number: int | None) -> str | None:
    return None if number is None else f'"{number}"^^<{XSD}integer>'
