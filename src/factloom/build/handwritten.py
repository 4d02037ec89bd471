"""Read the files that steer a build: term lists, gold files, ontologies, rules and shapes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import webencodings

from factloom.engine import PipelineDefinitionError
from factloom.readers import NoTextError, UnreadableError, read
from factloom.records import Document


class Row(NamedTuple):
    """The cells that hold something, by their column, and words that say where the row is."""

    cells: dict[str, str]
    place: str


def read_bytes(path: Path, noun: str) -> bytes:
    """Return a file's content. The `noun` says in an error what the file is for."""
    try:
        return path.read_bytes()
    except OSError as error:
        raise PipelineDefinitionError(
            f"The {noun} {path} cannot be read: {error.strerror}. Restore it, or name another."
        ) from None


def read_text(path: Path, noun: str) -> str:
    """Return a file's text, exactly but for its newlines."""
    try:
        text: str = webencodings.decode(read_bytes(path, noun), "utf-8", errors="strict")[0]
    except UnicodeDecodeError:
        raise PipelineDefinitionError(f"The {noun} {path} is not UTF-8 text. Save it as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_file(path: Path, noun: str) -> Document:
    """Return a file of any format as a document."""
    try:
        return read(read_bytes(path, noun), path.name)
    except NoTextError:
        return Document("")
    except UnreadableError as error:
        raise PipelineDefinitionError(f"The {noun} {path} cannot be read. {error}") from None


def read_rdf(paths: Iterable[str], noun: str) -> list[str]:
    """Return the statements of each of some RDF files, as N-Quads."""
    return sorted({_statements(Path(path), noun) for path in paths})


def _statements(path: Path, noun: str) -> str:
    document = read_file(path, noun)
    if document.kind != "rdf":
        cause = "is not RDF" if document.text else "is empty"
        raise PipelineDefinitionError(
            f"The {noun} {path} {cause}. Give Turtle (.ttl), RDF/XML (.owl) or JSON-LD (.jsonld)."
        )
    return document.text


def rows(document: Document, columns: Mapping[str, tuple[str, ...]], origin: str) -> Iterator[Row]:
    """Yield the rows of a document's tables. `columns` gives the headers that each column may have.

    The first column must be there. A table without it is passed over if another has it, as notes on a
    second sheet are.
    """
    needed, is_found = next(iter(columns)), False
    for table in document.tables:
        header, *lines = document.text[table.start : table.end].split("\n")
        positions = _positions(header.casefold().replace("_", " ").split("\t"), columns)
        if needed in positions.values():
            is_found = True
            for number, line in zip(table.rows[1:], lines, strict=True):
                cells = {
                    positions[n]: cell for n, cell in enumerate(line.split("\t")) if cell and n in positions
                }
                yield Row(cells, f"Row {number} of {origin}")
    if document.text and not is_found:
        raise PipelineDefinitionError(
            f"{origin} has no column `{needed}`. It must be a table whose first row names its columns: "
            f"{', '.join(columns)}."
        )


def _positions(headers: list[str], columns: Mapping[str, tuple[str, ...]]) -> dict[int, str]:
    """Say where each column is. If several headers would do, its own name comes first."""
    found = {
        column: [name for name in (column, *others) if name in headers] for column, others in columns.items()
    }
    return {headers.index(names[0]): column for column, names in found.items() if names}
