"""The cells that a workbook shows with leading zeros. Excel holds the code 02134 as 2134 and a format."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import reduce

from factloom.readers.office.package import Package, attribute

Widths = dict[int, dict[int, int]]
"""The digits that cells are padded to, by row, from 1, and then by column, from 0."""

_WORKBOOK = "xl/workbook.xml"
_CELL = re.compile(rb'<(?:\w+:)?c\b(?=[^<>]* s="(\d{1,9})")[^<>]* r="([A-Z]{1,3})(\d{1,9})"')


def padded_cells(package: Package) -> dict[str, Widths]:
    """Return the padded cells of each sheet. Most workbooks have no such format, and cost nothing here."""
    styles = _padding_styles(package) if _WORKBOOK in package else {}
    if not styles:
        return {}
    parts = package.related(_WORKBOOK, "worksheet")
    return {
        sheet.get("name", ""): _widths(package.read(part), styles)
        for sheet in package.xml(_WORKBOOK).iterfind("{*}sheets/{*}sheet")
        if (part := parts.get(attribute(sheet, "id")))
    }


def _padding_styles(package: Package) -> dict[int, int]:
    styles = {}
    for part in package.related(_WORKBOOK, "styles").values():
        root = package.xml(part)
        widths = {
            format.get("numFmtId"): len(code)
            for format in root.iterfind("{*}numFmts/{*}numFmt")
            if re.fullmatch("0{2,40}", code := format.get("formatCode", ""))
        }
        for index, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
            if width := widths.get(style.get("numFmtId")):
                styles[index] = width
    return styles


def _widths(sheet: bytes, styles: dict[int, int]) -> Widths:
    widths: Widths = defaultdict(dict)
    for cell in _CELL.finditer(sheet):
        if width := styles.get(int(cell[1])):
            column = reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, cell[2], 0)
            widths[int(cell[3])][column - 1] = width
    return widths
