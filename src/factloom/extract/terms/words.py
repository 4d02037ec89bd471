"""Find given wordings in text of any script, whatever its spacing, line breaks, dashes and case."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")

# In these scripts no space ends a name (Thai, Lao, Burmese, Khmer, Japanese, Chinese, Korean), so each
# character is a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_UNSPACED += "\uff66-\uff9f\U00020000-\U000323af"
_MARKS = "\u00ad\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0970-\u0dff\u200c\u200d"
_LETTER = rf"(?:[^\W{_UNSPACED}]|[{_MARKS}])"
_SIGN = rf"(?<!{_LETTER})(?<![)%])[-−](?=\d)"
_WORD = re.compile(rf"(?:{_SIGN})?{_LETTER}++(?:(?<=\d)[.,](?=\d){_LETTER}++)*+(?:\+\+|#(?!\w))?|[^\s\-‐‑–]")
_WRAP_IN_WORD = re.compile("(?<=[\u3001-\u9fff\uff01-\uff5e])\\n(?=[\u3001-\u9fff\uff01-\uff5e])")
_ALIKE = str.maketrans("’‘“”−", "''\"\"-", "\u00ad")


class Word(NamedTuple):
    """A word or a punctuation mark, and the form in which it is compared."""

    key: str
    start: int
    end: int


class Found(NamedTuple, Generic[T]):
    """A stretch of text with the words of a wording."""

    start: int
    end: int
    values: list[T]


def words(text: str, start: int = 0, end: int | None = None) -> list[Word]:
    """Return the words of a stretch of text. A hyphen counts as a space, and 1,500.5 as one word."""
    matches = _WORD.finditer(text, start, len(text) if end is None else end)
    return [Word(_key(match[0]), *match.span()) for match in matches]


def _key(word: str) -> str:
    return word.lower() if word.isascii() else _narrow(word).casefold().translate(_ALIKE)


def _narrow(word: str) -> str:
    return unicodedata.normalize("NFKC", word)


def one_line(text: str) -> str:
    """Return text with single spaces. In Chinese and Japanese, a wrapped line leaves none."""
    return " ".join(_WRAP_IN_WORD.sub("", text).split())


def fits_case(wording: str, found: str) -> bool:
    """Say whether text has the capitals that a single word needs: "WHO" is not "who"."""
    if not any(map(str.isupper, wording)) or not wording.isalpha():
        return True
    return _narrow(found).startswith(_narrow(wording)) if wording.isupper() else not found.islower()


class Finder(Generic[T]):
    """Wordings, each with a value. The time to search a text does not grow with their number."""

    def __init__(self, wordings: Iterable[tuple[str, T]]) -> None:
        # Every beginning of a wording is a key, and has values where it is a whole one.
        self._values: dict[str, list[T]] = {}
        for wording, value in wordings:
            key = ""
            for word in words(wording):
                key += word.key + " "
                self._values.setdefault(key, [])
            if key:
                self._values[key].append(value)

    def find(self, text: list[Word]) -> Iterator[Found[T]]:
        """Yield every match, overlapping ones too."""
        for first, word in enumerate(text):
            key, last = word.key + " ", first
            while (values := self._values.get(key)) is not None:
                if values:
                    yield Found(word.start, text[last].end, values)
                if (last := last + 1) == len(text):
                    break
                key += text[last].key + " "
