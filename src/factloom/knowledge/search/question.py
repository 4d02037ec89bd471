"""What a question is about: its weighted words, its entities, and the type of answer that it expects."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from factloom.knowledge.search import names, texts, wording
from factloom.knowledge.search.wording import Word
from factloom.knowledge.snapshot import Snapshot
from factloom.records import DATE, NUMBER

FREQUENT = 20_000
"""The number of passages from which a word is of no use for finding any."""

_ASKED_FOR = {
    r"\bwhen\b|\b(what|which) (year|date|day)\b|何时|什么时候|哪一?年": {DATE},
    r"\bhow (many|much)\b|多少": {NUMBER},
    r"\bwhere\b|\b(what|which) (country|city|town|place|region|state)\b|哪里|哪儿|何处": {"Location"},
    r"\b(nationality|citizenship)\b|国籍": {"Location"},
    r"\b(what|which) (company|organi[sz]ation|team|club|party|label|school|university)\b": {"Organization"},
    r"\bwho(m|se)?\b|谁": {"Person", "Organization"},
}


class Question(NamedTuple):
    """A question's words, with `weights` that sum to 1, its entities' words, and the types it asks for."""

    weights: dict[Word, float]
    rare: list[Word]
    entities: dict[int, frozenset[Word]]
    asked_for: set[str]

    def weight(self, words: Iterable[Word]) -> float:
        had = set(words)
        return sum(weight for word, weight in self.weights.items() if word in had)

    def could_be_answered_by(self, entity: int, type_: str | None) -> bool:
        return type_ in self.asked_for and entity not in self.entities


def understand(snapshot: Snapshot, text: str) -> Question:
    """Weigh a question's words, and find its entities."""
    words = wording.words(text, loosely=True)
    counts = {word: texts.frequency(snapshot, word, FREQUENT) for word in words}
    named = names.named_in(snapshot, text)
    entities = {entity: wording.found_in(name.text, words) for name in named for entity in name.entities}
    rarities = {word: texts.rarity(snapshot, count) for word, count in counts.items()}
    return Question(
        {word: rarity / sum(rarities.values()) for word, rarity in rarities.items()},
        [word for word in words if counts[word] < FREQUENT],
        entities,
        next((types for cue, types in _ASKED_FOR.items() if re.search(cue, text, re.IGNORECASE)), set()),
    )
