"""Gather the sentences and facts around a question, and rank them.

Words find a sentence that spells the question's names. The graph finds the one that says "She was born in
Warsaw", and the one that states "place of birth" in other words.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct

from factloom.knowledge import passages
from factloom.knowledge.search import texts, wording
from factloom.knowledge.search.leads import Lead, leading_facts
from factloom.knowledge.search.question import FREQUENT, Question
from factloom.knowledge.search.texts import Passage, Sentence
from factloom.knowledge.search.wording import Word
from factloom.knowledge.snapshot import Snapshot
from factloom.records import Evidence, Fact, Proof

_PASSAGES, _WIDENED = 20, 2
_FACTS_OF_A_FINDING = 4

# A sentence with every word of the question scores 1.
_NEARBY = 0.6  # what a word counts for when it is in the passage, and not in the sentence
_OPENING = 0.1  # a source's first sentence says whom "he", "she" and "it" mean
_FITTING_MENTION, _ANSWERING_FACT = 0.2, 0.4
_LEAST_SCORE = 0.35
_LEANS_BACK = re.compile(r"(?:He|His|She|Her|It|Its|They|Their|The company)\b")


class Finding(Struct, frozen=True):
    """One piece of evidence: a sentence with the facts that were read from it.

    An inferred fact has the quotes that its proof ends in. So has a line of a community's `summary`.
    """

    quotes: tuple[Evidence, ...]
    facts: tuple[Fact, ...] = ()
    summary: str | None = None


class _Mention(NamedTuple):
    start: int
    entity: int
    type: str


def gather(snapshot: Snapshot, question: Question, limit: int) -> list[Finding]:
    """Return the findings that best match a question, best first."""
    if not question.weights:
        return []
    leads = leading_facts(snapshot, question)
    stated, matched = _by_passage(snapshot, leads), _passages(snapshot, question)
    scored: dict[Sentence, tuple[float, tuple[Fact, ...]]] = {}
    for passage in stated | matched:
        context = matched.get(passage, frozenset())
        for sentence, score, read in _scored(snapshot, question, passage, stated.get(passage, {}), context):
            if score > scored.get(sentence, (_LEAST_SCORE,))[0]:
                scored[sentence] = score, read
    best = sorted(scored, key=lambda sentence: (-scored[sentence][0], sentence))[:limit]
    ranked = [(scored[s][0], Finding((texts.cite(snapshot, s),), scored[s][1])) for s in best]
    ranked += _inferences(snapshot, question, leads)
    return [finding for _, finding in sorted(ranked, key=lambda pair: -pair[0])[:limit]]


def _by_passage(snapshot: Snapshot, leads: dict[Fact, Lead]) -> dict[Passage, dict[Fact, Lead]]:
    stated: defaultdict[Passage, dict[Fact, Lead]] = defaultdict(dict)
    for fact, lead in leads.items():
        for cited in fact.evidence:
            for passage in texts.around(snapshot, cited.source, cited.start, cited.end):
                stated[passage][fact] = lead
    return stated


def _passages(snapshot: Snapshot, question: Question) -> dict[Passage, frozenset[Word]]:
    """Return the passages with any rare word, or else with all words, and the neighbours of the best.

    A neighbour comes with the words of the passage that led to it, since it may go on about the same thing.
    """
    match = " OR ".join(word.phrase for word in question.rare) or " ".join(w.phrase for w in question.weights)
    best = texts.matching(snapshot, match, _PASSAGES, among=3 * FREQUENT)
    found = dict.fromkeys(best, frozenset[Word]())
    for passage in (passage for passage in best[:_WIDENED] if passage.kind == "prose"):
        end = passage.start + passage.length
        text = passages.quote(snapshot.db, passage.source, passage.start, end)
        words = wording.found_in(text, question.weights)
        found |= dict.fromkeys(texts.around(snapshot, passage.key, max(passage.start - 1, 0), end + 1), words)
    return found


def _scored(
    snapshot: Snapshot,
    question: Question,
    passage: Passage,
    leads: dict[Fact, Lead],
    context: frozenset[Word],
) -> Iterator[tuple[Sentence, float, tuple[Fact, ...]]]:
    """Yield each sentence of a passage with its score and its facts. Rows and statements stand alone."""
    is_prose, sentences = passage.kind == "prose", list(texts.sentences_in(snapshot, passage))
    mentions = _mentions(snapshot, passage) if is_prose else []
    seen = {s: [m for m in mentions if s.start <= m.start < s.end] for s in sentences}
    had = {s: _words_of(s, seen[s], question) for s in sentences}
    for before, sentence in pairwise(sentences if is_prose else ()):
        if _LEANS_BACK.match(sentence.text) and seen[before]:  # a pronoun mostly means the last subject
            had[sentence] |= question.entities.get(min(seen[before]).entity, frozenset())
    nearby = context.union(*had.values()) if is_prose else context
    for sentence in sentences:
        read = {fact: lead for fact, lead in leads.items() if _states(sentence, seen[sentence], fact, lead)}
        words = had[sentence].union(*(lead.words for lead in read.values()))
        score = (
            question.weight(words)
            + _NEARBY * question.weight(nearby - words)
            + _FITTING_MENTION * any(question.could_be_answered_by(m.entity, m.type) for m in seen[sentence])
            + _ANSWERING_FACT * max((lead.promise for lead in read.values()), default=0)
            + _OPENING * (is_prose and sentence.start == 0) * question.weight(nearby)
        )
        yield sentence, score, tuple(read)[:_FACTS_OF_A_FINDING]


def _words_of(sentence: Sentence, mentions: list[_Mention], question: Question) -> frozenset[Word]:
    """Return the question's words in a sentence. To mention an entity is to have all of its name."""
    named = (question.entities.get(mention.entity, ()) for mention in mentions)
    return wording.found_in(sentence.text, question.weights).union(*named)


def _states(sentence: Sentence, mentions: list[_Mention], fact: Fact, lead: Lead) -> bool:
    """Say whether a sentence holds a fact's quote or, of a quote of several, the part with the answer."""
    has_answer = any(mention.entity == lead.link.far for mention in mentions)
    return any(
        cited.start < sentence.end and sentence.start < cited.end
        if has_answer
        else sentence.start <= cited.start and cited.end <= sentence.end
        for cited in fact.evidence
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
    snapshot: Snapshot, question: Question, leads: dict[Fact, Lead]
) -> Iterator[tuple[float, Finding]]:
    """Yield the inferred facts that have more of the question than a name, each below a like stated one."""
    for fact, lead in leads.items():
        score = question.weight(lead.words) + _ANSWERING_FACT * lead.promise / 2
        if fact.inferred and lead.words not in question.entities.values() and score > _LEAST_SCORE:
            from factloom.knowledge.infer import prove

            if proof := prove(snapshot, lead.link.triple):
                yield score, Finding(tuple(dict.fromkeys(_quotes(proof))), (fact,))


def _quotes(proof: Proof) -> Iterator[Evidence]:
    yield from proof.evidence[:1]
    for premise in proof.premises:
        yield from _quotes(premise)
