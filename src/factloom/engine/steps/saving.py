"""Writing a pipeline to a file."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import msgspec

from factloom.engine.errors import PipelineDefinitionError
from factloom.engine.files import StrPath
from factloom.engine.items import Items
from factloom.engine.merge import Merge
from factloom.engine.options import as_policy
from factloom.engine.pipeline import Pipeline
from factloom.engine.retry import RetryPolicy
from factloom.engine.stage import Stage, dependencies_of
from factloom.engine.steps.builder import Step, step_types
from factloom.engine.steps.definition import Definition, is_json
from factloom.engine.steps.modules import name_to_import


def save(pipeline: Pipeline, path: StrPath) -> None:
    """Write a pipeline whose stages are all steps, or of registered types."""
    file = Path(path)
    steps = [_step_of(stage) for stage in pipeline.stages.values()]
    for step in steps:
        for missing in set(step.after) - pipeline.stages.keys():
            raise PipelineDefinitionError(f"The step {step.name!r} follows {missing!r}, which was removed.")
    imports = sorted(
        filter(None, {name_to_import(step_types[step.type].maker, file.parent) for step in steps})
    )
    inputs = {name: _written_input(value, file.parent) for name, value in pipeline.inputs.items()}
    definition = Definition(
        pipeline.name, imports, inputs, _plain(pipeline.retry), steps=[_entry(s) for s in steps]
    )
    try:
        data = _as_json(definition) if is_json(file) else msgspec.yaml.encode(definition)
    except TypeError as error:
        raise PipelineDefinitionError(f"The pipeline cannot be written as data: {error}.") from None
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data)


def _as_json(definition: Definition) -> bytes:
    return msgspec.json.format(msgspec.json.encode(definition)) + b"\n"


def _step_of(stage: Stage) -> Step:
    if stage.made_from is not None:
        return stage.made_from  # type: ignore[no-any-return]
    if isinstance(stage, Merge):
        return Step(stage.name, "merge", {"inputs": stage.sources}, dependencies_of(stage))
    for name, kind in step_types.items():
        if kind.maker is stage:
            return Step(stage.name, name)
    raise PipelineDefinitionError(
        f"The stage {stage.name!r} is not a step, so it cannot be saved. Use @register_step."
    )


def _entry(step: Step) -> dict[str, Any]:
    config = dict(step.config)
    if "retry" in config:
        config["retry"] = _plain(as_policy(config["retry"]))
    fields = msgspec.structs.asdict(step) | {"config": config}
    return {name: value for name, value in fields.items() if value}


def _plain(policy: RetryPolicy | None) -> dict[str, Any] | None:
    if policy is None:
        return None
    return msgspec.structs.asdict(policy) | {"retry_on": None if policy.retry_on is None else policy.names}


def _written_input(value: Any, folder: Path) -> Any:
    if isinstance(value, Items) and (paths := value.paths):
        return {"files": [Path(os.path.relpath(path, folder)).as_posix() for path in paths]}
    return {"items": dict(value)} if isinstance(value, Items) else value
