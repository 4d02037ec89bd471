"""Running headers, footers and page numbers: what stands apart at a page's edge, and recurs."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from statistics import median

from factloom.readers.pages.lines import Line, Page

_NUMBER = re.compile(r"\d{1,6}")
_PAGE_NUMBER = re.compile(r"(?i)[-–— ]*(page |p\. ?)?(\d{1,3}|[ivx]{1,5})( ?(of|/) ?\d+)?[-–— ]*")
_MARGIN, _EDGE = 0.085, 0.2  # shares of the page's height: outside a one-inch margin, and near it
_MOST_ROWS = 4


def without_margins(pages: list[Page]) -> list[list[Line]]:
    """Return each page's lines, less its running header and footer."""
    sizes = [line.size for page in pages for line in page.lines]
    body_size = median(sizes) if sizes else 0
    edges = [(_at_edge(page, 1), _at_edge(page, -1)) for page in pages]
    recurring = _recurring(edges) if len(pages) > 1 else set()
    kept = []
    for number, (page, both) in enumerate(zip(pages, edges, strict=True)):
        suspects = (line for edge in both for line in _unlike_the_body(edge, page, body_size))
        running = {id(line) for line in suspects if recurring and recurring & set(_keys(line, number))}
        running.update(id(edge[0]) for edge in both if _is_page_number(edge))
        running.update(id(line) for line in both[0][:1] if _is_numbered_head(line, number + 1, body_size))
        kept.append([line for line in page.lines if id(line) not in running])
    # Where little else is left, the pages simply repeat each other.
    is_all_there_is = 2 * sum(map(bool, kept)) < sum(bool(page.lines) for page in pages)
    return [page.lines for page in pages] if is_all_there_is else kept


def _recurring(edges: list[tuple[list[Line], list[Line]]]) -> set[tuple[object, ...]]:
    """Return the keys that lines at the edges of several pages share."""
    seen = Counter(
        key
        for number, (top, foot) in enumerate(edges)
        for key in {key for line in top + foot for key in _keys(line, number)}
    )
    needed = 2 if len(edges) < 6 else 3
    return {key for key, count in seen.items() if count >= needed}


def _unlike_the_body(edge: list[Line], page: Page, body_size: float) -> list[Line]:
    """Return the lines of an edge that may be running. Inside the margin, a title or a paragraph is not."""
    outer = [line for line in edge if not _MARGIN < line.baseline / page.height < 1 - _MARGIN]
    is_body = any(
        line.size > 1.25 * body_size or (line.size > 0.95 * body_size and line.text.endswith("."))
        for line in edge[len(outer) :]
    )
    return outer if is_body else edge


def _at_edge(page: Page, inward: int) -> list[Line]:
    """Return the lines at the top (1) or the foot (-1) that a gap sets off from the body, outermost first."""
    lines = sorted(page.lines, key=lambda line: inward * line.baseline)
    edge = 0 if inward == 1 else page.height
    end = rows = 0
    for index, line in enumerate(lines):
        depth = abs(line.baseline - edge) / page.height
        if rows == _MOST_ROWS or depth > _EDGE:
            break
        step = abs(lines[index + 1].baseline - line.baseline) if index + 1 < len(lines) else page.height
        rows += step > 0.5 * line.size
        if step > 1.8 * line.size:
            end = index + 1
            if depth > _MARGIN:
                break
    return lines[:end]


def _keys(line: Line, page_number: int) -> Iterator[tuple[object, ...]]:
    """Yield what a line shares with its like on other pages. Only a number that counts the pages may vary."""
    height = round(line.baseline / 12)
    for near in (height, height + 1):
        yield line.text, near
        for match in list(_NUMBER.finditer(line.text[:300]))[-6:]:
            yield line.text[: match.start()], int(match[0]) - page_number, line.text[match.end() :], near


def _is_numbered_head(line: Line, page_number: int, body_size: float) -> bool:
    """Return whether a line is small print that carries its page's number. In a short paper, none recurs."""
    words = line.text.split()
    return page_number > 1 and line.size < 0.95 * body_size and str(page_number) in (words[0], words[-1])


def _is_page_number(edge: list[Line]) -> bool:
    alone = len(edge) == 1 or (len(edge) > 1 and abs(edge[1].baseline - edge[0].baseline) > edge[0].size)
    return alone and _PAGE_NUMBER.fullmatch(edge[0].text) is not None
