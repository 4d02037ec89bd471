"""Nested data, from JSON or XML: lists of like records are tables, and anything else is text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import TypeAlias

from factloom.readers.blocks import Block, assemble, has_sentence, paragraphs_of
from factloom.readers.errors import DEEPEST, too_deep
from factloom.readers.grid import Grid, tabulate
from factloom.records import Document

Value: TypeAlias = "str | bool | list[Value] | dict[str, Value] | None"
"""Numbers are strings, as they were written."""

_PROSE_KEYS = frozenset({"text", "body", "content", "abstract"})
_MOST_KEYS = 1000
_SAMPLE = 200


def as_tables(lists: Mapping[str | None, Iterable[Value]]) -> Document | None:
    """Return named lists of records as tables, unless they hold prose or do not fit in rows and columns.

    Each list is gone through more than once.
    """
    grids = []
    for name, records in lists.items():
        names = None if _is_prose(records) else _columns(records)
        if not names:
            return None
        grids.append(Grid(_rows(records, names), name, "list", names))
    return tabulate(grids)


def as_text(values: Iterable[tuple[str, Value]]) -> Document:
    """Return values as text, each located by its path. Sentences are prose, and the rest is verbatim."""
    return assemble(block for path, value in values for block in _blocks(value, path))


def _is_prose(records: Iterable[Value]) -> bool:
    prose = other = 0
    for record in islice(records, _SAMPLE):
        for path, text in _leaves(record, ()):
            if has_sentence(text):
                prose += len(text) * (5 if path and path[-1] in _PROSE_KEYS else 1)
            else:
                other += len(text) + 10
    return prose > 3 * other


def _columns(records: Iterable[Value]) -> list[str] | None:
    names: dict[str, str] = {}
    for record in records:
        cells = _cells(record) if isinstance(record, dict) else None
        if cells is None or len(names) > _MOST_KEYS:
            return None
        names |= cells
    return list(names)


def _rows(records: Iterable[Value], names: list[str]) -> Iterator[tuple[int, list[str]]]:
    for number, record in enumerate(records, 1):
        cells = _cells(record) or {}
        yield number, [cells.get(name, "") for name in names]


def _cells(record: Value) -> dict[str, str] | None:
    """Return a record's values by column, or None if it holds a list of further records."""
    cells: dict[str, list[str]] = {}
    for path, text in _leaves(record, ()):
        is_listed = bool(path) and isinstance(path[-1], int)
        keys = path[:-1] if is_listed else path
        if any(isinstance(key, int) for key in keys):
            return None
        cells.setdefault(" ".join(map(str, keys)), []).append(text)
    return {name: "; ".join(texts) for name, texts in cells.items()}


def _leaves(value: Value, path: tuple[str | int, ...]) -> Iterator[tuple[tuple[str | int, ...], str]]:
    if len(path) > DEEPEST:
        raise too_deep()
    if isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(child, str):
                yield (*path, key), child
            else:
                yield from _leaves(child, (*path, key))
    elif value is not None:
        yield path, str(value).lower() if isinstance(value, bool) else value


def _blocks(value: Value, root: str) -> Iterator[Block]:
    for path, text in _leaves(value, ()):
        location = (root + "".join(f"/{key}" for key in path)).strip()[-200:] or None
        if has_sentence(text):
            yield from (Block(paragraph, location=location) for paragraph in paragraphs_of(text))
        elif text.strip():
            key = next((f"{key[:60]}: " for key in reversed(path) if isinstance(key, str)), "")
            yield Block(key + text, verbatim=True, location=location)
