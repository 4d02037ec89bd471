"""The words of a query, and which of them a text has."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from factloom.knowledge.align.keys import fold
from factloom.knowledge.words import UNSPACED

MOST_WORDS = 32

_TOKEN = re.compile(rf"{UNSPACED.pattern}|(?:(?!{UNSPACED.pattern})[^\W_])+")
_GAP = re.compile(f"(?<={UNSPACED.pattern}) (?={UNSPACED.pattern})")
_POSSESSIVE = re.compile(r"(?<=\w)['’]s\b")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ations?|ions?|ings?|ies|ied|[eo]rs?|e[sd]?|(?<!s)s|y)$")
_START, _ANY_ENDING = (
    "(?<![a-z0-9])",
    "(?:ations?|ions?|ings?|ies|ied|[eo]rs?|e[sd]?|[bdglmnprt](?<=(?:bb|dd|gg|ll|mm|nn|pp|rr|tt))(?:ed|ing)|s|y)?",
)
_COMMON = re.compile(
    "a|about|an|and|any|are|as|at|be|been|by|can|did|do|does|for|from|had|has|have|he|her|his|how|i|in|into|is|it"
    "|its|me|of|on|or|s|she|tell|that|the|their|there|these|they|this|to|was|were|what|when|where|which|who|whom"
    "|whose|why|with|[的了是在吗呢谁哪]|什么|哪里|哪个|哪些|多少|怎么|如何"
)


class Word(NamedTuple):
    """A word as it was typed, or two Chinese characters, and the pattern of its forms in folded text."""

    text: str
    forms: re.Pattern[str]

    @property
    def phrase(self) -> str:
        """The word as an FTS5 string, in which nothing is an operator."""
        return f'"{" ".join(tokens(self.text))}"'


def tokens(text: str) -> list[str]:
    """Split a text into words and single Chinese characters."""
    return _TOKEN.findall(text)


def joined(words: Iterable[str]) -> str:
    """Put tokens together again."""
    return _GAP.sub("", " ".join(words))


def folded(text: str) -> str:
    """Spell a text as `Word.forms` and the index of names expect it."""
    return fold(_POSSESSIVE.sub("", text))


def is_common(token: str) -> bool:
    """Say whether a word is too common to tell anything."""
    return bool(_COMMON.fullmatch(token.casefold()))


def words(query: str, *, unfinished: bool = False, loosely: bool = False) -> list[Word]:
    """Return the telling words of a query, or all of them if none is.

    The last may be `unfinished`. Taken `loosely`, a word also has the forms of its synonyms.
    """
    pieces = [
        piece
        for run in re.findall(rf"{UNSPACED.pattern}+|(?:(?!{UNSPACED.pattern})[^\W_])+", query[:1000])
        for piece in (_pairs(run) if UNSPACED.match(run) else [run.lower()])
    ]
    telling = [piece for piece in pieces if not is_common(piece)] or pieces
    chosen = list(dict.fromkeys(telling))[:MOST_WORDS]
    return [
        Word(piece, _forms(_synonyms(piece) if loosely else [piece], unfinished and piece == pieces[-1]))
        for piece in chosen
    ]


def found_in(text: str, wanted: Iterable[Word]) -> frozenset[Word]:
    """Return the words that a text has, in any form."""
    spelled = folded(text)
    return frozenset(word for word in wanted if word.forms.search(spelled))


def _pairs(run: str) -> list[str]:
    """Chinese marks no word's end, so every two neighbouring characters count as one."""
    parts = re.split("什么|哪里|哪个|哪些|[的是吗呢谁]", run) if len(run) > 2 else [run]
    return [pair for part in parts for pair in ([a + b for a, b in pairwise(part)] or part)]


def _forms(spellings: list[str], unfinished: bool) -> re.Pattern[str]:
    patterns = [
        re.escape(word)
        if UNSPACED.match(word)
        else f"{_START}{re.escape(_stem(word))}{_ANY_ENDING}(?![a-z0-9])"
        for word in map(fold, spellings)
    ]
    return re.compile("|".join(patterns + [_START + re.escape(fold(spellings[0]))] * unfinished))


def _stem(word: str) -> str:
    return _ENDING.sub("", word)


def _synonyms(word: str) -> list[str]:
    return [word, *_groups().get(_stem(word), ())]


@cache
def _groups() -> dict[str, list[str]]:
    lines = Path(__file__).with_name("synonyms.txt").read_text("utf-8").splitlines()
    return {_stem(word): line.split() for line in lines if line[0] != "#" for word in line.split()}
