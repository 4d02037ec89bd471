"""Jupyter notebooks: their Markdown is prose, their code is verbatim, and their outputs are left out."""

from __future__ import annotations

from collections.abc import Iterator

import msgspec

from factloom.readers.blocks import Block, assemble, located
from factloom.readers.errors import damaged
from factloom.readers.markdown import markdown_blocks
from factloom.readers.options import Content
from factloom.readers.text import decode
from factloom.records import Document


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str]


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def read(content: Content) -> Document:
    """Return a notebook's text, cell by cell."""
    try:
        notebook = msgspec.json.decode(decode(content), type=_Notebook)
    except msgspec.DecodeError as error:
        raise damaged("notebook", error) from None
    return assemble(_blocks(notebook))


def _blocks(notebook: _Notebook) -> Iterator[Block]:
    for number, cell in enumerate(notebook.cells, 1):
        source = "".join(cell.source)
        blocks = markdown_blocks(source) if cell.cell_type == "markdown" else [Block(source, verbatim=True)]
        yield from located(blocks, f"cell {number}")
