"""A query's answer, for Python and in the formats of the W3C."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from typing import Literal

import msgspec

from factloom.knowledge import rdf, spreadsheets
from factloom.knowledge.dataset import PREFIXES
from factloom.knowledge.errors import KnowledgeError
from factloom.knowledge.terms import XSD, Term

Form = Literal["select", "ask", "graph"]
Value = str | int | float | Decimal | bool | None

MEDIA_TYPES = {
    "json": "application/sparql-results+json",
    "xml": "application/sparql-results+xml",
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "turtle": "text/turtle",
    "ntriples": "application/n-triples",
    "jsonld": "application/ld+json",
    "rdfxml": "application/rdf+xml",
}
_TABLES, _GRAPHS = tuple(MEDIA_TYPES.values())[:4], tuple(MEDIA_TYPES.values())[4:]
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_CONVERTERS: dict[str, Callable[[str], Value]] = {
    XSD + "integer": int,
    XSD + "decimal": Decimal,
    XSD + "double": float,
    XSD + "float": float,
    XSD + "boolean": {"true": True, "false": False}.__getitem__,
}


class QueryResult:
    """Iterate it for a dict per row. It is true if ASK says yes, or if there are any rows.

    The rows of CONSTRUCT and DESCRIBE, whose `form` is "graph", have a subject, a predicate and an object.
    """

    def __init__(self, form: Form, data: bytes) -> None:
        self.form = form
        self._data = data  # N-Triples for a graph, else the W3C's JSON

    def __iter__(self) -> Iterator[dict[str, Value]]:
        """Yield rows of plain values: numbers and booleans as such, None where unbound, else strings."""
        for row in self.terms():
            yield dict(zip(self.variables, map(_value, row), strict=True))

    def __len__(self) -> int:
        return self._data.count(b"\n") if self.form == "graph" else len(self._outline.results.bindings)

    def __bool__(self) -> bool:
        return self._outline.boolean if self.form == "ask" else len(self) > 0

    def __repr__(self) -> str:
        if self.form == "ask":
            return f"<QueryResult: {bool(self)}>"
        return f"<QueryResult: {len(self)} rows of {', '.join(self.variables)}>"

    @property
    def variables(self) -> tuple[str, ...]:
        """The names of the columns."""
        return ("subject", "predicate", "object") if self.form == "graph" else self._outline.head.vars

    @property
    def media_types(self) -> tuple[str, ...]:
        """The formats in which it can be written, the usual one first."""
        return (*_GRAPHS, MEDIA_TYPES["csv"]) if self.form == "graph" else _TABLES

    def terms(self) -> Iterator[tuple[Term | None, ...]]:
        """Yield each row as RDF terms, with their datatypes and languages."""
        from pyoxigraph import QueryResultsFormat, QuerySolutions, RdfFormat, parse, parse_query_results

        if self.form == "graph":
            for quad in parse(self._data, RdfFormat.N_TRIPLES, lenient=True):
                yield tuple(map(rdf.term_of, quad.triple))
        elif isinstance(rows := parse_query_results(self._data, QueryResultsFormat.JSON), QuerySolutions):
            for row in rows:
                yield tuple(None if node is None else rdf.term_of(node) for node in row)

    def serialize(self, media_type: str | None = None) -> bytes:
        """Write it in one of its `media_types`."""
        media_type = (media_type or self.media_types[0]).partition(";")[0].strip()
        if media_type not in self.media_types:
            fitting = ", ".join(name for name, type_ in MEDIA_TYPES.items() if type_ in self.media_types)
            raise KnowledgeError(
                f"This query's result cannot be written as {media_type}. Choose from: {fitting}."
            )
        if media_type == MEDIA_TYPES["csv"]:
            return self._csv()
        if media_type == MEDIA_TYPES["json"]:
            return self._data
        data = self._converted(media_type)
        return _NOT_IN_XML.sub("\ufffd", data.decode()).encode() if media_type.endswith("+xml") else data

    def _converted(self, media_type: str) -> bytes:
        from pyoxigraph import QueryResultsFormat, RdfFormat, parse, parse_query_results, serialize

        if self.form == "graph":
            triples = parse(self._data, RdfFormat.N_TRIPLES, lenient=True)
            used = {name: iri for name, iri in PREFIXES.items() if iri.encode() in self._data}
            return serialize(triples, format=RdfFormat.from_media_type(media_type), prefixes=used) or b""
        rows = parse_query_results(self._data, QueryResultsFormat.JSON)
        return rows.serialize(format=QueryResultsFormat.from_media_type(media_type)) or b""

    def _csv(self) -> bytes:
        if self.form == "ask":
            return b"true\r\n" if self else b"false\r\n"
        output = io.StringIO(newline="")
        spreadsheets.write_csv(
            output, self.variables, ([term and term.value for term in r] for r in self.terms())
        )
        return output.getvalue().encode()

    @cached_property
    def _outline(self) -> _Outline:
        return msgspec.json.decode(self._data, type=_Outline)


class _Head(msgspec.Struct, frozen=True):
    vars: tuple[str, ...] = ()


class _Results(msgspec.Struct, frozen=True):
    bindings: tuple[msgspec.Raw, ...] = ()


class _Outline(msgspec.Struct):
    head: _Head
    results: _Results = _Results()
    boolean: bool = False


def _value(term: Term | None) -> Value:
    if term is None:
        return None
    with suppress(KeyError, ValueError, ArithmeticError):  # any other literal, or a bad one, stays text
        return _CONVERTERS[term.datatype](term.value)
    return term.value
