"""Find the names and dates of Chinese prose, with a conditional random field over its characters."""

from __future__ import annotations

import lzma
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from factloom.extract.local.languages import HAN
from factloom.records import DATE, Mention, Name
from factloom.sentences import Span, sentences

_MAX_LETTERS, _MAX_SENTENCE, _UNKNOWN_COST = 8, 400, 19
_SURE = 0.52
_DIGIT, _COUNT = "[0-9０-９〇○零一二三四五六七八九]", "[0-9０-９一二三四五六七八九十]"
_MONTH = rf"{_COUNT}{{1,2}} ?月(?: ?{_COUNT}{{1,3}} ?[日号號])?"
_DATE = re.compile(
    rf"(?<!{_DIGIT})(?:(?:(?:公元前?|前) ?\d{{1,4}}|{_DIGIT}{{4}}|\d{{3}}(?= ?年 ?\d)) ?年(?:代| ?{_MONTH})?"
    rf"|{_MONTH}|{_COUNT}{{1,3}} ?世[纪紀])"
)
_IS_HAN = re.compile(f"[{HAN}]")
_SPACE = re.compile(r"(?<=[^\x00-\x7f])\s+|(?<!\s)\s++(?=[^\x00-\x7f])")


class Lexicon:
    """Words with their part of speech and rarity, and characters with their simplified form and traits.

    A character's traits are digits that say how typical it is of each place in each kind of name.
    """

    def __init__(self, path: Path) -> None:
        traditional, simplified, traits, *groups = lzma.decompress(path.read_bytes()).decode().split("\n")
        self._simplify = str.maketrans(traditional, simplified)
        self._traits = {entry[0]: entry[1:] for entry in traits.split()}
        self._words: dict[str, tuple[str, int]] = {}
        for part, cost, *words in map(str.split, groups):
            self._words |= dict.fromkeys(words, (part, int(cost)))

    def features(self, sentence: str) -> list[list[str]]:
        """Describe each character by its neighbours, and by the word that it seems to belong to."""
        text = sentence.translate(self._simplify)
        letters = ["^", "^", *map(_folded, text), "$", "$"]
        words = [("^", "^", 0), *self._split(text), ("$", "$", 0)]
        rows: list[list[str]] = []
        for before, (word, part, cost), after in zip(words, words[1:], words[2:], strict=False):
            shared = [f"p{part}", f"w{word}", f"r{part}{cost // 2}", f"l{part}{len(word)}", f"e{word[-1]}"]
            shared += [f"<{before[0]}", f">{after[0]}", f"({before[1]}", f"){after[1]}", f"]{after[0][-1]}"]
            shared += [f"<p{before[1]} {part}", f">p{part} {after[1]}"]
            for offset in range(len(word)):
                edge = "SBEM"[2 * (offset > 0) + (offset < len(word) - 1)]
                a, b, c, d, e = letters[len(rows) : len(rows) + 5]
                near = [f"{n}{gram}" for n, gram in enumerate([a, b, c, d, e, a + b, b + c, c + d, d + e], 1)]
                rows.append([*near, f"{edge}c{c}", *(edge + feature for feature in shared)])
        for place, row in enumerate(rows):
            for side, letter in zip("LCR", letters[place + 1 : place + 4], strict=True):
                row += (f"{side}{kind}{level}" for kind, level in enumerate(self._traits.get(letter, "")))
        return rows

    def _split(self, text: str) -> Iterator[tuple[str, str, int]]:
        """Yield the likeliest words of a text."""
        best = [(0, 0)] * (len(text) + 1)
        for start in reversed(range(len(text))):
            best[start] = min(
                (self._words.get(text[start:end], ("", _UNKNOWN_COST))[1] + best[end][0], end)
                for end in range(start + 1, min(start + _MAX_LETTERS, len(text)) + 1)
                if end == start + 1 or text[start:end] in self._words
            )
        start = 0
        while start < len(text):
            word, start = text[start : best[start][1]], best[start][1]
            yield (word, *self._words[word]) if word in self._words else (_folded(word), "x", 0)


def _folded(letter: str) -> str:
    if _IS_HAN.match(letter) or not letter.isalnum():
        return letter if letter.isprintable() else " "
    return "0" if letter.isdigit() else "A" if letter.isupper() else "a"


class Chinese:
    """The Chinese model of a model folder."""

    def __init__(self, folder: Path) -> None:
        from pycrfsuite import Tagger  # type: ignore[import-untyped]

        self._lexicon, self._tagger = Lexicon(folder / "chinese.words.xz"), Tagger()
        # The tagger reads from these bytes for as long as it lives.
        self._weights = lzma.decompress((folder / "chinese.crf.xz").read_bytes())
        self._tagger.open_inmemory(self._weights)

    def extract(self, text: str, blocks: Iterable[Span]) -> Iterator[Mention]:
        """Yield the mentions of some blocks of a text."""
        for start, end in (sentence for block in blocks for sentence in sentences(text, block)):
            places = _visible(text, start, end)
            for first in range(0, len(places), _MAX_SENTENCE):
                part = places[first : first + _MAX_SENTENCE]
                sentence = "".join(text[place] for place in part).replace("\n", " ")
                for left, right, kind in sorted(self.find(sentence)):
                    yield Mention(Name(sentence[left:right], kind), part[left], part[right - 1] + 1)

    def find(self, sentence: str) -> Iterator[tuple[int, int, str]]:
        """Yield the start, end and type of each date and name."""
        tags = self._tagger.tag(self._lexicon.features(sentence))
        for date in _DATE.finditer(sentence):
            if set(tags[date.start() : date.end()]) == {"O"}:
                yield *date.span(), DATE
        for name in re.finditer("S|BM*E", "".join(tag[0] for tag in tags)):
            if min(self._tagger.marginal(tags[place], place) for place in range(*name.span())) >= _SURE:
                yield *name.span(), tags[name.end() - 1][2:]


def _visible(text: str, start: int, end: int) -> list[int]:
    """Chinese has no spaces, so a line may wrap in the middle of a name: leave out the space that makes."""
    gaps = _SPACE.finditer(text, start, end)
    hidden = {place for gap in gaps for place in range(*gap.span())}
    return [place for place in range(start, end) if place not in hidden]
