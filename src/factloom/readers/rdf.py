"""RDF in any syntax. The document's text is its statements in N-Quads, a line each, in the file's order."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Iterator

import webencodings
from pyoxigraph import RdfFormat, parse, serialize

from factloom.readers.errors import NoTextError, UnreadableError, damaged
from factloom.readers.options import Content
from factloom.records import Document

_BASE = "file:///@"  # a document has no path, so the graph puts the source's key for the "@"
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"(?:@[\w-]+)?|<<|<[^>]*>|_:[^ ]+')
_XML = re.compile(r"\s*<([?!]|[\w:.-]+\s)")
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')
_SCHEMA_ORG = re.compile(r'("@context"\s*:\s*(?:\[\s*)?)"https?://schema\.org/?"')
_SCHEMA_ORG_CONTEXT = json.dumps(
    {"@vocab": "http://schema.org/", "schema": "http://schema.org/", "id": "@id", "type": "@type"}
    | {link: {"@type": "@id"} for link in ("url", "sameAs", "image", "logo")}
)
_BY_EXTENSION = {
    ".ttl": RdfFormat.TURTLE,
    ".nt": RdfFormat.N_TRIPLES,
    ".nq": RdfFormat.N_QUADS,
    ".trig": RdfFormat.TRIG,
    ".jsonld": RdfFormat.JSON_LD,
}


def read(content: Content) -> Document:
    """Return the file's statements. Nothing that it refers to is fetched."""
    opening = webencodings.decode(content.data[:1024], "utf-8")[0]
    syntax = _BY_EXTENSION.get(content.extension) or _syntax_of(opening)
    data = _checked_xml(content.data) if syntax == RdfFormat.RDF_XML else _decoded(content, syntax)
    try:
        statements = serialize(parse(data, syntax, base_iri=_BASE), format=RdfFormat.N_QUADS)
    except SyntaxError as error:
        raise _explained(error, syntax) from None
    if not statements:
        raise NoTextError("It holds no RDF statements.")
    return Document("\n".join(_settled(statements.decode())), kind="rdf")


def _syntax_of(opening: str) -> RdfFormat:
    """Tell the syntax of a file, such as an `.owl`, whose name leaves it open."""
    if _XML.match(opening):
        return RdfFormat.RDF_XML
    if _JSON.match(opening):
        return RdfFormat.JSON_LD
    try:
        first = next(parse(opening, RdfFormat.N_QUADS), None)
    except SyntaxError:
        first = None
    named_graph = first is not None and str(first) != str(first.triple)
    return RdfFormat.N_QUADS if named_graph else RdfFormat.TRIG  # TriG includes Turtle and N-Triples


def _decoded(content: Content, syntax: RdfFormat) -> str:
    """Return the file's text as it is, for literals must not be normalized."""
    encoding = webencodings.lookup(content.charset or "") or webencodings.UTF8
    try:
        text: str = webencodings.decode(content.data, encoding, errors="strict")[0]
    except UnicodeDecodeError as error:
        line = content.data.count(b"\n", 0, error.start) + 1
        raise UnreadableError(
            f"Line {line} is not UTF-8 text, as RDF must be. Save it as UTF-8, or get a good copy."
        ) from None
    if syntax == RdfFormat.JSON_LD:
        return _SCHEMA_ORG.sub(lambda match: match[1] + _SCHEMA_ORG_CONTEXT, text)
    return text


def _checked_xml(data: bytes) -> bytes:
    """Return XML as UTF-8 with its entities expanded. The RDF parser alone would accept a truncated file."""
    from lxml import etree

    from factloom.readers import xml

    root = xml.parse(data)
    if root.tag == "{http://www.w3.org/2002/07/owl#}Ontology" and root.get("ontologyIRI"):
        raise UnreadableError("It is OWL/XML, which is not a syntax of RDF. Save it as RDF/XML or Turtle.")
    return etree.tostring(root, encoding="utf-8")


def _explained(error: SyntaxError, syntax: RdfFormat) -> UnreadableError:
    if "remote context" in error.msg:
        return UnreadableError(
            "Its @context names another file, and factloom fetches nothing that a document names. "
            "Put the context itself in its place."
        )
    return damaged(f"{syntax.name} file", error.msg.removeprefix("Parser error "))


def _settled(statements: str) -> Iterator[str]:
    """Yield the lines in NFC, with blank nodes numbered as they come: the parser names them at random."""
    numbers: dict[str, int] = {}

    def settle(token: re.Match[str]) -> str:
        if token[0] == "<<":
            raise UnreadableError(
                "It makes statements about statements (RDF 1.2), and factloom reads RDF 1.1. "
                "Write them with rdf:subject, rdf:predicate and rdf:object."
            )
        return f"_:b{numbers.setdefault(token[0], len(numbers) + 1)}" if token[0][0] == "_" else token[0]

    for line in statements.split("\n"):
        if "_:" in line or "<<" in line:
            line = _TOKEN.sub(settle, line)
        yield line if unicodedata.is_normalized("NFC", line) else _escaped(line)


def _escaped(line: str) -> str:
    return "".join(
        char if char.isascii() else f"\\u{ord(char):04X}" if char <= "\uffff" else f"\\U{ord(char):08X}"
        for char in line
    )
