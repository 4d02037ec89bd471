"""The stages of training: what each one reads, for how long, and how fast it learns."""

from __future__ import annotations

import pickle
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from factloom.extract.local.windows import Vocabulary
from training import corpora, docred, templates
from training.examples import Example, Lesson, prepare, spliced, whole_window

WARM_UP_STEPS = 100
PUBLIC = {
    "sparse": docred.sparse,
    "dense": docred.dense,
    "web_names": corpora.web_names,
    "wikigold": corpora.wikigold,
    "fewrel": corpora.fewrel,
}


@dataclass(frozen=True)
class Stage:
    name: str
    after: str | None
    steps: int
    paces: tuple[float, float]
    """The learning rate at the start and at the end, as a share of its peak."""
    mix: dict[str, float]
    """Each source's share of the tokens: one of `PUBLIC`, "everyday", "spliced", or a set from `silver`."""

    def pace(self, step: int) -> float:
        first, last = self.paces
        warmth = 1 if self.after else min(1, step / WARM_UP_STEPS)
        return warmth * (first + (last - first) * step / self.steps)


_OTHERS = {"knowledgenet": 6, "news": 3, "spliced": 5, "speeches": 2, "papers": 1, "swapped": 3}
_OTHERS |= {"web_names": 1, "wikigold": 1, "fewrel": 1}
_LATE = _OTHERS | {"knowledgenet": 5, "news": 2, "spliced": 7, "speeches": 1, "papers": 0.5, "swapped": 2}
STAGES = {
    stage.name: stage
    for stage in [
        Stage("wikipedia", None, 1600, (1.0, 0.82), {"sparse": 90, "dense": 10}),
        Stage(
            "mixed", "wikipedia", 2000, (0.82, 0.65), {"sparse": 48, "dense": 6, "everyday": 20, **_OTHERS}
        ),
        Stage("broad", "mixed", 1800, (0.65, 0.47), {"sparse": 58, "dense": 8, "everyday": 15, **_OTHERS}),
        Stage("long", "broad", 1800, (0.47, 0.3), {"sparse": 56, "dense": 10, "everyday": 17, **_LATE}),
        Stage(
            "settle",
            "long",
            1200,
            (0.26, 0.04),
            {"sparse": 38, "dense": 26, "everyday": 17, **_LATE, "news": 4},
        ),
    ]
}


def lessons(stage: Stage, data: Path, runs: Path, vocabulary: Vocabulary) -> Iterator[Lesson]:
    """Draw lessons for ever, always from the source that is furthest behind its share."""
    streams = {name: examples(name, data, runs) for name in stage.mix}
    served = dict.fromkeys(stage.mix, 0.0)
    while True:
        name = min(served, key=served.__getitem__)
        example = next(streams[name])
        lesson = prepare(example, whole_window(vocabulary, example.text))
        served[name] += len(lesson.window.ids) / stage.mix[name]
        if lesson.window.words:
            yield lesson


def examples(name: str, data: Path, runs: Path) -> Iterator[Example]:
    if name == "everyday":
        yield from templates.everyday(data)
    if name == "spliced":  # so that the look of real prose is no sign that it states nothing
        real = [examples(source, data, runs) for source in ("news", "speeches", "papers")]
        for written in templates.everyday(data):
            parts = [written, next(random.choices(real, [5, 4, 1])[0])]
            yield spliced(random.sample(parts, 2), random.choice([" ", "\n\n"]))
    whole = (
        PUBLIC[name](data) if name in PUBLIC else pickle.loads((runs / "silver.pickle").read_bytes())[name]
    )
    while True:
        yield from random.sample(whole, len(whole))
