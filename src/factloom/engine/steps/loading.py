"""Reading a pipeline from a file. That runs only the Python which it names under `imports`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec

from factloom.engine.errors import PipelineDefinitionError
from factloom.engine.files import StrPath, files
from factloom.engine.items import Items
from factloom.engine.options import check_options
from factloom.engine.pipeline import Pipeline
from factloom.engine.steps.builder import PipelineBuilder, Step
from factloom.engine.steps.definition import Definition, is_json
from factloom.engine.steps.modules import import_named

LARGEST_FILE, MOST_VALUES = 10 << 20, 1_000_000


def load(path: StrPath) -> Pipeline:
    """Read a pipeline from a Python, YAML or JSON file."""
    file = Path(path)
    if not file.is_file():
        raise PipelineDefinitionError(f"There is no file {file}.")
    if file.suffix.lower() == ".py":
        return _from_module(import_named(file.name, file.parent), file)
    try:
        definition = _parse(file)
    except (msgspec.MsgspecError, RecursionError, ValueError) as error:
        raise PipelineDefinitionError(f"{file} is not a pipeline: {error}") from None
    for name in definition.imports:
        import_named(name, file.parent)
    inputs = {name: _input(value, file.parent) for name, value in definition.inputs.items()}
    pipeline = Pipeline(definition.name or file.stem, retry=definition.retry, inputs=inputs)
    add_steps(pipeline, definition.steps, file.parent, definition.retries)
    pipeline.build_graph()
    return pipeline


def add_steps(
    pipeline: Pipeline, entries: Iterable[Any], folder: StrPath, retries: Mapping[str, Any] | None = None
) -> None:
    """Add steps from full entries, or from bare type names, each of which follows the step before it."""
    builder = PipelineBuilder(pipeline.stages)
    links, previous = [], None
    for entry in entries:
        if isinstance(entry, str) and entry.endswith(".py"):
            import_named(entry, Path(folder))
            continue
        step = _read_entry(entry, previous, builder)
        builder.add_step(step.name, step.type, **step.config)
        links += [(before, step.name) for before in step.after]
        previous = step.name
    for link in links:
        builder.connect_steps(*link)
    for step_type, policy in (retries or {}).items():
        builder.set_retry_policy(step_type, policy)
    for stage in builder.stages():
        pipeline.add_stage(stage)


def _parse(file: Path) -> Definition:
    if file.stat().st_size > LARGEST_FILE:
        raise PipelineDefinitionError(f"{file} is over {LARGEST_FILE >> 20} MiB, too large for a pipeline.")
    raw = _decoded(file)
    if _is_vast(raw):
        raise PipelineDefinitionError(f"{file} holds over {MOST_VALUES:,} values, too many for a pipeline.")
    if isinstance(raw, dict):
        check_options({str(key): None for key in raw}, Definition.__struct_fields__, str(file))
    definition = msgspec.convert(raw, Definition)
    if not definition.steps:
        raise PipelineDefinitionError(f"{file} lists no steps.")
    return definition


def _decoded(file: Path) -> Any:
    import json

    from factloom.engine.yamltext import load_yaml

    return json.loads(file.read_bytes()) if is_json(file) else load_yaml(file.read_bytes())


def _is_vast(raw: Any) -> bool:
    """YAML's aliases can make a small file stand for a vast one."""
    values = [raw]
    for value in values:
        if isinstance(value, dict | list):
            values += value.values() if isinstance(value, dict) else value
        if len(values) > MOST_VALUES:
            return True
    return False


def _read_entry(entry: Any, previous: str | None, builder: PipelineBuilder) -> Step:
    if isinstance(entry, str):
        repeats = sum(step.type == entry for step in builder.steps.values())
        return Step(
            f"{entry}_{repeats + 1}" if entry in builder.steps else entry,
            entry,
            after=[previous] if previous else [],
        )
    if not isinstance(entry, Mapping) or "type" not in entry:
        raise PipelineDefinitionError(f"A step is a type's name, or an entry with `type:`, unlike {entry!r}.")
    rest = {str(key): value for key, value in entry.items() if key not in Step.__struct_fields__}
    after = [one for key in ("after", "depends_on") for one in _listed(rest.pop(key, None) or entry.get(key))]
    try:
        step = msgspec.convert({"name": entry["type"], **entry, "after": after}, Step)
    except msgspec.ValidationError as error:
        raise PipelineDefinitionError(
            f"The step {entry.get('name', entry['type'])!r} is wrong: {error}."
        ) from None
    return Step(step.name, step.type, step.config | rest, step.after)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _input(value: Any, folder: Path) -> Any:
    """Read `{files: PATHS}` and `{items: VALUES}`. Anything else stands for itself."""
    if isinstance(value, dict) and value.keys() == {"files"}:
        return files(folder / os.path.expanduser(path) for path in _listed(value["files"]))
    return Items(value["items"]) if isinstance(value, dict) and value.keys() == {"items"} else value


def _from_module(module: ModuleType, file: Path) -> Pipeline:
    found = {name: value for name, value in vars(module).items() if isinstance(value, Pipeline)}
    if "pipeline" not in found and len(found) != 1:
        raise PipelineDefinitionError(
            f"{file} must define one Pipeline, or name one `pipeline`. It has {len(found)}."
        )
    pipeline = found.get("pipeline") or next(iter(found.values()))
    if isinstance(inputs := vars(module).get("inputs"), dict):
        pipeline.inputs = inputs | pipeline.inputs
    return pipeline
