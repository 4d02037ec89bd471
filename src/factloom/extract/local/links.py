"""Relate the entities of one window."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import exp, log
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from factloom.extract.labels import LABELS, PHRASE, RELATIONS, SAME, UNSTATED
from factloom.extract.local import support
from factloom.extract.local.graphs import Floats, Graph
from factloom.extract.local.pairs import Tagged, lay_out
from factloom.extract.local.phrases import best_phrase
from factloom.extract.local.quotes import quote
from factloom.extract.local.windows import Window
from factloom.extract.names import Names
from factloom.extract.names.spellings import Key
from factloom.records import NUMBER, VALUE_TYPES, Predicate
from factloom.sentences import Span

FLOOR = 0.25
"""Claims with less confidence than this are not worth keeping."""

_MAX_MENTIONS = 72  # the relater's work grows with the cube of the entities, so a list of names goes in parts
_PHRASE, _SAME, _UNSTATED = map(LABELS.index, [PHRASE, SAME, UNSTATED])
_WITHIN, _COUNTRY = "P131", "P17"

_Chances = dict[tuple[int, int], dict[str, float]]
"""For two entities, by their numbers, the chance of each label that is worth keeping."""


class Reading(NamedTuple):
    """What the encoder made of a window."""

    window: Window
    states: Floats
    attention: Floats
    certainty: dict[Tagged, float]
    entry: bool
    """Whether this is a short encyclopaedia entry, where what is implied counts as said."""


class Link(NamedTuple):
    """A claim whose entities have no settled names yet."""

    subject: Key
    predicate: Predicate
    object: Key
    span: Span
    confidence: float


class _Line(msgspec.Struct):
    scale: float
    shift: float


class _Calibration(msgspec.Struct):
    """Turns the relater's scores into log odds, for short encyclopaedia entries and for other text."""

    entry: _Line
    other: _Line


class _Entities:
    """Some entities of a window, numbered as in the relater's scores."""

    def __init__(self, window: Window, found: Sequence[tuple[Key, Tagged]]) -> None:
        groups: dict[Key, list[Tagged]] = defaultdict(list)
        for key, mention in found:
            groups[key].append(mention)
        self.keys, self.groups = list(groups), list(groups.values())
        self.mentions = [mention for group in self.groups for mention in group]
        self.layout = lay_out(window, self.groups)

    def nearest(self, a: int, b: int) -> tuple[Tagged, Tagged]:
        """Return the mentions of two entities that stand nearest to each other."""
        return self.mentions[self.layout.nearest[a, b]], self.mentions[self.layout.nearest[b, a]]


class Linker:
    """The relater and the phraser of a model folder."""

    def __init__(self, folder: Path) -> None:
        self._calibration = msgspec.json.decode((folder / "calibration.json").read_bytes(), type=_Calibration)
        self._relater, self._phraser = Graph(folder / "relater.onnx"), Graph(folder / "phraser.onnx")

    def links(self, reading: Reading, found: Sequence[tuple[Key, Tagged]], names: Names) -> Iterator[Link]:
        """Yield the links between a window's mentions, and tell `names` of those that seem to be one."""
        relatable = [(key, one) for key, one in found if reading.entry or one.type != NUMBER]
        for start in range(0, len(relatable), _MAX_MENTIONS):
            part = relatable[start : start + _MAX_MENTIONS]
            if len(dict(part)) > 1 and any(one.type not in VALUE_TYPES for _, one in part):
                yield from self._relate(reading, _Entities(reading.window, part), names)

    def _relate(self, reading: Reading, entities: _Entities, names: Names) -> Iterator[Link]:
        inputs = entities.layout._asdict()
        [scores] = self._relater(states=reading.states, attention=reading.attention, **inputs)
        _suggest_same(scores[..., _SAME], reading.window, entities, names)
        chances = self._chances(scores, reading, entities)
        for (a, b), labels in chances.items():
            ends = entities.nearest(a, b)
            for label in _distinct(labels, chances.get((b, a), {}), reading.entry):
                if predicate := RELATIONS.get(label) or self._phrase(reading, entities.mentions, *ends):
                    span, confidence = quote(reading.window, *ends), round(labels[label], 3)
                    yield Link(entities.keys[a], predicate, entities.keys[b], span, confidence)

    def _chances(self, scores: Floats, reading: Reading, entities: _Entities) -> _Chances:
        line = self._calibration.entry if reading.entry else self._calibration.other
        sure = [max(0, *(reading.certainty.get(one, 1) for one in group)) for group in entities.groups]
        least = (log(FLOOR / (1 - FLOOR)) - line.shift) / line.scale
        chances: _Chances = defaultdict(dict)
        for a, b, label in _where(scores >= least):
            if a == b or label > _PHRASE:
                continue
            stated = _sigmoid(-(scores.item(a, b, _UNSTATED) + scores.item(b, a, _UNSTATED)) / 2)
            chance = _sigmoid(scores.item(a, b, label) * line.scale + line.shift)
            chance *= stated * (sure[a] * sure[b]) ** 0.5
            if chance >= FLOOR and (chance := _borne_out(chance, reading, entities, a, label, b)) >= FLOOR:
                chances[a, b][LABELS[label]] = chance
        return chances

    def _phrase(
        self, reading: Reading, mentions: list[Tagged], subject: Tagged, object_: Tagged
    ) -> Predicate | None:
        firsts, lasts = np.array([subject[:2], object_[:2]], np.int64).T.copy()
        [scores] = self._phraser(states=reading.states, firsts=firsts, lasts=lasts)
        return best_phrase(reading.window, mentions, subject, object_, scores)


def _where(holds: NDArray[np.bool_]) -> Iterator[tuple[int, ...]]:
    """Yield what `np.argwhere` returns, which is slow to search more than one axis."""
    return zip(*(axis.tolist() for axis in np.unravel_index(np.flatnonzero(holds), holds.shape)), strict=True)


def _sigmoid(score: float) -> float:
    return 1 / (1 + exp(min(-score, 700)))


def _suggest_same(scores: Floats, window: Window, entities: _Entities, names: Names) -> None:
    for a, b in _where(scores + scores.T > 1):
        if a < b:
            earlier, later = sorted(entities.nearest(a, b))
            between = window.wording(earlier.last + 1, later.first - 1)
            names.suggest(entities.keys[a], entities.keys[b], between)


def _borne_out(chance: float, reading: Reading, entities: _Entities, a: int, label: int, b: int) -> float:
    """Return a claim's chance once its words have been weighed."""
    subject, object_ = entities.nearest(a, b)
    if subject.type in VALUE_TYPES or support.is_misread(reading.window, LABELS[label], object_):
        return 0
    if reading.entry and label != _PHRASE:
        return chance
    odds = chance * exp(-support.doubt(reading.window, entities.mentions, subject, LABELS[label], object_))
    return odds and odds / (odds + 1 - chance)


def _distinct(labels: dict[str, float], reverse: dict[str, float], entry: bool) -> Iterator[str]:
    """Yield the labels of a pair that say something which a likely one does not say better."""
    likely = {label for label, chance in labels.items() if chance >= 0.5}
    known = likely.union(label for label, chance in reverse.items() if chance >= 0.5) - {PHRASE}
    redundant = {PHRASE: bool(known), _WITHIN: _COUNTRY in likely and not entry}
    return (label for label in labels if not redundant.get(label))
