"""Cells that hold running text, such as the articles in a corpus saved as CSV. They are read as prose."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from factloom.extract.tables import vocabulary
from factloom.extract.tables.mapping import TableMapping, column_names
from factloom.extract.tables.view import MISSING, TableView
from factloom.records import Claim, Document, Mention

ProseReader = Callable[[Document], Iterable[Mention | Claim]]

_SENTENCE = re.compile(r"\w (?:[a-z]+ )(?:\S{1,40} ){1,40}\S{1,40}(?<!Inc|Ltd)[.!?](?!\w)")


class Passage(Struct, frozen=True, order=True):
    """The span of a cell of prose, and where a person finds it."""

    start: int
    end: int
    location: str


def prose_columns(view: TableView, mapping: TableMapping) -> list[int]:
    """Return the columns that the mapping calls prose, or else those of sentences that are the table's point.

    A column of remarks beside a million records is not one: a model would take hours over it.
    """
    if mapping.prose:
        return [view.names.index(name) for name in column_names(mapping.prose)]
    otherwise = column_names((*mapping.text, *mapping.ignore, *mapping.predicates))
    return [
        column
        for column, name in enumerate(view.names)
        if name not in otherwise
        and (len(view.names) == 1 or vocabulary.is_body(view.words[column]))
        and _are_sentences(view.samples[column] or view.headers[column : column + 1])
    ]


def passages(view: TableView, columns: list[int]) -> Iterator[Passage]:
    """Yield the cells of these columns. A lone column of sentences may have no header."""
    if columns and len(view.headers) == 1 and _are_sentences(view.headers):
        start = view.table.start
        yield Passage(start, start + len(view.headers[0]), view.location(next(iter(view.table.rows), 1)))
    for number, start, cells in view.rows() if columns else ():
        for column in columns:
            if cells[column] not in MISSING:
                left = start + sum(map(len, cells[:column])) + column
                where = f", column {view.headers[column]}" if len(cells) > 1 else ""
                yield Passage(left, left + len(cells[column]), view.location(number) + where)


def as_prose(text: str, found: list[Passage]) -> Document:
    """Return a text in which all but the passages, which are in order, is hidden as verbatim."""
    edges = zip([0, *(each.end for each in found)], [*(each.start for each in found), len(text)], strict=True)
    return Document(text, verbatim=tuple(gap for gap in edges if gap[0] < gap[1]))


def read_passages(text: str, found: list[Passage], read_prose: ProseReader) -> Iterator[Mention | Claim]:
    """Yield what the passages of a text say."""
    found = sorted(found)
    starts = [each.start for each in found]
    for finding in read_prose(as_prose(text, found)):
        passage = found[bisect_right(starts, finding.start) - 1]
        yield replace(finding, location=passage.location) if isinstance(finding, Claim) else finding


def _are_sentences(cells: list[str]) -> bool:
    return 2 * sum(_SENTENCE.search(cell[:2000]) is not None for cell in cells) > len(cells)
