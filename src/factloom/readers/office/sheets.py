"""Workbooks: XLSX, XLSB, XLS and ODS. A formula gives the value that was last saved with it."""

from __future__ import annotations

import io
from collections.abc import Iterator, Mapping
from datetime import date, time
from itertools import groupby, islice

import python_calamine as calamine

from factloom.readers.errors import UnreadableError, damaged, encrypted
from factloom.readers.grid import Grid, tabulate
from factloom.readers.headers import Row, are_names, filled, heads
from factloom.readers.office.package import Package
from factloom.readers.office.padding import Widths, padded_cells
from factloom.records import Document

_SAMPLE_ROWS = 500


def read(package: Package) -> Document:
    """Return the tables on every sheet of a zipped workbook."""
    package.verify()
    return read_workbook(package.content.data, padded_cells(package))


def read_workbook(data: bytes, padded: Mapping[str, Widths]) -> Document:
    """Return the tables on every sheet, hidden ones included."""
    try:
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            names = [
                sheet.name for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet
            ]
            sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
            return tabulate(
                grid for sheet in sheets if sheet.start for grid in _grids(sheet, padded.get(sheet.name, {}))
            )
    except calamine.PasswordError:
        raise encrypted() from None
    except calamine.CalamineError as error:
        if "limit" not in str(error):
            raise damaged("workbook", error) from None
        raise UnreadableError(
            f"A sheet is too large. {error}. Clear stray cells far from the data."
        ) from None


def _grids(sheet: calamine.CalamineSheet, padded: Widths) -> Iterator[Grid]:
    """Yield a grid for each of the tables that stand side by side."""
    sample = [cells for _, cells in islice(_rows(sheet, padded, slice(None)), _SAMPLE_ROWS)]
    used = [any(cells[column] for cells in sample) for column in range(len(sample[0]) if sample else 0)]
    starts = [next(group) for is_used, group in groupby(range(len(used)), used.__getitem__) if is_used]
    left = starts[0] if starts and len(sample) < _SAMPLE_ROWS else 0
    for start, end in zip(starts[1:], [*starts[2:], None], strict=False):
        if _are_apart([cells[left:start] for cells in sample], [cells[start:end] for cells in sample]):
            yield Grid(_rows(sheet, padded, slice(left, start)), sheet.name)
            left = start
    yield Grid(_rows(sheet, padded, slice(left, None)), sheet.name)


def _are_apart(left: list[list[str]], right: list[list[str]]) -> bool:
    """Tell two tables from one that has an empty column for the look of it."""
    rows_left, rows_right = (
        [i for i, cells in enumerate(side) if filled(cells) > 1] for side in (left, right)
    )
    if not rows_left or len(rows_right) < 2 or not are_names(right[rows_right[0]]):
        return False
    top = rows_right[0]
    if top != rows_left[0]:
        return not are_names(left[top]) or top > rows_left[-1]
    has_own_names = not heads(right[top][:1], right[rows_right[1]][:1])
    return has_own_names and (rows_left[-1] != rows_right[-1] or left[top][0] == right[top][0])


def _rows(sheet: calamine.CalamineSheet, padded: Widths, columns: slice) -> Iterator[Row]:
    _, first = sheet.start or (0, 0)  # the library gives the empty rows above, but not the empty columns
    for number, cells in enumerate(sheet.iter_rows(), 1):
        for column, width in padded.get(number, {}).items():
            cell = cells[column - first] if first <= column < first + len(cells) else None
            if isinstance(cell, float) and cell.is_integer():
                cells[column - first] = _text(cell).zfill(width)
        if cells.count("") < len(cells):
            yield number, [_text(cell) for cell in cells[columns]]


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):  # to the 15 digits that a spreadsheet shows, so that 0.1 + 0.2 is 0.3
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e21 else f"{cell:.15g}"
    if isinstance(cell, date | time):
        return cell.isoformat()
    return str(cell).lower()
