"""CSV that is safe to open in a spreadsheet."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Sequence
from typing import TextIO

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
# Some spreadsheets end a cell at a tab or a semicolon too, and a quoted table row has tabs.
_INNER_FORMULA = re.compile(r"""(?<=[\t;])[ "]*[=+\-@＝＋－＠][^\t;]*""")
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?")


def write_csv(output: TextIO, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write rows. Text that would be taken for a formula gets an apostrophe before it."""
    writer = csv.writer(output)
    writer.writerow(header)
    writer.writerows(map(_inert, row) for row in rows)


def _inert(cell: object) -> object:
    if isinstance(cell, str):
        text = (
            _INNER_FORMULA.sub(lambda part: _marked(part[0]), cell) if "\t" in cell or ";" in cell else cell
        )
        return _marked(text) if _FORMULA.match(text) else text
    return str(cell).lower() if isinstance(cell, bool) else cell


def _marked(text: str) -> str:
    return text if _NUMBER.fullmatch(text.lstrip(" ")) else "'" + text
