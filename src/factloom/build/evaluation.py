"""Score a graph against a gold file: the facts and entities that a person found in some of its sources."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from factloom.build.gold import Gold, names_of, predicate_spellings, read_gold, spellings
from factloom.knowledge import KnowledgeBase
from factloom.records import Entity, Evidence, Fact, Node, Predicate, Sighting

_THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_NO_OBJECT = frozenset({""})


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
        f1 = 2 * precision * recall / (precision + recall) if precision and recall else 0.0
        return cls(gold, found, judged, correct, precision, recall, f1 if gold else None)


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


def evaluate(
    gold: str | os.PathLike[str], workspace: str | os.PathLike[str] = ".factloom", at: int | None = None
) -> Evaluation:
    """Score the stated facts and the entities of a version, by default the latest, against a gold file."""
    with KnowledgeBase(workspace, at) as asked, KnowledgeBase(workspace, asked.version.id) as kb:
        rows = read_gold(Path(gold), kb)
        fact_rows = _Rows(row for row in rows if row.predicate)
        entity_rows = _Rows(row for row in rows if not row.predicate)
        covered = _Rows(rows).cover
        entities = [one for one in kb.iter_entities() if one.iri and covered(_sources(one.mentions))]
        stated = [fact for fact in kb.iter_facts(inferred=False) if fact_rows.cover(_sources(fact.evidence))]
        version = kb.version.id
    judged, instead = _judge(stated, fact_rows, {entity.iri: entity for entity in entities})
    entity_score, found, unexpected_entities = _score_entities(entity_rows, entities)
    found |= {row for one in judged for row in one.rows}
    return Evaluation(
        version,
        facts=_score(fact_rows.all, judged),
        entities=entity_score,
        by_predicate=dict(_by_predicate(fact_rows.all, judged)),
        by_confidence=dict(_by_confidence(fact_rows.all, judged)),
        missed=tuple(Miss(row, tuple(instead.get(row, ()))) for row in rows if row not in found),
        unexpected=tuple(one.fact for one in judged if not one.rows),
        unexpected_entities=unexpected_entities,
        not_judged=len(stated) - len(judged),
    )


class _Rows:
    """Gold rows, by the spellings of their two ends."""

    def __init__(self, rows: Iterable[Gold]) -> None:
        self.all = list(rows)
        self.predicates = {name for row in self.all for name in predicate_spellings(row.predicate or "")}
        self._sources = {row.source for row in self.all}
        self._by_ends: dict[str, dict[str, list[Gold]]] = {}
        for row in self.all:
            for subject, object_ in product(
                spellings(row.subject), spellings(row.object or "") or _NO_OBJECT
            ):
                self._by_ends.setdefault(subject, {}).setdefault(object_, []).append(row)

    def cover(self, sources: set[str]) -> bool:
        """Say whether the rows speak for one of these sources. One that names no source speaks for all."""
        return None in self._sources or not self._sources.isdisjoint(sources)

    def linking(self, subject: frozenset[str], object_: frozenset[str], sources: set[str]) -> set[Gold]:
        """Return the rows of these sources that have these two ends."""
        by_object = (self._by_ends[spelling] for spelling in subject if spelling in self._by_ends)
        rows = (row for rows in by_object for spelling in object_ for row in rows.get(spelling, ()))
        return {row for row in rows if row.source is None or row.source in sources}


def _judge(
    stated: Iterable[Fact], rows: _Rows, entities: Mapping[str | None, Entity]
) -> tuple[list[_Judged], dict[Gold, list[Fact]]]:
    """Return the facts that the rows' predicates have, and for each row the facts between its two ends."""

    @cache
    def names(node: Node) -> frozenset[str]:
        return _names(entities.get(node.iri, node))

    judged, between = [], defaultdict(list)
    for fact in stated:
        subject, object_, sources = names(fact.subject), names(fact.object), _sources(fact.evidence)
        linking = rows.linking(subject, object_, sources)
        if rows.predicates & names_of(fact.predicate):
            judged.append(_Judged(fact, {row for row in linking if _says(fact, row)}))
        for row in linking | rows.linking(object_, subject, sources):
            between[row].append(fact)
    return judged, between


def _names(thing: Entity | Node) -> frozenset[str]:
    """Return the spellings of an entity's every name and mention, or of a literal."""
    names = {thing.label, thing.iri or ""}
    if isinstance(thing, Entity):
        names |= {alias.label for alias in thing.names} | {mention.text for mention in thing.mentions}
    return spellings("|".join(names))


def _sources(places: Iterable[Evidence | Sighting]) -> set[str]:
    return {place.source for place in places}


def _says(fact: Fact, row: Gold) -> bool:
    return bool(predicate_spellings(row.predicate or "") & names_of(fact.predicate))


def _score(rows: Sequence[Gold], judged: Sequence[_Judged]) -> Score:
    found = {row for one in judged for row in one.rows}.intersection(rows)
    return Score.of(len(rows), len(found), len(judged), sum(bool(one.rows) for one in judged))


def _by_predicate(rows: Sequence[Gold], judged: Sequence[_Judged]) -> Iterator[tuple[str, Score]]:
    groups: dict[frozenset[str], list[Gold]] = defaultdict(list)
    for row in rows:
        groups[predicate_spellings(row.predicate or "")].append(row)
    by_predicate: dict[Predicate, list[_Judged]] = defaultdict(list)
    for one in judged:
        by_predicate[one.fact.predicate].append(one)
    for written, group in sorted(groups.items(), key=lambda item: -len(item[1])):
        meant = (ones for predicate, ones in by_predicate.items() if written & names_of(predicate))
        yield group[0].predicate or "", _score(group, [one for ones in meant for one in ones])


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
        sources = _sources(entity.mentions)
        if rows.cover(sources):
            kind = (entity.type or "").casefold()
            named = rows.linking(_names(entity), _NO_OBJECT, sources)
            fitting = {row for row in named if (row.type or kind).casefold() == kind}
            found |= fitting
            judged += 1
            if not fitting:
                unexpected.append(Node(entity.iri, entity.label, entity.type))
    return Score.of(len(rows.all), len(found), judged, judged - len(unexpected)), found, tuple(unexpected)
