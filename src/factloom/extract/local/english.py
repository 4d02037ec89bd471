"""Find the mentions and claims of English prose."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from factloom.extract.local import genres, support
from factloom.extract.local.graphs import Floats, Graph
from factloom.extract.local.known import with_known
from factloom.extract.local.labels import LABELS, PHRASE, RELATIONS, SAME, TERM, UNSTATED
from factloom.extract.local.names import Key, Names
from factloom.extract.local.pairs import Tagged, lay_out
from factloom.extract.local.phrases import best_phrase
from factloom.extract.local.quotes import quote
from factloom.extract.local.tags import decode
from factloom.extract.local.windows import Ints, Vocabulary, Window
from factloom.records import VALUE_TYPES, Claim, Mention, Predicate
from factloom.sentences import Span

FLOOR = 0.25
"""Claims with less confidence than this are not worth keeping."""

_MAX_MENTIONS = 72
_PHRASE, _SAME, _UNSTATED, _COUNTRY, _WITHIN = map(LABELS.index, [PHRASE, SAME, UNSTATED, "P17", "P131"])


class _Line(msgspec.Struct):
    scale: float
    shift: float


class Calibration(msgspec.Struct):
    """Turns the relater's scores into log odds, for short encyclopaedia entries and for other text."""

    entry: _Line
    other: _Line


class _Link(NamedTuple):
    subject: Key
    predicate: Predicate
    object: Key
    span: Span
    confidence: float


class _Reading(NamedTuple):
    window: Window
    states: Floats
    attention: Floats
    certainty: dict[Tagged, float]
    entry: bool
    """Whether this is a short encyclopaedia entry, where what is implied counts as said."""


class English:
    """The English model of a model folder."""

    def __init__(self, folder: Path) -> None:
        self.vocabulary = Vocabulary(folder / "vocab.txt")
        self.calibration = msgspec.json.decode((folder / "calibration.json").read_bytes(), type=Calibration)
        self._encoder, self._relater, self._phraser = (
            Graph(folder / f"{name}.onnx") for name in ("encoder", "relater", "phraser")
        )

    def extract(
        self, text: str, blocks: Iterable[Span], known: Sequence[Mention] = ()
    ) -> Iterator[Mention | Claim]:
        """Yield the mentions of some blocks of a text, and then their claims."""
        names = Names()
        mentions: list[tuple[Key, Span]] = []
        links: list[_Link] = []
        for reading in self._read(self.vocabulary.windows(text, blocks)):
            window, tagged = reading.window, list(reading.certainty)
            tagged = with_known(window, tagged if reading.entry else genres.uncited(window, tagged), known)
            keys = names.add([(window.wording(one.first, one.last), one.type) for one in tagged])
            found = list(zip(keys, tagged, strict=True))
            mentions += [(key, window.span(one.first, one.last)) for key, one in found]
            # The relater's work grows with the cube of the entities, so a list of names goes in parts.
            for start in range(0, len(found), _MAX_MENTIONS):
                links += self._relate(reading, found[start : start + _MAX_MENTIONS], names)
        return _findings(mentions, links, names)

    def _read(self, windows: Iterable[Window]) -> Iterator[_Reading]:
        entry = False
        for number, window in enumerate(windows):
            entry = entry if number else genres.is_entry(window)
            tags, states, attention = self._encoder(
                ids=window.ids, shapes=window.shapes, firsts=window.firsts
            )
            yield _Reading(window, states, attention, decode(tags, window), entry)

    def _relate(self, reading: _Reading, found: list[tuple[Key, Tagged]], names: Names) -> Iterator[_Link]:
        groups: dict[Key, list[Tagged]] = defaultdict(list)
        for key, mention in found:
            groups[key].append(mention)
        if len(groups) < 2:
            return
        keys, mentions = list(groups), [mention for group in groups.values() for mention in group]
        layout = lay_out(reading.window, list(groups.values()))
        [scores] = self._relater(states=reading.states, attention=reading.attention, **layout.inputs())
        for a, b in np.argwhere(np.triu(scores[..., _SAME] + scores[..., _SAME].T > 1, 1)):
            earlier, later = sorted([mentions[layout.nearest[a, b]], mentions[layout.nearest[b, a]]])
            apart = earlier.last + 1 < later.first
            between = reading.window.wording(earlier.last + 1, later.first - 1) if apart else ""
            names.suggest(keys[a], keys[b], between)
        sure = np.array([max(reading.certainty.get(one, 1.0) for one in group) for group in groups.values()])
        chances = self._chances(scores, reading.entry) * np.sqrt(np.outer(sure, sure).clip(0))[..., None]
        _hold_to_quotes(chances, reading, mentions, layout.nearest)
        for a, b, label in np.argwhere(chances >= FLOOR):
            ends = mentions[layout.nearest[a, b]], mentions[layout.nearest[b, a]]
            if predicate := RELATIONS.get(LABELS[label]) or self._phrase(reading, mentions, *ends):
                confidence = round(float(chances[a, b, label]), 3)
                yield _Link(keys[a], predicate, keys[b], quote(reading.window, *ends), confidence)

    def _chances(self, scores: Floats, entry: bool) -> Floats:
        """Return the chance of each relation, and last of a phrase, being stated for each pair."""
        line = self.calibration.entry if entry else self.calibration.other
        chances = _sigmoid(scores[..., : _PHRASE + 1] * line.scale + line.shift)
        unstated = scores[..., _UNSTATED]
        return chances * _sigmoid(-(unstated + unstated.T) / 2)[..., None]

    def _phrase(
        self, reading: _Reading, mentions: list[Tagged], subject: Tagged, object_: Tagged
    ) -> Predicate | None:
        firsts, lasts = np.array([subject[:2], object_[:2]], np.int64).T.copy()
        [scores] = self._phraser(states=reading.states, firsts=firsts, lasts=lasts)
        return best_phrase(reading.window, mentions, subject, object_, scores)


def _sigmoid(scores: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(scores / 2), np.float32)


def _hold_to_quotes(chances: Floats, reading: _Reading, mentions: list[Tagged], nearest: Ints) -> None:
    """Lower the chances that the words do not bear out, and those of a phrase where a relation fits."""
    for a, b, label in np.argwhere(chances >= FLOOR):
        subject, object_ = mentions[nearest[a, b]], mentions[nearest[b, a]]
        if a == b or subject.type in VALUE_TYPES:
            chances[a, b, label] = 0
        elif not reading.entry or label == _PHRASE:
            doubt = support.doubt(reading.window, mentions, subject, LABELS[label], object_)
            odds = chances[a, b, label] * np.exp(-doubt)
            chances[a, b, label] = odds / (odds + 1 - chances[a, b, label]) if odds else 0
    if not reading.entry:  # that a town lies in a country is said once
        chances[..., _WITHIN] *= chances[..., _COUNTRY] < 0.5
    known = chances[..., :_PHRASE].max(-1)
    chances[..., _PHRASE] *= np.maximum(known, known.T) < 0.5


def _findings(
    mentions: list[tuple[Key, Span]], links: list[_Link], names: Names
) -> Iterator[Mention | Claim]:
    named = names.settle()
    claims: dict[tuple[object, ...], Claim] = {}
    for subject, predicate, object_, span, confidence in sorted(links, key=lambda link: link.confidence):
        if named[subject] != named[object_]:
            statement = named[subject], predicate, named[object_], *span
            claims[statement] = Claim(*statement, confidence)
    related = {name for claim in claims.values() for name in (claim.subject, claim.object)}
    for key, span in mentions:
        if names.type_of(key) != TERM or named[key] in related:
            yield Mention(named[key], *span)
    yield from sorted(claims.values(), key=lambda claim: (claim.start, -claim.confidence))
