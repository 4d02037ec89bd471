"""The summary's pictures, in SVG."""

from __future__ import annotations

import cmath
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape

from factloom.knowledge.analysis.outline import Relation, Sketch

_COLOURS = ("#2f6fb3", "#d9730d", "#23915f", "#c23b4e", "#7d55b8", "#8a6236", "#c24fa0", "#178f9e")
_PALE, _GREY = "#b5cde6", "#8d949c"
_UNPRINTABLE = re.compile("[\x00-\x1f\ufffe\uffff]")


def relation_bars(relations: Sequence[Relation]) -> str:
    """Draw a bar for each relation, with the inferred facts in a paler colour."""
    left, length, step = 230, 440, 24
    scale = length / max(relation.stated + relation.inferred for relation in relations)
    marks = [_text(left, 20, "stated", fill=_COLOURS[0]), _text(left + 55, 20, "inferred", fill=_GREY)]
    for row, relation in enumerate(relations):
        y, total = 44 + row * step, relation.stated + relation.inferred
        marks += (
            _text(left - 8, y, relation.label, anchor="end"),
            _bar(left, y, total * scale, _PALE),
            _bar(left, y, relation.stated * scale, _COLOURS[0]),
            _text(left + total * scale + 6, y, f"{total:,}"),
        )
    return _svg("Facts by relation", 0, 0, 760, 44 + len(relations) * step, marks)


def community_ring(sketch: Sketch) -> str:
    """Draw entities around a ring, a community to an arc, so that no label can cover another."""
    slots = [position + group for position, (_, group, _) in enumerate(sketch.entities)]
    radius = max(90, len(slots) * 4)
    points = [cmath.rect(radius, math.tau * slot / (slots[-1] + 2) - math.pi / 2 + 0.1) for slot in slots]
    reach = radius + 215
    marks = [*_chords(sketch, points), *_beads(sketch, points)]
    return _svg("The largest communities", -reach, -reach, 2 * reach, 2 * reach, marks)


def _chords(sketch: Sketch, points: Sequence[complex]) -> Iterator[str]:
    for one, other in sketch.links:
        start, end, group = points[one], points[other], sketch.entities[one][1]
        inside = group == sketch.entities[other][1]
        bend = (start + end) * (0.3 if inside else 0.1)
        yield (
            f'<path d="M{_xy(start)} Q{_xy(bend)} {_xy(end)}" fill="none" '
            f'stroke="{_COLOURS[group] if inside else _GREY}" opacity="{0.8 if inside else 0.35}"/>'
        )


def _beads(sketch: Sketch, points: Sequence[complex]) -> Iterator[str]:
    most = max(neighbours for _, _, neighbours in sketch.entities)
    for (label, group, neighbours), point in zip(sketch.entities, points, strict=True):
        side = 1 if point.real >= 0 else -1
        size = 2.5 + 6 * math.sqrt(neighbours / most)
        yield (
            f'<g transform="translate({_xy(point)}) rotate({math.degrees(cmath.phase(point * side)):.1f})">'
            f'<circle r="{size:.1f}" fill="{_COLOURS[group]}"/>'
            f"{_text(13 * side, 0, label, anchor='start' if side > 0 else 'end')}</g>"
        )


def _bar(x: int, y: int, length: float, fill: str) -> str:
    return f'<rect x="{x}" y="{y - 8}" width="{length:.1f}" height="16" fill="{fill}"/>'


def _xy(point: complex) -> str:
    return f"{point.real:.1f},{point.imag:.1f}"


def _text(x: float, y: float, label: str, anchor: str = "start", fill: str = "#24292f") -> str:
    label = escape(_UNPRINTABLE.sub(" ", label if len(label) <= 28 else label[:27] + "…"))
    return f'<text x="{x:.1f}" y="{y}" dy="0.35em" text-anchor="{anchor}" fill="{fill}">{label}</text>'


def _svg(title: str, x: int, y: int, width: int, height: int, marks: Iterable[str]) -> str:
    size = f'width="{width}" height="{height}"'
    lines = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{x} {y} {width} {height}" {size} '
        'font-family="sans-serif" font-size="13">',
        f'<title>{title}</title><rect x="{x}" y="{y}" {size} fill="white"/>',
        *marks,
        "</svg>\n",
    )
    return "\n".join(lines)
