"""The stages of training: what each one reads, for how long, and how fast it learns."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from factloom.extract.local.windows import Vocabulary
from training import docred
from training.examples import Example, Lesson, prepare, whole_window

Source = Callable[[Path], list[Example]]
WARM_UP_STEPS = 100


@dataclass(frozen=True)
class Stage:
    name: str
    after: str | None
    steps: int
    paces: tuple[float, float]
    """The learning rate at the start and at the end, as a share of its peak."""
    mix: dict[Source, float]
    """How often each source is drawn."""

    def pace(self, step: int) -> float:
        first, last = self.paces
        return min(1, step / WARM_UP_STEPS) * (first + (last - first) * step / self.steps)


STAGES = {
    stage.name: stage
    for stage in [
        Stage("wikipedia", None, 3600, (1.0, 0.6), {docred.sparse: 90, docred.dense: 10}),
        Stage("settle", "wikipedia", 600, (0.6, 0.0), {docred.sparse: 50, docred.dense: 50}),
    ]
}


def lessons(stage: Stage, data: Path, vocabulary: Vocabulary) -> Iterator[Lesson]:
    """Draw lessons for ever."""
    streams = [shuffled(source, data) for source in stage.mix]
    while True:
        example = next(random.choices(streams, list(stage.mix.values()))[0])
        yield prepare(example, whole_window(vocabulary, example.text))


def shuffled(source: Source, data: Path) -> Iterator[Example]:
    examples = source(data)
    while True:
        yield from random.sample(examples, len(examples))
