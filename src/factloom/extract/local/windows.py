"""Cut a document into the windows of words that the model reads."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, islice, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from factloom.extract.pronouns import LEANS_BACK
from factloom.sentences import Span, sentences

Ints = NDArray[np.int64]

MAX_TOKENS = 510
"""The most that the encoder reads at once. A paragraph up to this length is read whole."""
USUAL_TOKENS = 192
"""Attention is quadratic, so short paragraphs are joined, and long ones cut, to about this length."""
HEADING_TOKENS = 40
"""Up to this length, text is too short to be read by itself."""
SHAPES = 8

_WORD = re.compile(r"[^\W_]+|\S")
_MAX_LETTERS, _MAX_PIECES = 40, 8
_MAX_SENTENCE_WORDS = 200


class Word(NamedTuple):
    start: int
    end: int
    pieces: tuple[int, ...]
    shape: int


class Sentence(NamedTuple):
    words: list[Word]
    tokens: int
    opens_block: bool


@dataclass(frozen=True)
class Window:
    """Whole sentences as the encoder's input. `firsts` and `sentence_of` have an entry for each word."""

    text: str
    words: list[Word]
    sentences: list[range]
    ids: Ints
    shapes: Ints
    firsts: Ints
    sentence_of: Ints

    def span(self, first: int, last: int) -> Span:
        """Return the characters from one word to another."""
        return self.words[first].start, self.words[last].end

    def wording(self, first: int, last: int) -> str:
        """Return the text from one word to another, on one line."""
        start, end = self.span(first, last)
        return " ".join(self.text[start:end].split())

    def sentence_words(self, word: int) -> range:
        """Return the indexes of the words of the sentence that a word is in."""
        return self.sentences[int(self.sentence_of[word])]


class Vocabulary:
    """Turns text into windows, by an uncased BERT's `vocab.txt`."""

    def __init__(self, path: Path) -> None:
        self._ids = {piece: number for number, piece in enumerate(path.read_text("utf-8").split("\n"))}
        self._opening, self._separator = self._ids["[CLS]"], self._ids["[SEP]"]
        self._spell = lru_cache(maxsize=50_000)(self._spell_anew)

    def knows(self, word: str) -> bool:
        """Return whether a word is common in English, perhaps but for its ending."""
        return word in self._ids or (len(word) > 5 and (word[:-1] in self._ids or word[:-2] in self._ids))

    def windows(self, text: str, blocks: Iterable[Span], enough: int) -> Iterator[Window]:
        """Yield windows that hold every word of the blocks once. One of `enough` tokens may end."""
        passages = (passage for block in blocks for passage in _passages(self.sentences(text, block)))
        return (self.window(text, group) for group in _joined(text, passages, enough))

    def sentences(self, text: str, block: Span) -> Iterator[Sentence]:
        """Yield a block's sentences; one that is too long for a window comes in parts."""
        opens_block = True
        for start, end in sentences(text, block):
            spelled = (Word(*word.span(), *self._spell(word[0])) for word in _WORD.finditer(text, start, end))
            visible = (word for word in spelled if word.pieces)
            while words := list(islice(visible, _MAX_SENTENCE_WORDS)):
                yield from _fitting(words, opens_block)
                opens_block = False

    def window(self, text: str, group: list[Sentence]) -> Window:
        """Lay sentences out as tokens, with a separator between blocks."""
        ids, shapes = [self._opening], [0]
        firsts: list[int] = []
        for sentence in group:
            if sentence.opens_block and firsts:
                ids.append(self._separator)
                shapes.append(0)
            for word in sentence.words:
                firsts.append(len(ids))
                ids += word.pieces
                shapes += [word.shape] * len(word.pieces)
        lengths = [len(sentence.words) for sentence in group]
        ranges = [range(*edges) for edges in pairwise(accumulate(lengths, initial=0))]
        words = [word for sentence in group for word in sentence.words]
        arrays = ([*ids, self._separator], [*shapes, 0], firsts, np.arange(len(group)).repeat(lengths))
        return Window(text, words, ranges, *(np.asarray(array, np.int64) for array in arrays))

    def _spell_anew(self, word: str) -> tuple[tuple[int, ...], int]:
        """Split a word into the longest known pieces, from the left, as WordPiece does."""
        letters = unicodedata.normalize("NFD", word[:_MAX_LETTERS].lower())
        rest = "".join(letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Cf", "Cc"))
        pieces: list[int] = []
        while rest and len(pieces) < _MAX_PIECES:
            mark = "##" if pieces else ""
            end = next((end for end in range(len(rest), 0, -1) if mark + rest[:end] in self._ids), None)
            if end is None:
                return (self._ids["[UNK]"],), _shape(word)
            pieces.append(self._ids[mark + rest[:end]])
            rest = rest[end:]
        return tuple(pieces), _shape(word)


def _shape(word: str) -> int:
    """The encoder is uncased, so it is told separately how each word is written."""
    if word.isalpha():
        if word.isupper():
            return 1 if len(word) > 1 else 2
        return 3 if word.islower() else 4 if word.istitle() else 5
    return 0 if not word.isalnum() else 6 if word.isdigit() or word.islower() else 7


def _fitting(words: list[Word], opens_block: bool) -> Iterator[Sentence]:
    tokens = sum(len(word.pieces) for word in words)
    if tokens <= USUAL_TOKENS:
        yield Sentence(words, tokens, opens_block)
    else:
        yield from _fitting(words[: len(words) // 2], opens_block)
        yield from _fitting(words[len(words) // 2 :], False)


def _passages(block: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    """Yield a block whole if the encoder can read it so, and else in parts of the usual length."""
    pending: list[Sentence] = []
    for sentence in block:
        pending.append(sentence)
        while _length(pending) > MAX_TOKENS:
            cut = next(n for n in range(1, len(pending)) if _length(pending[: n + 1]) > USUAL_TOKENS)
            yield pending[:cut]
            del pending[:cut]
    if pending:
        yield pending


def _joined(text: str, passages: Iterable[list[Sentence]], enough: int) -> Iterator[list[Sentence]]:
    group: list[Sentence] = []
    length = 0
    for passage in passages:
        added = _length(passage) + 1
        may_end = length > enough and not LEANS_BACK.match(text, passage[0].words[0].start)
        if group and (may_end or length + added > USUAL_TOKENS):
            yield group
            group, length = [], 0
        group += passage
        length += added
    if group:
        yield group


def _length(group: list[Sentence]) -> int:
    return sum(sentence.tokens for sentence in group)
