"""Tell English and Chinese from the languages that the model cannot read."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

from factloom.sentences import Span

ENGLISH, CHINESE, FOREIGN = "English", "Chinese", "another language"
HAN = "\u3400-\u4dbf\u4e00-\u9fff"

_SAMPLE = 1500
_LETTERS = "A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f\u1e00-\u1eff"
_WORD = re.compile(rf"(?<![\w./@=-])(?!et al\b)[{_LETTERS}]{{2,}}(?![\w/@=]|\.\w)")
_HAN, _LATIN = re.compile(f"[{HAN}]"), re.compile(f"[{_LETTERS}]")
_KANA_OR_HANGUL = re.compile("[\u3041-\u30fa\uac00-\ud7af]")


def _set_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Each of these is common in one side's languages, and is neither a word of the other's nor part of names.
_ENGLISH_WORDS = _set_of(
    "the and that with from this which were are have has had been not by its their his she they it you "
    "would can but or our who when there into than about"
)
_FOREIGN_WORDS = _set_of(
    "est et les une dans pour qui sont avec sur au il elle und ist das ein eine mit wurde nicht im sie auf "
    "zu el los las que fue por con para una es en se su che della nel di sono em uma foi os na het een zijn "
    "werd voor och att av som er og jest nie oli ja bir ve yang dan adalah"
)
_SHARED_WORDS = _set_of("was is in of to for on at as")

IsWord = Callable[[str], bool]


def by_language(text: str, blocks: Iterable[Span], is_english_word: IsWord) -> dict[str, list[Span]]:
    """Sort blocks by their language. Those too short to tell go with the rest of the document."""
    found: dict[str | None, list[Span]] = defaultdict(list)
    for start, end in blocks:
        found[language_of(text[start : min(end, start + _SAMPLE)], is_english_word)].append((start, end))
    unsure = found.pop(None, [])
    known = {language: spans for language, spans in found.items() if language}
    pooled = " ".join(text[start : min(end, start + _SAMPLE)] for start, end in unsure[:50])
    usual = max(known, key=lambda language: size(known[language]), default=None)
    # Chinese is never in doubt, so what is in doubt there is in Latin letters.
    usual = ENGLISH if usual == CHINESE else usual or language_of(pooled, is_english_word) or ENGLISH
    return known | {usual: sorted(known.get(usual, []) + unsure)} if unsure else known


def size(spans: Iterable[Span]) -> int:
    """Count the characters of spans."""
    return sum(end - start for start, end in spans)


def language_of(sample: str, is_english_word: IsWord) -> str | None:
    """Return the language of some text, or None where it holds too little to tell."""
    if not sample.isascii():
        letters, han = sum(map(str.isalpha, sample)), len(_HAN.findall(sample))
        if 5 * han > letters:
            return FOREIGN if 5 * len(_KANA_OR_HANGUL.findall(sample)) > han else CHINESE
        if letters > 3 and 2 * len(_LATIN.findall(sample)) < letters and (letters > 20 or "=" not in sample):
            return FOREIGN
    # Names are no guide to the language around them, so only words in lower case count.
    words = [word for word in _WORD.findall(sample) if word.islower()]
    if 12 * sum(word in _ENGLISH_WORDS for word in words) > len(words):
        return ENGLISH
    strange = [word for word in words if word in _FOREIGN_WORDS or not is_english_word(word)]
    telling = any(word in _FOREIGN_WORDS or not word.isascii() for word in strange)
    if len(strange) >= (2 if telling else 8) and len(strange) >= (0.45 if telling else 0.7) * len(words):
        return FOREIGN
    enough = 4 if _SHARED_WORDS.isdisjoint(words) else 2
    return ENGLISH if len(words) - len(strange) >= enough and 3 * len(strange) < len(words) else None
