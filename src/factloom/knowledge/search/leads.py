"""The facts about a question's entities that may answer it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from factloom.knowledge import facts
from factloom.knowledge.search import neighbours, wording
from factloom.knowledge.search.matches import QUOTES_OF_A_FACT
from factloom.knowledge.search.neighbours import Link
from factloom.knowledge.search.question import Question
from factloom.knowledge.search.wording import Word
from factloom.knowledge.snapshot import Snapshot
from factloom.knowledge.terms import Triple
from factloom.records import Fact

_FACTS, _LINKS = 20, 2_000
_INWARD = 0.7  # a question is more often about a fact's subject than its object


class Lead(NamedTuple):
    """A link, the words of the question that it has, and the `promise` of its far end as the answer."""

    link: Link
    words: frozenset[Word]
    promise: float


def leading_facts(snapshot: Snapshot, question: Question) -> dict[Fact, Lead]:
    """Return the facts that have the most of a question, best first."""

    def order(lead: Lead) -> tuple[float, str, str]:
        return -lead.promise - question.weight(lead.words), lead.link.relation, lead.link.node.label

    best: dict[Triple, Lead] = {}
    for lead in sorted(_leads(snapshot, question), key=order)[:_FACTS]:
        best.setdefault(lead.link.triple, lead)
    return dict(zip(facts.load(snapshot, best, QUOTES_OF_A_FACT), best.values(), strict=True))


def _leads(snapshot: Snapshot, question: Question) -> Iterator[Lead]:
    in_relation = cache(lambda relation: wording.found_in(relation, question.weights))
    for entity, own in question.entities.items():
        for link in neighbours.links(snapshot, entity, _LINKS):
            of_relation = in_relation(link.relation) - own
            far = question.entities.get(link.far) or wording.found_in(link.node.label, question.weights)
            aptness = bool(of_relation) + 0.5 * question.could_be_answered_by(link.far, link.node.type) + 0.1
            promise = link.confidence * question.weight(own) * aptness * (_INWARD if link.inward else 1)
            yield Lead(link, own | of_relation | far, promise)
