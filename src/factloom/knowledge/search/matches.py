"""Search as one types. Each step reads a bounded number of rows, however large the graph is."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from factloom.knowledge import facts
from factloom.knowledge.search import names, neighbours, texts, wording
from factloom.knowledge.search.neighbours import Link
from factloom.knowledge.search.wording import Word
from factloom.knowledge.snapshot import Snapshot
from factloom.knowledge.terms import Triple
from factloom.records import Evidence, Fact, Node

QUOTES_OF_A_FACT = 3

_FOCUS = 3
_LINKS_PER_RESULT = 10
_PASSAGES_PER_RESULT = 30
_TOO_COMMON = 5_000
_SHORTEST_PREFIX = 3


class Matches(Struct, frozen=True):
    """What a search found, each kind best first. A passage is one sentence, row or statement."""

    entities: tuple[Node, ...] = ()
    facts: tuple[Fact, ...] = ()
    passages: tuple[Evidence, ...] = ()


def search(snapshot: Snapshot, typed: str, limit: int = 10) -> Matches:
    """Return up to `limit` entities, facts and passages. The last word may be unfinished."""
    words = wording.words(typed, unfinished=True, loosely=True)
    if not words or limit < 1:
        return Matches()
    found, others = names.completing(snapshot, typed, limit), []
    if not found:  # then the words may be a name and something about it
        named = names.named_in(snapshot, typed)
        found = list(dict.fromkeys(entity for name in named for entity in name.entities))[:limit]
        others = [word for word in words if not (named and wording.found_in(named[0].text, [word]))]
    seen = islice(_triples(snapshot, found[:_FOCUS], others, limit), 2 * limit)  # each, from both its ends
    triples = list(dict.fromkeys(seen))[:limit]
    return Matches(
        tuple(facts.node(snapshot, entity) for entity in found),
        tuple(facts.load(snapshot, triples, QUOTES_OF_A_FACT)),
        tuple(_passages(snapshot, words, others, limit)),
    )


def entities(snapshot: Snapshot, typed: str, limit: int = 10) -> list[Node]:
    """Return the entities with a name that has all the words. The last may be unfinished."""
    return [facts.node(snapshot, entity) for entity in names.completing(snapshot, typed, limit)]


def _triples(snapshot: Snapshot, focus: list[int], words: list[Word], limit: int) -> Iterator[Triple]:
    """Yield the facts of some entities in turn or, given words, the facts with the most of them."""
    if not words:
        for entity in focus:
            yield from (link.triple for link in sorted(neighbours.links(snapshot, entity, limit), key=_order))
        return
    links = (
        link for entity in focus for link in neighbours.links(snapshot, entity, limit * _LINKS_PER_RESULT)
    )
    had = {link: len(wording.found_in(f"{link.relation} {link.node.label}", words)) for link in links}
    yield from (link.triple for link in sorted(had, key=lambda link: (-had[link], _order(link))) if had[link])


def _order(link: Link) -> tuple[bool, bool, float, str, str]:
    return link.inferred, link.inward, -link.confidence, link.relation, link.node.label


def _passages(snapshot: Snapshot, words: list[Word], others: list[Word], limit: int) -> Iterator[Evidence]:
    """Yield the best sentence of each passage that has all the words. The fullest come first.

    A name may be left to a pronoun, so the `others` of the words count for a little more.
    """
    match = " ".join(word.phrase for word in words)
    too_common = any(texts.frequency(snapshot, word, _TOO_COMMON) == _TOO_COMMON for word in words)
    among = limit if too_common else limit * _PASSAGES_PER_RESULT
    found = texts.matching(snapshot, match, limit, among=among)
    finished = len(found) == limit or (found and len(words) > 1)
    if not finished and len(words[-1].text) >= _SHORTEST_PREFIX:
        found = list(dict.fromkeys(found + texts.matching(snapshot, match + "*", limit, among=among)))[:limit]

    def fullness(sentence: texts.Sentence) -> tuple[int, int]:
        had = wording.found_in(sentence.text, words)
        return len(had), len(had.intersection(others))

    best = (max(texts.sentences_in(snapshot, passage), key=fullness, default=None) for passage in found)
    ranked = sorted(dict.fromkeys(filter(None, best)), key=fullness, reverse=True)
    return (texts.cite(snapshot, sentence) for sentence in ranked)
