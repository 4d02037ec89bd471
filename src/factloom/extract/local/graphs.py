"""Run a model folder's ONNX graphs, and decode their tags."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factloom.extract.local.labels import TAGS
from factloom.extract.local.pairs import Tagged

Floats = NDArray[np.float32]

_FORBIDDEN = np.array([[after[0] == "I" and after[2:] != before[2:] for after in TAGS] for before in TAGS])


class Graph:
    """One ONNX graph on one thread."""

    def __init__(self, path: Path) -> None:
        # ONNX Runtime reports usage to its makers unless it is told not to before it is first imported.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime  # type: ignore[import-untyped]

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every length of input
        self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])

    def __call__(self, **inputs: NDArray[Any]) -> list[Floats]:
        return list(self._session.run(None, inputs))


def decode(scores: Floats, opens_sentence: NDArray[np.bool_]) -> Iterator[Tagged]:
    """Yield the mentions of the best well-formed tags. None runs from one sentence into another."""
    scores = np.where(opens_sentence[:, None] & _FORBIDDEN[0], -np.inf, scores)
    tags = scores.argmax(1)
    if _FORBIDDEN[tags[:-1], tags[1:]].any():
        tags = _viterbi(scores)
    path = [TAGS[tag] for tag in tags.tolist()] + ["O"]
    for first, tag in enumerate(path):
        if tag[0] == "B":
            end = next(index for index in range(first + 1, len(path)) if path[index][0] != "I")
            yield Tagged(first, end - 1, tag[2:])


def _viterbi(scores: Floats) -> NDArray[np.intp]:
    penalties = np.where(_FORBIDDEN, -np.inf, 0.0)
    best = [scores[0]]
    for row in scores[1:]:
        best.append((best[-1][:, None] + penalties).max(0) + row)
    tags = [best.pop().argmax()]
    while best:
        tags.append((best.pop() + penalties[:, tags[-1]]).argmax())
    return np.array(tags[::-1])
