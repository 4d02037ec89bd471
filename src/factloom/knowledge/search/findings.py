"""Gather the sentences and facts around a question, and rank them.

Words find a sentence that spells the question's names. The graph finds the one that says "She was born in
Warsaw", and the one that states "place of birth" in other words.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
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
_FACTS_OF_A_FINDING, _QUOTES_OF_A_PROOF = 4, 10

# A sentence with every word of the question scores 1.
_NEARBY = 0.6  # what a word counts for when it is in the passage, and not in the sentence
_OPENING = 0.1  # a source's first sentence says whom "he", "she" and "it" mean
_FITTING_MENTION, _ANSWERING_FACT = 0.2, 0.4
_LEAST_SCORE = 0.35
_LEANS_BACK = re.compile(r"(?:He|His|She|Her|It|Its|They|Their|The company)\b")


class Finding(Struct, frozen=True):
    """One piece of evidence: a sentence with the facts that were read from it.

    An inferred fact has the first quotes that its proof ends in. So has a line of a community's `summary`.
    """

    quotes: tuple[Evidence, ...]
    facts: tuple[Fact, ...] = ()
    summary: str | None = None


class _Mention(NamedTuple):
    start: int
    entity: int
    type: str


class _Reading(NamedTuple):
    """A passage, the mentions in its source, the facts that it states, and the words that led to it."""

    passage: Passage
    mentions: list[_Mention]
    leads: dict[Fact, Lead]
    context: frozenset[Word]


def gather(snapshot: Snapshot, question: Question, limit: int) -> list[Finding]:
    """Return the findings that best match a question, best first."""
    if not question.weights:
        return []
    leads = leading_facts(snapshot, question)
    stated, matched = _by_passage(snapshot, leads), _passages(snapshot, question)
    scored: dict[Sentence, tuple[float, tuple[Fact, ...]]] = {}
    mentions = _mentions(snapshot, stated | matched)
    for passage in stated | matched:
        reading = _Reading(
            passage, mentions[passage.source], stated.get(passage, {}), matched.get(passage, frozenset())
        )
        for sentence, score, read in _scored(snapshot, question, reading):
            if score > scored.get(sentence, (_LEAST_SCORE,))[0]:
                scored[sentence] = score, read
    best = sorted(scored, key=lambda sentence: (-scored[sentence][0], sentence))[:limit]
    ranked = [(scored[s][0], Finding((texts.cite(snapshot, s),), scored[s][1])) for s in best]
    ranked += _inferences(question, leads)
    chosen = (finding for _, finding in sorted(ranked, key=lambda pair: -pair[0])[:limit])
    return [found if found.quotes else _proved(snapshot, found.facts[0], leads) for found in chosen]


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
    snapshot: Snapshot, question: Question, reading: _Reading
) -> Iterator[tuple[Sentence, float, tuple[Fact, ...]]]:
    """Yield each sentence of a passage with its score and its facts. Rows and statements stand alone."""
    passage, mentions, leads, context = reading
    is_prose, sentences = passage.kind == "prose", list(texts.sentences_in(snapshot, passage))
    seen = {
        s: mentions[bisect_left(mentions, (s.start,)) : bisect_left(mentions, (s.end,))] for s in sentences
    }
    had = {s: _words_of(s, seen[s], question) for s in sentences}
    for before, sentence in pairwise(sentences if is_prose else ()):
        if _LEANS_BACK.match(sentence.text) and seen[before]:  # a pronoun mostly means the last subject
            had[sentence] |= question.entities.get(seen[before][0].entity, frozenset())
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


def _mentions(snapshot: Snapshot, found: Iterable[Passage]) -> defaultdict[int, list[_Mention]]:
    """Return the mentions in and near passages of prose, by source and in order. Each source is read once."""
    ranges: defaultdict[int, list[str]] = defaultdict(list)
    for passage in (passage for passage in found if passage.kind == "prose"):
        end = passage.start + passage.length
        ranges[passage.source].append(
            f"+start BETWEEN {passage.start - texts.MARGIN} AND {end + texts.MARGIN}"
        )
    mentions: defaultdict[int, list[_Mention]] = defaultdict(list)
    for source, within in ranges.items():
        rows = snapshot.db.execute(
            f"""SELECT start, entity, type FROM occurrence CROSS JOIN mention USING (name, source)
                CROSS JOIN name ON name.id = occurrence.name CROSS JOIN link ON link.name = name.id
                WHERE occurrence.source = ? AND ({" OR ".join(within)})""",
            (source,),
        )
        mentions[source] = sorted(map(_Mention._make, rows))
    return mentions


def _inferences(question: Question, leads: dict[Fact, Lead]) -> Iterator[tuple[float, Finding]]:
    """Yield the inferred facts that have more of the question than a name, each below a like stated one.

    They have no quotes yet: a proof is costly, and most are not chosen.
    """
    for fact, lead in leads.items():
        score = question.weight(lead.words) + _ANSWERING_FACT * lead.promise / 2
        if fact.inferred and lead.words not in question.entities.values() and score > _LEAST_SCORE:
            yield score, Finding((), (fact,))


def _proved(snapshot: Snapshot, fact: Fact, leads: dict[Fact, Lead]) -> Finding:
    from factloom.knowledge.infer import prove

    proof = prove(snapshot, leads[fact].link.triple, max_evidence=1)
    return Finding(tuple(dict.fromkeys(_quotes(proof) if proof else ()))[:_QUOTES_OF_A_PROOF], (fact,))


def _quotes(proof: Proof) -> Iterator[Evidence]:
    yield from proof.evidence[:1]
    for premise in proof.premises:
        yield from _quotes(premise)
