"""Terms to and from RDF's syntaxes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from json.encoder import encode_basestring
from typing import TYPE_CHECKING
from urllib.parse import quote

from factloom.knowledge.terms import XSD, Term
from factloom.records import Node

if TYPE_CHECKING:
    import pyoxigraph

Statement = tuple[Term, Term, Term]

_STRING = XSD + "string"
_NOT_IN_IRIS = re.compile(r'[\x00-\x20<>"{}|^`\\]')


def parse_document(text: str, blank: str = "_:") -> Iterator[Statement]:
    """Yield the statements in the text of an RDF document. Blank nodes are numbered, after `blank`."""
    from pyoxigraph import RdfFormat, parse

    numbers: dict[str, int] = {}

    def settled(term: Term) -> Term:
        is_blank = not term.datatype and term.value.startswith("_:")
        return Term(f"{blank}b{numbers.setdefault(term.value, len(numbers) + 1)}") if is_blank else term

    for quad in parse(text, RdfFormat.N_QUADS):
        yield settled(term_of(quad.subject)), term_of(quad.predicate), settled(term_of(quad.object))


def quads(lines: Iterable[str]) -> Iterator[pyoxigraph.Quad]:
    """Parse a stream of the N-Quads that `written` makes. Blank nodes keep their labels."""
    from pyoxigraph import RdfFormat, parse

    stream = iter(lines)
    chunks = iter(lambda: "".join(islice(stream, 2000)), "")
    return chain.from_iterable(parse(chunk, RdfFormat.N_QUADS, lenient=True) for chunk in chunks)


def term_of(node: object) -> Term:
    """Return the term for one of pyoxigraph's."""
    from pyoxigraph import Literal, NamedNode

    if isinstance(node, Literal):
        return Term(node.value, node.datatype.value, node.language or "")
    return Term(node.value if isinstance(node, NamedNode) else str(node))


def written(value: str, datatype: str = "", language: str = "") -> str:
    """Write a term as N-Triples does."""
    if not datatype:
        return value if value.startswith("_:") else _iri(value)
    text = encode_basestring(value)  # every escape of JSON's is one of N-Triples' too
    if language:
        return f"{text}@{language}"
    return text if datatype == _STRING else f"{text}^^{_iri(datatype)}"


def written_node(node: Node) -> str:
    """Write one end of a fact as N-Triples does."""
    return written(node.iri or node.label, node.datatype or "", node.language or "")


def _iri(iri: str) -> str:
    return f"<{_NOT_IN_IRIS.sub(lambda match: quote(match[0]), iri) if _NOT_IN_IRIS.search(iri) else iri}>"
