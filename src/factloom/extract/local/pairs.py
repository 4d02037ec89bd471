"""Describe where a window's entities stand in relation to each other, as the input of the pair network."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from factloom.extract.labels import TYPES
from factloom.extract.local.windows import Ints, Window

_DISTANCE_STEPS = np.array([1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128])
DISTANCES = 2 * (len(_DISTANCE_STEPS) + 1)
GAPS = 6


class Tagged(NamedTuple):
    """A mention, as the indexes of its first and last word in a window."""

    first: int
    last: int
    type: str


class Layout(NamedTuple):
    """The first two fields have an entry for each mention, and the last three for each pair of entities."""

    firsts: Ints
    lasts: Ints
    members: NDArray[np.float32]
    """For each entity, 1 at its mentions."""
    types: Ints
    nearest: Ints
    """The mention of the first entity that stands nearest to the second."""
    distances: Ints
    gaps: Ints
    """How many sentences lie from the one nearest mention to the other."""


def lay_out(window: Window, entities: Sequence[Sequence[Tagged]]) -> Layout:
    """Describe entities, each of which is given as its mentions."""
    mentions = [mention for entity in entities for mention in entity]
    firsts, lasts = np.array([mention[:2] for mention in mentions], np.int64).T.copy()
    owners = np.repeat(np.arange(len(entities)), [len(entity) for entity in entities])
    sentences = window.sentence_of[firsts]
    words_apart = np.maximum(firsts[:, None] - lasts, firsts - lasts[:, None])
    sentences_apart = np.abs(sentences[:, None] - sentences)
    nearest = _nearest(sentences_apart * len(window.words) + words_apart.clip(0), owners)
    steps = np.searchsorted(_DISTANCE_STEPS, words_apart[nearest, nearest.T])
    return Layout(
        firsts,
        lasts,
        members=(np.arange(len(entities))[:, None] == owners).astype(np.float32),
        types=np.array([TYPES.index(entity[0].type) for entity in entities], np.int64),
        nearest=nearest,
        distances=(2 * steps + (firsts[nearest] < firsts[nearest.T])).astype(np.int64),
        gaps=sentences_apart[nearest, nearest.T].clip(max=GAPS - 1),
    )


def _nearest(costs: Ints, owners: Ints) -> Ints:
    count = len(owners)
    rows, columns = np.indices(costs.shape)
    # Ties break alike for (a, b) and (b, a), so that both name the same two mentions.
    order = (costs * count + np.minimum(rows, columns)) * count + np.maximum(rows, columns)
    bounds = np.flatnonzero(np.diff(owners, prepend=-1))
    best = np.minimum.reduceat(np.minimum.reduceat(order * count + rows, bounds, 0), bounds, 1)
    return np.asarray(best % count, np.int64)
