"""Lines to paragraphs, rejoined across the ends of lines, columns and pages."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from msgspec import Struct

from factloom.readers.blocks import Block, is_mostly_numbers
from factloom.readers.pages.lines import Line, Run

_ITEM = re.compile(r"[•◦▪■●○‣⁃∙·*–\ue000-\uf8ff-]\s|[•▪■●]|\(?(\d{1,2}|[a-z])[.)]\s|\[\d+\]\s")
_CAPTION = re.compile(r"(Fig(ure|\.)|Table) ?[\dIVX]+")
_FINISHED = re.compile(r"[.!?:。！？：][\"'”’)\]]*$")
_UNFINISHED = re.compile(r"([,&]|\w-|\b(an?|and|at|by|for|from|in|is|of|on|or|the|to|was|with|[A-Z]\.))$")
_UNSPACED = re.compile("[\u2e80-\u9fff\uff00-\uffef]")
_WORD = re.compile(r"\w+(?:-\w+)*")
_MOST_INTERRUPTIONS = 30


class _Placed(Struct, gc=False):
    line: Line
    run: Run
    page: int


_Paragraph = list[_Placed]


def blocks_of(pages: list[list[Run]]) -> Iterator[Block]:
    """Yield the paragraphs of a document, with a block for each page that one is on."""
    lines = [
        _Placed(line, run, number)
        for number, runs in enumerate(pages, 1)
        for run in runs
        for line in run.lines
    ]
    if not lines:
        return
    setting = _Typesetting([placed.line for placed in lines])
    paragraphs: list[_Paragraph] = []
    for placed in lines:
        if paragraphs and setting.follows(paragraphs[-1], placed):
            paragraphs[-1].append(placed)
        elif interrupted := _resumed_by(placed, paragraphs):
            interrupted.append(placed)
        else:
            paragraphs.append([placed])
    for paragraph in paragraphs:
        yield from _blocks(paragraph, setting)


class _Typesetting:
    """The habits of one document: the size of its body text, its line spacing and its hyphens."""

    def __init__(self, lines: list[Line]) -> None:
        self.lines = lines
        sizes: Counter[float] = Counter()
        for line in lines:
            sizes[round(line.size, 1)] += len(line.text)
        self.body_size = sizes.most_common(1)[0][0]
        steps = Counter(
            round((line.baseline - above.baseline) / line.size, 1)
            for above, line in pairwise(lines)
            if line.text[0].islower() and line.size < line.baseline - above.baseline < 3 * line.size
        )
        self.leading = max(steps.most_common(1)[0][0] if steps else 0, 1.3)

    def follows(self, paragraph: _Paragraph, placed: _Placed) -> bool:
        """Return whether a line goes on with the paragraph just before it."""
        last, line = paragraph[-1], placed.line
        above = last.line
        if not _is_same_text(above, line):
            return False
        step = (line.baseline - above.baseline) / line.size
        is_under = placed.page == last.page and step > 0 and line.left < above.right
        if _UNFINISHED.search(above.text[-8:]) and (not is_under or step < 3):
            return above.text[-1] != "." or (is_under and step < self.leading + 0.2)
        finished = _FINISHED.search(above.text[-6:])
        if not is_under:
            return _is_open(paragraph, line)
        if step > self.leading + 0.2 or _starts_item(paragraph, line):
            return False
        if finished:
            is_indented = line.left > above.left + 0.7 * line.size and len(paragraph) > 1
            return not is_indented and not _has_room(last, line, 0.15, placed.run.right)
        return line.text[0].islower() or not _has_room(last, line, 0.25, placed.run.right)

    def joint(self, above: str, below: str) -> tuple[str, str]:
        """Return a line as it stands before the next, and what comes between them."""
        if above.endswith("-") and above[-2:-1].isalnum():
            if re.match(r"(and|or|to) ", below):  # "pre- and post-war"
                return above, " "
            return (above[:-1] if self._is_one_word(above, below) else above), ""
        unspaced = _UNSPACED.match(above[-1]) and _UNSPACED.match(below)
        return above, "" if unspaced or (above[-1] in "–—/" and above[-2:-1] != " ") else " "

    def _is_one_word(self, above: str, below: str) -> bool:
        """Tell "Uni-versity" from "well-known", by how the rest of the document spells them."""
        first, match = _WORD.findall(above[-60:])[-1].rpartition("-")[2], _WORD.match(below)
        second = match[0].partition("-")[0] if match else ""
        if not (first + second).isalpha() or not second or (second[0].isupper() and not first.isupper()):
            return False
        head, tail = first.lower(), second.lower()
        if head + tail in self._words:
            return True
        is_compound = f"{head}-{tail}" in self._words or (first.isupper() and second.islower())
        return not (is_compound or (self._words[head] > 1 and self._words[tail] > 1 and len(tail) > 3))

    @cached_property
    def _words(self) -> Counter[str]:
        words: Counter[str] = Counter()
        for line in self.lines:
            words.update(_WORD.findall(line.text.lower()))
        for word, count in [(word, count) for word, count in words.items() if "-" in word]:
            words.update(dict.fromkeys(word.split("-"), count))
        return words


def _is_same_text(above: Line, line: Line) -> bool:
    """Return whether two lines could be of one paragraph. A tab after a short label is a hanging indent."""
    is_row = "\t" in line.text or above.text.rfind("\t") > 5
    return not is_row and abs(line.size - above.size) < 0.14 * line.size


def _starts_item(paragraph: _Paragraph, line: Line) -> bool:
    """Tell the next item of a list from a sentence that happens to wrap before "12. "."""
    if not _ITEM.match(line.text):
        return False
    is_listing = _ITEM.match(paragraph[0].line.text) or _FINISHED.search(paragraph[-1].line.text[-6:])
    return bool(is_listing) or not line.text[0].isdigit()


def _is_open(paragraph: _Paragraph, line: Line) -> bool:
    """Return whether a paragraph broke off in a sentence that `line`, somewhere else, could go on with."""
    last = paragraph[-1]
    ending = last.line.text[-8:]
    if _FINISHED.search(ending) or _ITEM.match(line.text) or _CAPTION.match(line.text):
        return False
    is_wide = last.line.right - last.line.left > 13 * line.size
    is_full = len(paragraph) > 1 and is_wide and not _has_room(last, line, 0.15)
    return line.text[0].islower() or is_full or _UNFINISHED.search(ending) is not None


def _has_room(last: _Placed, line: Line, slack: float, right: float = 0) -> bool:
    """Return whether a line ended although the next word would have fitted, by a `slack` of the column."""
    word = 1 if _UNSPACED.match(line.text) else len(line.text.partition(" ")[0]) + 1
    right = max(last.run.right, right)
    room = right - last.line.right - (line.right - line.left) * word / len(line.text)
    return room > slack * (right - last.run.left)


def _resumed_by(placed: _Placed, paragraphs: list[_Paragraph]) -> _Paragraph | None:
    """Return the paragraph that this line takes up again, after footnotes, a figure or a table."""
    line = placed.line
    if line is not placed.run.lines[0]:
        return None
    for paragraph in reversed(paragraphs[-_MOST_INTERRUPTIONS:]):
        above = paragraph[-1].line
        if above.size > 1.14 * line.size or paragraph[-1].page < placed.page - 1:
            return None
        if _is_same_text(above, line) and not _CAPTION.match(paragraph[0].line.text):
            is_resumed = (
                paragraph is not paragraphs[-1] and len(above.text) > 20 and _is_open(paragraph, line)
            )
            return paragraph if is_resumed else None
    return None


def _blocks(paragraph: _Paragraph, setting: _Typesetting) -> Iterator[Block]:
    first = paragraph[0].line
    heading = first.size > 1.14 * setting.body_size and len(paragraph) < 4
    verbatim = all(is_mostly_numbers(placed.line.text) for placed in paragraph)
    pieces: list[str] = []
    before = "\n\n"
    for placed, following in zip(paragraph, [*paragraph[1:], None], strict=True):
        text, joint = (
            setting.joint(placed.line.text, following.line.text) if following else (placed.line.text, "")
        )
        pieces += (text, joint)
        if following is None or following.page != placed.page:
            yield Block("".join(pieces[:-1]), heading, verbatim, placed.page, joint=before)
            pieces, before = [], joint
