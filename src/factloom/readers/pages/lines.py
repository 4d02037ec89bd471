"""The lines of one page, put in the order in which a person reads them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from itertools import pairwise

from msgspec import Struct

from factloom.readers.blocks import raised

WIDE_GAP = 1.0
"""A gap of this many times the size of the type parts two cells or two columns, and not two words."""

_MARK = re.compile(r"[\d*∗†‡§¶, ]{1,12}")
_WORD_END = re.compile(r"([^\W\d]{3}|[.,;:”])$")
_OPEN_RUNS = 6
_DEEPEST_CUT = 12


class Line(Struct, gc=False):
    """Text on one baseline. The y axis points down, and `size` is the size of the type."""

    text: str
    left: float
    right: float
    baseline: float
    size: float


class Page(Struct):
    """A page's lines as they were drawn, each cut at its wide gaps."""

    lines: list[Line]
    height: float


class Run(Struct):
    """Lines that stand close under each other, and the box around them."""

    lines: list[Line]
    left: float
    right: float
    top: float
    bottom: float

    def takes(self, line: Line) -> bool:
        """Return whether `line` comes next in this run."""
        step = line.baseline - self.bottom
        return 0.5 * line.size < step < 1.7 * line.size and line.left < self.right and line.right > self.left

    def add(self, line: Line) -> None:
        """Put `line` at the foot of this run."""
        self.lines.append(line)
        self.left, self.right = min(self.left, line.left), max(self.right, line.right)
        self.bottom = line.baseline


def arranged(lines: list[Line]) -> list[Run]:
    """Return a page's runs in reading order. The cells of a table's row are one line, with tabs."""
    rows = _rows(lines)
    gutters = _gutters(rows)
    return _in_order(_runs(line for row in rows for line in _joined(row, gutters)))


def _rows(lines: list[Line]) -> list[list[Line]]:
    rows: list[list[Line]] = []
    for line in lines:
        last = rows[-1][-1] if rows else None
        size = max(last.size, line.size) if last else 0
        if last and abs(line.baseline - last.baseline) < 0.5 * size and line.left > last.right - size:
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def _gutters(rows: list[list[Line]]) -> list[float]:
    """Return where columns part that were drawn across the page, a line of each in turn."""
    gaps = sorted(
        (after.left - after.size / 2, before.right)
        for row in rows
        for before, after in pairwise(row)
        if after.left - before.right > WIDE_GAP * after.size and _is_prose(before) and _is_prose(after)
    )
    votes: dict[float, int] = {}
    gutter = None
    for end, start in gaps:
        if gutter is None or start > gutter:
            gutter = end
        votes[gutter] = votes.get(gutter, 0) + 1
    return [gutter for gutter, count in votes.items() if count > 1]


def _is_prose(line: Line) -> bool:
    return line.right - line.left > 9 * line.size and sum(map(str.isalpha, line.text)) > 0.6 * len(line.text)


def _joined(row: list[Line], gutters: list[float]) -> list[Line]:
    lines = row[:1]
    for piece in row[1:]:
        line = lines[-1]
        if any(line.right <= gutter <= piece.left for gutter in gutters):
            lines.append(piece)
            continue
        main = max(line, piece, key=lambda part: len(part.text))
        lines[-1] = Line(
            line.text + _as_continued(line, piece), line.left, piece.right, main.baseline, main.size
        )
    return lines


def _as_continued(line: Line, piece: Line) -> str:
    """Return what `piece` adds to the text of the line on its left. A footnote mark adds nothing."""
    gap = (piece.left - line.right) / max(line.size, piece.size)
    if gap > WIDE_GAP and len(line.text) > 1:
        return "\t" + piece.text
    if piece.baseline < line.baseline - 0.2 * line.size and _MARK.fullmatch(piece.text):
        return "" if _WORD_END.search(line.text[-4:]) else raised(piece.text)
    return piece.text if gap < 0.2 or piece.text[0] in ",.;)" else " " + piece.text


def _runs(lines: Iterable[Line]) -> list[Run]:
    runs: list[Run] = []
    for line in lines:
        for run in reversed(runs[-_OPEN_RUNS:]):
            if run.takes(line):
                run.add(line)
                break
        else:
            runs.append(Run([line], line.left, line.right, line.baseline - 0.7 * line.size, line.baseline))
    return runs


def _in_order(runs: list[Run], depth: int = 0) -> list[Run]:
    """Cut the page into columns, or failing that into bands, and so on. What no cut parts stays as drawn."""
    if len(runs) < 2 or depth > _DEEPEST_CUT:
        return runs
    parts = _columns(runs)
    if len(parts) == 1:
        parts = _bands(runs)
    return runs if len(parts) == 1 else [run for part in parts for run in _in_order(part, depth + 1)]


def _columns(runs: list[Run]) -> list[list[Run]]:
    """Cut between columns that stand side by side. A date on the right above a greeting is not a column."""
    columns = _cut(runs, lambda run: (run.left, run.right))
    spans = [(min(run.top for run in part), max(run.bottom for run in part)) for part in columns]
    if any(right[1] < left[0] for left, right in pairwise(spans)):
        return [runs]
    return columns


def _bands(runs: list[Run]) -> list[list[Run]]:
    """Cut across the page, except where two columns only happen to pause at the same height."""
    bands: list[list[Run]] = []
    for band in _cut(runs, lambda run: (run.top, run.bottom)):
        if bands and len(bands[-1]) < 100 and _continues(bands[-1], band):
            bands[-1] += band
        else:
            bands.append(band)
    return bands


def _continues(above: list[Run], band: list[Run]) -> bool:
    columns = _columns(above + band)
    return len(columns) > 1 and all(any(_is_prose(run.lines[0]) for run in part) for part in columns)


def _cut(runs: list[Run], extent: Callable[[Run], tuple[float, float]]) -> list[list[Run]]:
    parts: list[list[int]] = []
    reach = float("-inf")
    for (start, end), index in sorted((extent(run), index) for index, run in enumerate(runs)):
        if start > reach or not parts:
            parts.append([])
        parts[-1].append(index)
        reach = max(reach, end)
    return [[runs[index] for index in sorted(part)] for part in parts]
