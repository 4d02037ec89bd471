"""The `terms` stage: where each document's prose holds the user's terms, patterns and ontology's labels."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from factloom.build.handwritten import read_file, read_rdf, rows
from factloom.engine import PipelineDefinitionError, Resource, Stage, resource, stage, track_file
from factloom.extract import tables
from factloom.extract.labels import ORGANIZATION, OTHER, TYPES
from factloom.extract.ontology import Ontology
from factloom.extract.terms import Term, Terms
from factloom.records import VALUE_TYPES, Document, Extraction, Name

if TYPE_CHECKING:
    from factloom.build.config import Config

_COLUMNS = {
    "term": ("terms", "name", "label"),
    "type": ("class", "category"),
    "aliases": ("alias", "synonyms", "synonym"),
    "iri": ("uri",),
}
_BUILT_IN = {kind.casefold(): kind for kind in TYPES} | {"organisation": ORGANIZATION}
_IRI = re.compile(r"""[A-Za-z][\w+.-]*:[^\s<>"{}|^`\\]+""")


def terms_stages(config: Config) -> list[Stage | Resource]:
    """Return the `terms` stage. It stands apart so that a new term costs only the documents that hold it."""
    lists, ontologies, patterns, mappings = config.terms, config.ontology, config.patterns, config.tables
    _check_patterns(patterns)
    for _ in listed_terms(lists):  # a mistake in a list is reported before any work
        pass

    @resource
    def vocabulary() -> Iterator[Terms]:
        for path in (*lists, *ontologies):
            track_file(path)
        yield Terms([*listed_terms(lists), *read_ontology(ontologies).terms(with_classes=False)], patterns)

    @stage(each=True)
    def terms(document: Document, vocabulary: Terms) -> Extraction:
        return Extraction.of(vocabulary.mentions(prose_of(document, mappings)))

    return [vocabulary, terms]


def prose_of(document: Document, mappings: tuple[tables.TableMapping, ...]) -> Document:
    """Return the prose in a document: all of it, some cells of a table, or nothing."""
    if document.kind == "table":
        return tables.prose_in(document, mappings)
    return document if document.kind == "prose" else Document("")


def read_ontology(paths: Iterable[str]) -> Ontology:
    """Return the ontology in some RDF files."""
    return Ontology(Document(text, "rdf") for text in read_rdf(paths, "ontology file"))


def listed_terms(paths: Iterable[str]) -> Iterator[Term]:
    """Yield the terms in text files, tables and RDF vocabularies."""
    for path in map(Path, paths):
        document = read_file(path, "term list")
        if document.kind == "rdf":
            yield from Ontology([document]).terms(with_classes=True)
        elif document.kind == "table":
            yield from _in_table(document, path)
        elif path.suffix.lower() in (".txt", "") or not document.text:
            yield from _in_lines(document.text, path)
        else:
            raise PipelineDefinitionError(
                f"The term list {path} is neither a table nor RDF. For a term on each line, name it .txt."
            )


def _in_lines(text: str, path: Path) -> Iterator[Term]:
    if re.search(r"(?m)^[^#\n]*[^\s|]\t+[^\s|]", text):
        raise PipelineDefinitionError(
            f"The term list {path} has columns. Name it .tsv, with a first row such as: term, type, aliases."
        )
    kind = OTHER
    for line in (" ".join(line.split()) for line in text.splitlines()):
        if heading := re.fullmatch(r"\[ ?([^\[\]]+?) ?\]", line):
            kind = heading[1]
        elif not line.startswith("#"):
            yield from _named(line.split("|"), kind, None)


def _in_table(document: Document, path: Path) -> Iterator[Term]:
    for cells, place in rows(document, _COLUMNS, str(path)):
        if "term" not in cells:
            raise PipelineDefinitionError(f"{place} has no term. Give it one, or remove it.")
        if "iri" in cells and not _IRI.fullmatch(cells["iri"]):
            raise PipelineDefinitionError(
                f"{place}: {cells['iri']!r} is not an IRI, such as https://example.org/x."
            )
        wordings = [cells["term"], *re.split("[|;；]", cells.get("aliases", ""))]
        yield from _named(wordings, cells.get("type", OTHER), cells.get("iri"))


def _named(written: list[str], kind: str, iri: str | None) -> Iterator[Term]:
    kind = _BUILT_IN.get(kind.casefold(), kind)
    wordings = [wording.strip() for wording in written if wording.strip()]
    return (
        Term(wording, Name(wordings[0], kind, None if kind in VALUE_TYPES else iri)) for wording in wordings
    )


def _check_patterns(patterns: dict[str, str]) -> None:
    for kind, pattern in patterns.items():
        try:
            re.compile(pattern)
        except re.error as error:
            raise PipelineDefinitionError(
                f"The pattern for {kind}, {pattern}, is not a regular expression: {error}."
            ) from None
