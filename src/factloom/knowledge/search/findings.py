"""Gather the sentences and facts around a question, and rank them.

Words find a sentence that spells the question's names. The graph finds the one that says "She was born in
Warsaw", and the one that states "place of birth" in other words.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from msgspec import Struct

from factloom.knowledge import facts
from factloom.knowledge.search import names, neighbours, texts, wording
from factloom.knowledge.search.matches import QUOTES_OF_A_FACT
from factloom.knowledge.search.texts import Passage, Sentence
from factloom.knowledge.search.wording import Word
from factloom.knowledge.snapshot import Snapshot
from factloom.knowledge.terms import Triple
from factloom.records import DATE, NUMBER, Evidence, Fact, Proof

_PASSAGES, _FACTS, _LINKS = 20, 20, 2_000
_FREQUENT = 20_000
_FACTS_OF_A_FINDING = 4
_NEARBY = 0.6  # what a word counts for when it is in the passage, and not in the sentence
_FITTING_MENTION, _ANSWERING_FACT = 0.2, 0.4
_LEAST_SCORE = 0.35

_ASKED_FOR = {
    r"\bwhen\b|\b(what|which) (year|date|day)\b|何时|什么时候|哪一?年": {DATE},
    r"\bhow (many|much)\b|多少": {NUMBER},
    r"\bwhere\b|\b(what|which) (country|city|town|place|region|state)\b|哪里|哪儿|何处": {"Location"},
    r"\bwho(m|se)?\b|谁": {"Person", "Organization"},
}


class Finding(Struct, frozen=True):
    """One piece of evidence: a sentence with the facts that were read from it.

    An inferred fact has the quotes that its proof ends in. So has a line of a community's `summary`.
    """

    quotes: tuple[Evidence, ...]
    facts: tuple[Fact, ...] = ()
    summary: str | None = None


class Question(NamedTuple):
    """A question's words, with `weights` that sum to 1, its entities' words, and the types it asks for."""

    weights: dict[Word, float]
    rare: list[Word]
    entities: dict[int, frozenset[Word]]
    asked_for: set[str]

    def weight(self, words: Iterable[Word]) -> float:
        had = set(words)
        return sum(weight for word, weight in self.weights.items() if word in had)


class _Rating(NamedTuple):
    """The words of the question that a fact has, and its `promise` as the answer. `order` breaks ties."""

    triple: Triple
    far: int
    words: frozenset[Word]
    promise: float
    order: tuple[str, str]


class _Lead(NamedTuple):
    fact: Fact
    rating: _Rating


class _Mention(NamedTuple):
    start: int
    entity: int
    type: str


def understand(snapshot: Snapshot, text: str) -> Question:
    """Weigh a question's words, and find its entities."""
    words = wording.words(text, loosely=True)
    counts = {word: texts.frequency(snapshot, word, _FREQUENT) for word in words}
    named = names.named_in(snapshot, text)
    entities = {entity: wording.found_in(name.text, words) for name in named for entity in name.entities}
    rarities = {word: texts.rarity(snapshot, count) for word, count in counts.items()}
    return Question(
        {word: rarity / sum(rarities.values()) for word, rarity in rarities.items()},
        [word for word in words if counts[word] < _FREQUENT],
        entities,
        next((types for cue, types in _ASKED_FOR.items() if re.search(cue, text, re.IGNORECASE)), set()),
    )


def gather(snapshot: Snapshot, question: Question, limit: int) -> list[Finding]:
    """Return the findings that best match a question, best first."""
    if not question.weights:
        return []
    leads = _leads(snapshot, question)
    stated: defaultdict[Passage, list[_Lead]] = defaultdict(list)
    for lead in leads:
        for passage in dict.fromkeys(
            p for cited in lead.fact.evidence for p in texts.around(snapshot, cited)
        ):
            stated[passage].append(lead)
    scored: dict[Sentence, tuple[float, tuple[Fact, ...]]] = {}
    for passage in dict.fromkeys([*_passages(snapshot, question), *stated]):
        for sentence, score, read in _scored(snapshot, question, passage, stated[passage]):
            if score > scored.get(sentence, (_LEAST_SCORE,))[0]:
                scored[sentence] = score, read
    best = sorted(scored, key=lambda sentence: (-scored[sentence][0], sentence))[:limit]
    ranked = [(scored[s][0], Finding((texts.cite(snapshot, s),), scored[s][1])) for s in best]
    ranked += _inferences(snapshot, question, leads)
    return [finding for _, finding in sorted(ranked, key=lambda pair: -pair[0])[:limit]]


def _passages(snapshot: Snapshot, question: Question) -> list[Passage]:
    """Return the passages with any of the rare words. If no word is rare, those with all of them."""
    match = " OR ".join(word.phrase for word in question.rare) or " ".join(w.phrase for w in question.weights)
    return texts.matching(snapshot, match, _PASSAGES, among=3 * _FREQUENT)


def _leads(snapshot: Snapshot, question: Question) -> list[_Lead]:
    """Return the facts about the question's entities that have the most of it."""
    ratings = sorted(
        _ratings(snapshot, question), key=lambda r: (-r.promise - question.weight(r.words), r.order)
    )
    best = list({rating.triple: rating for rating in reversed(ratings[:_FACTS])}.values())[::-1]
    loaded = facts.load(snapshot, (rating.triple for rating in best), QUOTES_OF_A_FACT)
    return [_Lead(fact, rating) for fact, rating in zip(loaded, best, strict=True)]


def _ratings(snapshot: Snapshot, question: Question) -> Iterator[_Rating]:
    in_relation = cache(lambda relation: wording.found_in(relation, question.weights))
    for entity, own in question.entities.items():
        for link in neighbours.links(snapshot, entity, _LINKS):
            of_relation = in_relation(link.relation) - own
            far = question.entities.get(link.far) or wording.found_in(link.node.label, question.weights)
            fits = link.node.type in question.asked_for and link.far not in question.entities
            promise = link.confidence * question.weight(own) * (bool(of_relation) + 0.5 * fits + 0.1)
            yield _Rating(
                link.triple, link.far, own | of_relation | far, promise, (link.relation, link.node.label)
            )


def _scored(
    snapshot: Snapshot, question: Question, passage: Passage, leads: list[_Lead]
) -> Iterator[tuple[Sentence, float, tuple[Fact, ...]]]:
    """Yield each sentence of a passage with its score and its facts."""
    mentions = _mentions(snapshot, passage) if passage.kind == "prose" else []
    seen = {
        s: [m for m in mentions if s.start <= m.start < s.end] for s in texts.sentences_in(snapshot, passage)
    }
    had = {
        s: wording.found_in(s.text, question.weights).union(
            *(question.entities.get(m.entity, ()) for m in own)
        )
        for s, own in seen.items()
    }
    nearby = frozenset[Word]().union(*had.values()) if passage.kind == "prose" else frozenset()
    for sentence, own in seen.items():
        read = [lead for lead in leads if _states(sentence, own, lead)]
        words = had[sentence].union(*(lead.rating.words for lead in read))
        fitting = any(m.type in question.asked_for and m.entity not in question.entities for m in own)
        score = (
            question.weight(words) + _NEARBY * question.weight(nearby - words) + _FITTING_MENTION * fitting
        )
        score += _ANSWERING_FACT * max((lead.rating.promise for lead in read), default=0)
        if words:
            yield sentence, score, tuple(lead.fact for lead in read[:_FACTS_OF_A_FINDING])


def _states(sentence: Sentence, mentions: list[_Mention], lead: _Lead) -> bool:
    """Say whether a sentence holds a fact's quote or, of a quote of several, the part with the answer."""
    has_answer = any(mention.entity == lead.rating.far for mention in mentions)
    return any(
        cited.start < sentence.end and sentence.start < cited.end
        if has_answer
        else sentence.start <= cited.start and cited.end <= sentence.end
        for cited in lead.fact.evidence
        if cited.source == sentence.key
    )


def _mentions(snapshot: Snapshot, passage: Passage) -> list[_Mention]:
    rows = snapshot.db.execute(
        """SELECT start, entity, type FROM occurrence CROSS JOIN mention USING (name, source)
           CROSS JOIN name ON name.id = occurrence.name CROSS JOIN link ON link.name = name.id
           WHERE occurrence.source = ? AND start BETWEEN ? AND ?""",
        (passage.source, passage.start - texts.MARGIN, passage.start + passage.length + texts.MARGIN),
    )
    return [_Mention(*row) for row in rows]


def _inferences(
    snapshot: Snapshot, question: Question, leads: list[_Lead]
) -> Iterator[tuple[float, Finding]]:
    """Yield the inferred facts that have more of the question than a name, each below a like stated one."""
    for fact, rating in leads:
        score = question.weight(rating.words) + _ANSWERING_FACT * rating.promise / 2
        if fact.inferred and rating.words not in question.entities.values() and score > _LEAST_SCORE:
            from factloom.knowledge.infer import prove

            if proof := prove(snapshot, rating.triple):
                yield score, Finding(tuple(dict.fromkeys(_quotes(proof))), (fact,))


def _quotes(proof: Proof) -> Iterator[Evidence]:
    yield from proof.evidence[:1]
    for premise in proof.premises:
        yield from _quotes(premise)
