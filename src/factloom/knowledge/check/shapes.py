"""Validate the graph against SHACL shapes, with pySHACL."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import pyshacl
import rdflib
from pyparsing import ParseException
from pyshacl.errors import ReportableRuntimeError
from pyshacl.rdfutil.stringify import stringify_blank_node
from rdflib.namespace import SH
from rdflib.plugins.sparql import algebra, parser

from factloom.knowledge import dataset, rdf
from factloom.knowledge.errors import KnowledgeError
from factloom.knowledge.snapshot import Snapshot
from factloom.knowledge.terms import RDF, XSD, Term


class Violation(NamedTuple):
    """`about` is the property at fault or, where there is no single one, the kind of constraint."""

    focus: Term
    about: Term
    value: Term | None
    message: str


def violations(
    snapshot: Snapshot, part: dataset.Part, statements: Iterable[rdf.Statement]
) -> Iterator[Violation]:
    """Yield the ways in which a part of a version, with the ontology, breaks some shapes."""
    shapes = _graph(statements)
    for query in shapes.objects(None, SH.select | SH.ask | SH.construct):
        _check_query(str(query))
    lines = chain(dataset.default_graph(snapshot, part), dataset.ontology_graph(snapshot, named=False))
    data = _graph(
        (rdf.term_of(q.subject), rdf.term_of(q.predicate), rdf.term_of(q.object)) for q in rdf.quads(lines)
    )
    # pySHACL remembers descriptions by a graph's address, which a later graph may get.
    stringify_blank_node.dict_cache.clear()
    try:
        _, report, _ = pyshacl.validate(data, shacl_graph=shapes, inplace=True)
    except ReportableRuntimeError as error:
        report = error
    if not isinstance(report, rdflib.Graph):
        raise _unusable(str(report))
    return (_violation(report, result) for result in report.objects(None, SH.result))


def _check_query(text: str) -> None:
    """Refuse a query that names another endpoint or graph. pySHACL only looks for SERVICE, by a pattern."""

    def refuse_remote(part: Any) -> None:
        if getattr(part, "name", None) in ("ServiceGraphPattern", "DatasetClause"):
            raise _unusable("a query has SERVICE or FROM, and a check never connects to anything")

    try:
        algebra.traverse(parser.parseQuery(text), refuse_remote)
    except ParseException as error:
        raise _unusable(f"a query is not valid SPARQL near `{error.line.strip()}`") from None


def _unusable(cause: str) -> KnowledgeError:
    return KnowledgeError(
        f"The shapes cannot be used: {cause.rstrip('.')}. Mend them, or take them out of `shapes`."
    )


def _violation(report: rdflib.Graph, result: Any) -> Violation:
    constraint, path = report.value(result, SH.sourceConstraintComponent), report.value(result, SH.resultPath)
    value = report.value(result, SH.value)
    message = min(map(str, report.objects(result, SH.resultMessage)), default=str(constraint))
    return Violation(
        _term(report.value(result, SH.focusNode)),
        _term(path if isinstance(path, rdflib.URIRef) else constraint),
        None if value is None else _term(value),
        f"It breaks a shape: {message}",
    )


def _graph(statements: Iterable[rdf.Statement]) -> rdflib.Graph:
    def node(term: Term) -> Any:
        if term.language or term.datatype == XSD + "string":
            return rdflib.Literal(term.value, lang=term.language or None)
        if term.datatype:
            return rdflib.Literal(term.value, datatype=term.datatype, normalize=False)
        return rdflib.BNode(term.value[2:]) if term.value[:2] == "_:" else rdflib.URIRef(term.value)

    graph = rdflib.Graph()
    for subject, predicate, object_ in statements:
        graph.add((node(subject), node(predicate), node(object_)))
    return graph


def _term(node: Any) -> Term:
    if isinstance(node, rdflib.Literal):
        implied = RDF + "langString" if node.language else XSD + "string"
        return Term(str(node), str(node.datatype or implied), node.language or "")
    return Term(f"_:{node}" if isinstance(node, rdflib.BNode) else str(node))
