"""Score a graph against a gold file: the facts and entities that a person found in some of its sources."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from factloom.build.gold import Gold, names_of, predicate_spellings, read_gold, spellings
from factloom.knowledge import KnowledgeBase
from factloom.records import Entity, Fact, Node

_THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


class Score(Struct, frozen=True):
    """`found` of the `gold` rows are in the graph, and `correct` of its `judged` answers are in the file."""

    gold: int
    found: int
    judged: int
    correct: int
    precision: float | None
    recall: float | None
    f1: float | None

    @classmethod
    def of(cls, gold: int, found: int, judged: int, correct: int) -> Score:
        """Work out the shares. One of nothing is None."""
        precision, recall = correct / judged if judged else None, found / gold if gold else None
        f1 = 2 * precision * recall / (precision + recall) if precision and recall else 0.0 if gold else None
        return cls(gold, found, judged, correct, precision, recall, f1)


class Miss(Struct, frozen=True):
    """A row that the graph lacks, and the facts that link the same two ends in another way."""

    gold: Gold
    instead: tuple[Fact, ...] = ()


class Evaluation(Struct, frozen=True):
    """How a version compares with a gold file. docs/evaluate.md says what is judged."""

    version: int
    facts: Score
    entities: Score
    by_predicate: dict[str, Score]
    by_confidence: dict[str, Score]
    missed: tuple[Miss, ...]
    unexpected: tuple[Fact, ...]
    unexpected_entities: tuple[Node, ...]
    not_judged: int


class _Judged(NamedTuple):
    fact: Fact
    rows: set[Gold]
    """The rows that it answers. With none, it is unexpected."""


def evaluate(gold: str | os.PathLike[str], workspace: str | os.PathLike[str] = ".factloom") -> Evaluation:
    """Score the stated facts and the entities of a workspace's graph against a gold file."""
    with KnowledgeBase(workspace) as latest, KnowledgeBase(workspace, latest.version.id) as kb:
        rows = read_gold(Path(gold), kb)
        fact_rows, entity_rows = (
            _Rows(r for r in rows if r.predicate),
            _Rows(r for r in rows if not r.predicate),
        )
        covered = _Rows(rows).cover
        entities = [
            one for one in kb.iter_entities() if one.iri and covered({m.source for m in one.mentions})
        ]
        names = {entity.iri: _names(entity) for entity in entities}
        stated = [fact for fact in kb.iter_facts(inferred=False) if fact_rows.cover(_sources(fact))]
        version = kb.version.id

    def ends(fact: Fact) -> tuple[frozenset[str], frozenset[str]]:
        subject, object_ = (names.get(node.iri) or _names(node) for node in (fact.subject, fact.object))
        return subject, object_

    judged = [
        _Judged(fact, {row for row in fact_rows.linking(*ends(fact), _sources(fact)) if _says(fact, row)})
        for fact in stated
        if fact_rows.predicates & names_of(fact.predicate)
    ]
    answered = {row for one in judged for row in one.rows}
    instead: dict[Gold, list[Fact]] = defaultdict(list)
    for fact in stated:
        for pair in (ends(fact), ends(fact)[::-1]):
            for row in fact_rows.linking(*pair, _sources(fact)):
                instead[row].append(fact)
    entity_score, found, extra = _score_entities(entity_rows, entities)
    return Evaluation(
        version,
        facts=_score(fact_rows.all, judged),
        entities=entity_score,
        by_predicate=dict(_by_predicate(fact_rows.all, judged)),
        by_confidence=dict(_by_confidence(fact_rows.all, judged)),
        missed=tuple(
            Miss(row, tuple(instead[row])) for row in rows if row not in answered and row not in found
        ),
        unexpected=tuple(one.fact for one in judged if not one.rows),
        unexpected_entities=extra,
        not_judged=len(stated) - len(judged),
    )


class _Rows:
    """Gold rows, by the spellings of their subjects."""

    def __init__(self, rows: Iterable[Gold]) -> None:
        self.all = list(rows)
        self.predicates = {name for row in self.all for name in predicate_spellings(row.predicate or "")}
        self._sources = {row.source for row in self.all}
        self._by_subject: dict[str, list[Gold]] = defaultdict(list)
        for row in self.all:
            for spelling in spellings(row.subject):
                self._by_subject[spelling].append(row)

    def cover(self, sources: set[str]) -> bool:
        """Say whether the rows speak for one of these sources. One that names no source speaks for all."""
        return None in self._sources or not self._sources.isdisjoint(sources)

    def about(self, subject: frozenset[str], sources: set[str]) -> set[Gold]:
        rows = (row for spelling in subject for row in self._by_subject.get(spelling, ()))
        return {row for row in rows if row.source is None or row.source in sources}

    def linking(self, subject: frozenset[str], object_: frozenset[str], sources: set[str]) -> set[Gold]:
        return {row for row in self.about(subject, sources) if spellings(row.object or "") & object_}


def _names(thing: Entity | Node) -> frozenset[str]:
    """Return the spellings of an entity's every name and mention, or of a literal."""
    names = {thing.label, thing.iri or ""}
    if isinstance(thing, Entity):
        names |= {alias.label for alias in thing.names} | {mention.text for mention in thing.mentions}
    return spellings("|".join(names))


def _sources(fact: Fact) -> set[str]:
    return {evidence.source for evidence in fact.evidence}


def _says(fact: Fact, row: Gold) -> bool:
    return bool(predicate_spellings(row.predicate or "") & names_of(fact.predicate))


def _score(rows: Sequence[Gold], judged: Sequence[_Judged]) -> Score:
    found = {row for one in judged for row in one.rows}.intersection(rows)
    return Score.of(len(rows), len(found), len(judged), sum(bool(one.rows) for one in judged))


def _by_predicate(rows: Sequence[Gold], judged: Sequence[_Judged]) -> Iterator[tuple[str, Score]]:
    groups: dict[frozenset[str], list[Gold]] = defaultdict(list)
    for row in rows:
        groups[predicate_spellings(row.predicate or "")].append(row)
    for group in sorted(groups.values(), key=len, reverse=True):
        yield group[0].predicate or "", _score(group, [one for one in judged if _says(one.fact, group[0])])


def _by_confidence(rows: Sequence[Gold], judged: Sequence[_Judged]) -> Iterator[tuple[str, Score]]:
    """Yield what each higher `min_confidence` would score, where it would change anything."""
    left = len(judged)
    for threshold in _THRESHOLDS:
        sure = [one for one in judged if one.fact.confidence >= threshold]
        if 0 < len(sure) < left:
            left = len(sure)
            yield str(threshold), _score(rows, sure)


def _score_entities(rows: _Rows, entities: Iterable[Entity]) -> tuple[Score, set[Gold], tuple[Node, ...]]:
    """Return the score, the rows that were found, and the entities that no row expects."""
    found: set[Gold] = set()
    judged, unexpected = 0, []
    for entity in entities:
        sources = {mention.source for mention in entity.mentions}
        if rows.cover(sources):
            kind = (entity.type or "").casefold()
            fitting = {
                row for row in rows.about(_names(entity), sources) if (row.type or kind).casefold() == kind
            }
            found |= fitting
            judged += 1
            unexpected += [] if fitting else [Node(entity.iri, entity.label, entity.type)]
    return Score.of(len(rows.all), len(found), judged, judged - len(unexpected)), found, tuple(unexpected)
