"""Steps that are given only what changed in the graph since they last ran."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from factloom.engine import PipelineContext, PipelineDefinitionError, Stage, StageResult, stage
from factloom.engine.stage import OPTION_NAMES, SPECIAL_INPUTS, FunctionStage
from factloom.knowledge import delta


def delta_step(
    step: Stage | Callable[..., Any], base_version_id: int | None = None, target_version_id: int | None = None
) -> Stage:
    """Give a stage, as its input `delta`, the facts added and removed between two versions.

    By default these are the last version that it took in without failing, and the latest.
    """
    inner = step if isinstance(step, Stage) else stage(step)
    if inner.each:
        raise PipelineDefinitionError(
            f"The step {inner.name!r} takes one delta, so it cannot run for each item."
        )
    if any(id is not None and (type(id) is not int or id < 0) for id in (base_version_id, target_version_id)):
        raise PipelineDefinitionError(f"The step {inner.name!r} needs whole numbers as its version ids.")
    return _DeltaStep(inner, base_version_id, target_version_id)


class _DeltaStep(Stage):
    def __init__(self, inner: Stage, base: int | None, target: int | None) -> None:
        vars(self).update({option: getattr(inner, option) for option in OPTION_NAMES}, cache=False)
        self._inner, self._versions = inner, (base, target)
        plain = [name for name in inner.inputs() if name not in SPECIAL_INPUTS]
        self._parameter = plain[0] if isinstance(inner, FunctionStage) and len(plain) == 1 else "delta"
        self._after = list(getattr(inner, "renamed", {}).values())  # a predecessor still comes first

    def inputs(self) -> Sequence[str]:
        others = (name for name in self._inner.inputs() if name != self._parameter)
        return sorted({"workspace", *others, *self._after})

    def optional_inputs(self) -> Sequence[str]:
        wanted = {"publish", *self._inner.optional_inputs()}
        return sorted(wanted - {self._parameter, *self.inputs()})

    def outputs(self) -> Sequence[str]:
        return self._inner.outputs()

    def run(self, context: PipelineContext) -> Any:
        changes = delta.pending(context["workspace"], self.name, *self._versions)
        declared = (*self._inner.inputs(), *self._inner.optional_inputs())
        given = {name: context[name] for name in declared if name in context} | {self._parameter: changes}
        if isinstance(self._inner, FunctionStage):
            result = StageResult({self._inner.output: _awaited(self._inner.call(given))})
        else:
            result = _awaited(self._inner.run(PipelineContext(given)))
        delta.acknowledge(changes, self.name)
        return result


def _awaited(value: Any) -> Any:
    if not inspect.iscoroutine(value):
        return value
    import asyncio

    return asyncio.run(value)
