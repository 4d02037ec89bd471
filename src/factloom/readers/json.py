"""JSON and JSON Lines."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from factloom.readers.errors import UnreadableError
from factloom.readers.nested import Value, as_tables, as_text
from factloom.readers.options import Content
from factloom.readers.text import decode, unfenced
from factloom.records import Document

_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)
_START = re.compile(r"\S")


def read(content: Content) -> Document:
    """Return records as tables, and other data as text."""
    values = _Values(unfenced(decode(content)))
    stream = iter(values)
    first = next(stream, None)
    is_lines = content.extension in (".jsonl", ".ndjson")
    if any(True for _ in stream) or is_lines:
        numbered = ((f"record {number} ", value) for number, value in enumerate(values, 1))
        return as_tables({None: values}) or as_text(numbered)
    return _as_tables(first) or as_text([("", first)])


def _as_tables(value: Value) -> Document | None:
    if isinstance(value, list):
        return as_tables({None: value})
    if not isinstance(value, dict):
        return None
    lists: dict[str | None, list[Value]] = {
        key: child
        for key, child in value.items()
        if isinstance(child, list) and child and isinstance(child[0], dict)
    }
    rest: Value = {key: child for key, child in value.items() if key not in lists}
    tables = as_tables(lists) if lists else None
    return tables and _with_notes(tables, as_text([("", rest)]))


def _with_notes(tables: Document, notes: Document) -> Document | None:
    """Return the tables followed by the values beside them, such as a page count, unless those are prose."""
    if not notes.text:
        return tables
    if notes.verbatim != ((0, len(notes.text)),):
        return None
    return Document(f"{tables.text}\n\n{notes.text}", "table", tables.places, tables=tables.tables)


class _Values:
    """The values that follow each other in a text, parsed anew on each pass so that none is kept."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __iter__(self) -> Iterator[Value]:
        end = 0
        while start := _START.search(self.text, end):
            try:
                value, end = _DECODER.raw_decode(self.text, start.start())
            except json.JSONDecodeError as error:
                raise UnreadableError(
                    f"It is not valid JSON: {error.msg.removesuffix(' at')} at line {error.lineno}, "
                    f"column {error.colno}. Correct it there."
                ) from None
            yield value
