"""Pictures of a graph of stages."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence

Edges = Sequence[tuple[str, str]]
_CHARACTER, _ROW, _GAP = 8, 44, 44


def text(layers: Sequence[Sequence[str]], needs: Mapping[str, Sequence[str]]) -> str:
    width = max(map(len, needs), default=0)
    return "\n".join(
        f"{number:>3}  {name:<{width}}  {'<- ' if needs[name] else ''}{', '.join(needs[name])}".rstrip()
        for number, layer in enumerate(layers, 1)
        for name in layer
    )


def dot(names: Sequence[str], edges: Edges) -> str:
    quoted = {name: '"' + re.sub(r'(["\\])', r"\\\1", name) + '"' for name in names}
    lines = [*quoted.values(), *(f"{quoted[before]} -> {quoted[after]}" for before, after in edges)]
    return "\n".join(
        ["digraph {", "  rankdir=LR;", "  node [shape=box];", *(f"  {line};" for line in lines), "}"]
    )


def mermaid(names: Sequence[str], edges: Edges, bold: Collection[tuple[str, str]] = ()) -> str:
    ids = {name: name if _is_mermaid_id(name) else f"_{number}" for number, name in enumerate(names)}
    nodes = [f'{ids[name]}["{_entities(name, "#")}"]' for name in names]
    arrows = [f"{ids[edge[0]]} {'==>' if edge in bold else '-->'} {ids[edge[1]]}" for edge in edges]
    return "\n  ".join(["flowchart LR", *nodes, *arrows])


def svg(layers: Sequence[Sequence[str]], edges: Edges) -> str:
    boxes: dict[str, tuple[int, int, int]] = {}
    left = 4
    for layer in layers:
        width = _CHARACTER * max(map(len, layer)) + 20
        boxes |= {name: (left, 18 + _ROW * row, width) for row, name in enumerate(layer)}
        left += width + _GAP
    shapes = [_curve(boxes[before], boxes[after]) for before, after in edges] + [
        f'<rect x="{x}" y="{y - 14}" width="{width}" height="28" rx="6" fill="#eef" stroke="#889"/>'
        f'<text x="{x + 10}" y="{y + 4}" fill="#113">{_entities(name, "&#")}</text>'
        for name, (x, y, width) in boxes.items()
    ]
    height = _ROW * max(map(len, layers), default=0)
    attributes = f'width="{left}" height="{height}" font-family="monospace" font-size="13"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {attributes}>{"".join(shapes)}</svg>'


def _curve(before: tuple[int, int, int], after: tuple[int, int, int]) -> str:
    (left, y1, width), (x2, y2, _) = before, after
    x1, bend = left + width, _GAP // 2
    path = f"M{x1} {y1}C{x1 + bend} {y1} {x2 - bend} {y2} {x2} {y2}m-6 -4l6 4l-6 4"
    return f'<path d="{path}" fill="none" stroke="#889"/>'


def _is_mermaid_id(name: str) -> bool:
    keywords = "end graph flowchart subgraph style class click call href default direction interpolate"
    return bool(re.fullmatch("[a-z][a-z0-9_]*", name)) and name not in keywords.split()


def _entities(name: str, prefix: str) -> str:
    return re.sub(r"[^\w .-]", lambda match: f"{prefix}{ord(match[0])};", name)
