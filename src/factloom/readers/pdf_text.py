"""The text layer of one PDF page, as lines with their positions."""

from __future__ import annotations

import ctypes
import math
import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

import pypdfium2
import pypdfium2.raw as pdfium

from factloom.readers.pages import Line, Page
from factloom.readers.pages.lines import WIDE_GAP

_HYPHENS = "\x02\ufffe"  # what PDFium puts for a hyphen at the end of a line, in place of the line break
_LINE = re.compile(rf"[^\s{_HYPHENS}][^\r\n{_HYPHENS}]*[{_HYPHENS}]?")
_SPARSE = 0.61  # the width of a character, in units of its size, above which a line must have gaps
_WORD = re.compile(r"\S+")
_WORD_START = re.compile(r"(?<=\s)\S")
_FOOTNOTE_MARK = re.compile(r"(?<=[a-z]{2}[a-z.,;)”])\d{1,2}(?:,\d{1,2})*(?![\w.])")
_COMPATIBILITY_FORMS = re.compile("[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fdf]+")  # ligatures and the like
_LOOSE_ACCENT = re.compile("([´¨ˆ])([aeiouıAEIOU])|(˜)([anoANO])|(ˇ)([cersznCERSZN])")
_COMBINING = dict(zip("´¨ˆ˜ˇ", "\u0301\u0308\u0302\u0303\u030c", strict=True))
_UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")


def text_layer(page: pypdfium2.PdfPage) -> Page:
    """Return a page's own text, turned the way up in which most of it reads."""
    layer = _Layer(page.get_textpage())
    turned: defaultdict[int, list[Line]] = defaultdict(list)
    if len(_UNMAPPED.findall(layer.text)) * 2 < len(layer.text):  # else its fonts map to no characters
        for match in _LINE.finditer(layer.text):
            lines = list(layer.lines(match.start(), match.start() + len(match[0].rstrip())))
            turned[layer.turns] += lines
    layer.textpage.close()
    main = max(turned, key=lambda turns: sum(len(line.text) for line in turned[turns]), default=0)
    left, bottom, right, top = page.get_bbox()
    start, end = sorted((_upright(left, top, main)[1], _upright(right, bottom, main)[1]))
    lines = turned.pop(main, [])
    for line in lines:
        line.baseline -= start
    return Page(lines + _set_aside(turned, end - start), max(end - start, 1))


def _set_aside(turned: dict[int, list[Line]], height: float) -> list[Line]:
    """Return text that runs another way, such as a stamp or an axis label, as small print under the page."""
    lines = [line for turns in sorted(turned) for line in turned[turns]]
    return [Line(line.text, 0, height, height + 4 * index, 1) for index, line in enumerate(lines)]


def _upright(x: float, y: float, turns: int) -> tuple[float, float]:
    """Return a point as seen with text that is turned by so many right angles, with y pointing down."""
    return ((x, -y), (y, x), (-x, y), (-y, -x))[turns]


class _Layer:
    """PDFium's text of a page. Calls into it are the cost of reading, so few are made for each line."""

    def __init__(self, textpage: pypdfium2.PdfTextPage) -> None:
        self.textpage, self.raw = textpage, textpage.raw
        self.turns = 0
        self.numbers = [ctypes.c_double() for _ in range(4)]
        self.matrix = pdfium.FS_MATRIX()
        count = max(pdfium.FPDFText_CountChars(self.raw), 0)
        self.text = textpage.get_text_range(errors="surrogatepass") if count else ""
        if len(self.text) != count:  # offsets in the text must be PDFium's numbers for its characters
            codes = (pdfium.FPDFText_GetUnicode(self.raw, index) for index in range(count))
            self.text = "".join(chr(min(code, 0x10FFFF)) for code in codes)

    def lines(self, start: int, end: int) -> Iterator[Line]:
        """Yield the text from `start` to `end`, cut at its wide gaps."""
        size, baseline = self._type_of(start, end)
        extents = self._extents(start, end)
        if not extents:
            return
        height = max(extent[2] for extent in extents)
        if not 0.5 * size < height * 2 < 8 * size:  # Type 3 fonts give their size in units of their own
            size = max(height, 1)
        if sum(right - left for left, right, _ in extents) > _SPARSE * size * (end - start):
            extents = self._words(start, end)
        left, right = extents[0][:2]
        for next_left, next_right, _ in extents[1:]:
            if next_left - right > WIDE_GAP * size and (
                cut := self._word_at(next_left - size / 2, start, end)
            ):
                yield from self._line(start, cut, Line("", left, right, baseline, size))
                start, left = cut, next_left
            left, right = min(left, next_left), max(right, next_right)
        yield from self._line(start, end, Line("", left, right, baseline, size))

    def _type_of(self, start: int, end: int) -> tuple[float, float]:
        """Return the size and baseline of a line, going by a word in its middle, and note its direction."""
        word = _WORD_START.search(self.text, (start + end) // 2, end)
        index = word.start() if word and self.text[word.start()].isalpha() else start
        matrix = self.matrix
        pdfium.FPDFText_GetMatrix(self.raw, index, matrix)
        self.turns = round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4
        size = abs(pdfium.FPDFText_GetFontSize(self.raw, index)) * math.hypot(matrix.c, matrix.d)
        return size, self._origin(index)[1]

    def _extents(self, start: int, end: int) -> list[tuple[float, float, float]]:
        """Return the left, right and height of each stretch of a line that was drawn in one go."""
        extents = []
        a, b, c, d = self.numbers
        for index in range(pdfium.FPDFText_CountRects(self.raw, start, end - start)):
            pdfium.FPDFText_GetRect(self.raw, index, a, b, c, d)
            (x0, y0), (x1, y1) = (
                _upright(a.value, b.value, self.turns),
                _upright(c.value, d.value, self.turns),
            )
            extents.append((min(x0, x1), max(x0, x1), abs(y1 - y0)))
        return extents

    def _words(self, start: int, end: int) -> list[tuple[float, float, float]]:
        """Return the extent of each word, which shows the gaps inside what was drawn in one go."""
        words = [self._extents(word.start(), word.end()) for word in _WORD.finditer(self.text, start, end)]
        return [extent for word in words for extent in word] or self._extents(start, end)

    def _origin(self, index: int) -> tuple[float, float]:
        x, y = self.numbers[:2]
        pdfium.FPDFText_GetCharOrigin(self.raw, index, x, y)
        return _upright(x.value, y.value, self.turns)

    def _word_at(self, x: float, start: int, end: int) -> int | None:
        words = [word.start() for word in _WORD_START.finditer(self.text, start + 1, min(end, start + 1000))]
        index = bisect_left(words, x, key=lambda word: self._origin(word)[0])
        return words[index] if index < len(words) else None

    def _line(self, start: int, end: int, line: Line) -> Iterator[Line]:
        def unless_raised(mark: re.Match[str]) -> str:
            return "" if self._origin(start + mark.start())[1] < line.baseline - 0.2 * line.size else mark[0]

        line.text = _cleaned(_FOOTNOTE_MARK.sub(unless_raised, self.text[start:end]))
        if line.text:
            yield line


def _cleaned(text: str) -> str:
    if text[-1] in _HYPHENS + "\xad\u2010":
        text = text[:-1] + "-"
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        text = _COMPATIBILITY_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), text)
        text = _LOOSE_ACCENT.sub(lambda pair: pair[0][1].replace("ı", "i") + _COMBINING[pair[0][0]], text)
    return " ".join(text.split())
