"""Read the tables that a user writes by hand, such as term lists and gold files, in any format."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from factloom.engine import PipelineDefinitionError
from factloom.readers import NoTextError, UnreadableError, read
from factloom.records import Document


class Row(NamedTuple):
    """The cells that hold something, by their column, and words that say where the row is."""

    cells: dict[str, str]
    place: str


def read_file(path: Path, noun: str, name: str | None = None) -> Document:
    """Return a file as a document. A `name` gives it another format than its own."""
    try:
        return read(path.read_bytes(), name or path.name)
    except NoTextError:
        return Document("")
    except (OSError, UnreadableError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise PipelineDefinitionError(f"The {noun} {path} cannot be read: {cause}") from error


def rows(document: Document, columns: Mapping[str, tuple[str, ...]], origin: str) -> Iterator[Row]:
    """Yield the rows of a document's tables. `columns` gives the headers that each column may have.

    The first column must be there. A table without it is passed over if another has it, as notes on a
    second sheet are.
    """
    known = {header: column for column, headers in columns.items() for header in (column, *headers)}
    needed, is_found = next(iter(columns)), False
    for table in document.tables:
        header, *lines = document.text[table.start : table.end].split("\n")
        names = [known.get(cell.casefold().replace("_", " ")) for cell in header.split("\t")]
        if needed in names:
            is_found = True
            for number, line in zip(table.rows[1:], lines, strict=True):
                cells = {
                    name: cell for name, cell in zip(names, line.split("\t"), strict=False) if name and cell
                }
                yield Row(cells, f"Row {number} of {origin}")
    if document.text and not is_found:
        raise PipelineDefinitionError(
            f"{origin} has no column `{needed}`. It must be a table whose first row names its columns: "
            f"{', '.join(columns)}."
        )
