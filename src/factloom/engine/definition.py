"""Pipelines as files. Loading one runs only the Python that it names under `imports`."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Mapping
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec
from msgspec import Struct

from factloom.engine.builder import PipelineBuilder, Step, step_types
from factloom.engine.errors import PipelineDefinitionError
from factloom.engine.files import StrPath, files
from factloom.engine.items import Items
from factloom.engine.merge import Merge
from factloom.engine.options import as_policy, check_options
from factloom.engine.pipeline import Pipeline
from factloom.engine.retry import RetryPolicy
from factloom.engine.stage import Stage, body_of, dependencies_of

LARGEST_FILE, MOST_VALUES = 10 << 20, 1_000_000


class Definition(Struct, omit_defaults=True):
    """A pipeline file. `retry` is a policy for all, and `retries` one for each type of step."""

    name: str = ""
    imports: list[str] = []
    inputs: dict[str, Any] = {}
    retry: dict[str, Any] | int | None = None
    retries: dict[str, dict[str, Any] | int] = {}
    steps: list[str | dict[str, Any]] = []


def load(path: StrPath) -> Pipeline:
    """Read a pipeline from a Python, YAML or JSON file."""
    file = Path(path)
    if not file.is_file():
        raise PipelineDefinitionError(f"There is no file {file}.")
    if file.suffix.lower() == ".py":
        return _from_module(_import(file.name, file.parent), file)
    try:
        definition = _parse(file)
    except (msgspec.MsgspecError, RecursionError, UnicodeError) as error:
        raise PipelineDefinitionError(f"{file} is not a pipeline: {error}") from None
    for name in definition.imports:
        _import(name, file.parent)
    inputs = {name: _input(value, file.parent) for name, value in definition.inputs.items()}
    pipeline = Pipeline(definition.name or file.stem, retry=definition.retry, inputs=inputs)
    add_steps(pipeline, definition.steps, file.parent, definition.retries)
    pipeline.build_graph()
    return pipeline


def save(pipeline: Pipeline, path: StrPath) -> None:
    """Write a pipeline whose stages are all steps, or of registered types."""
    file = Path(path)
    steps = [_step_of(stage) for stage in pipeline.stages.values()]
    for step in steps:
        for missing in set(step.after) - pipeline.stages.keys():
            raise PipelineDefinitionError(f"The step {step.name!r} follows {missing!r}, which was removed.")
    imports = sorted(filter(None, {_import_name(step_types[step.type].maker, file.parent) for step in steps}))
    inputs = {name: _written_input(value, file.parent) for name, value in pipeline.inputs.items()}
    definition = Definition(
        pipeline.name, imports, inputs, _plain(pipeline.retry), steps=[_entry(s) for s in steps]
    )
    try:
        is_json = _is_json(file)
        data = (
            msgspec.json.format(msgspec.json.encode(definition)) + b"\n"
            if is_json
            else msgspec.yaml.encode(definition)
        )
    except TypeError as error:
        raise PipelineDefinitionError(f"The pipeline cannot be written as data: {error}.") from None
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data)


def add_steps(
    pipeline: Pipeline, entries: Iterable[Any], folder: StrPath, retries: Mapping[str, Any] | None = None
) -> None:
    """Add steps from full entries, or from bare type names, each of which follows the step before it."""
    builder, links, previous = PipelineBuilder(pipeline.stages), [], None
    for entry in entries:
        if isinstance(entry, str) and entry.endswith(".py"):
            _import(entry, Path(folder))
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
    data = file.read_bytes()
    if _is_json(file):
        import json

        try:
            raw = json.loads(data)
        except ValueError as error:
            raise msgspec.DecodeError(str(error)) from None
    else:
        from factloom.engine.yamltext import load_yaml

        raw = load_yaml(data)
    pending = [raw]
    for value in pending:  # YAML's aliases can make a small file stand for a vast one
        pending += value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        if len(pending) > MOST_VALUES:
            raise PipelineDefinitionError(
                f"{file} holds over {MOST_VALUES:,} values, too many for a pipeline."
            )
    if isinstance(raw, dict):
        check_options({str(key): None for key in raw}, Definition.__struct_fields__, str(file))
    definition = msgspec.convert(raw, Definition)
    if not definition.steps:
        raise PipelineDefinitionError(f"{file} lists no steps.")
    return definition


def _is_json(file: Path) -> bool:
    if file.suffix.lower() not in (".json", ".yaml", ".yml"):
        raise PipelineDefinitionError(
            f"The name of a pipeline file ends in .yaml, .yml or .json, unlike {file}."
        )
    return file.suffix.lower() == ".json"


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
    config = {
        key: _plain(as_policy(value)) if key == "retry" else value for key, value in step.config.items()
    }
    return {key: value for key, value in msgspec.structs.asdict(step).items() if value} | (
        {"config": config} if config else {}
    )


def _plain(policy: RetryPolicy | None) -> dict[str, Any] | None:
    if policy is None:
        return None
    return msgspec.structs.asdict(policy) | {"retry_on": None if policy.retry_on is None else policy.names}


def _input(value: Any, folder: Path) -> Any:
    """Read `{files: PATHS}` and `{items: VALUES}`. Anything else stands for itself."""
    if isinstance(value, dict) and value.keys() == {"files"}:
        return files(folder / os.path.expanduser(path) for path in _listed(value["files"]))
    return Items(value["items"]) if isinstance(value, dict) and value.keys() == {"items"} else value


def _written_input(value: Any, folder: Path) -> Any:
    if isinstance(value, Items) and (paths := value.paths):
        return {"files": [Path(os.path.relpath(path, folder)).as_posix() for path in paths]}
    return {"items": dict(value)} if isinstance(value, Items) else value


def _import(name: str, folder: Path) -> ModuleType:
    """Import a module, or run a Python file as one, with its folder on the path as a script's would be."""
    file = (folder / name).resolve()
    is_file = name.lower().endswith(".py")
    home = str(file.parent if is_file else folder.resolve())
    if home not in sys.path:
        sys.path.insert(0 if is_file else len(sys.path), home)
    try:
        return _run_file(file) if is_file else import_module(name)
    except PipelineDefinitionError:
        raise
    except Exception as error:
        from traceback import extract_tb

        lines = [
            f", line {frame.lineno},"
            for frame in extract_tb(error.__traceback__)
            if frame.filename == str(file)
        ]
        raise PipelineDefinitionError(
            f"Loading {name}{''.join(lines[-1:])} raised {type(error).__name__}: {error}"
        ) from error


def _run_file(file: Path) -> ModuleType:
    taken = sys.modules.get(file.stem)
    is_free = file.stem not in sys.stdlib_module_names and (
        taken is None or getattr(taken, "__file__", None) == str(file)
    )
    name = file.stem if is_free and file.stem.isidentifier() else f"_pipeline_{file.stem.replace('.', '_')}"
    spec = spec_from_file_location(name, file)
    assert spec is not None
    module = sys.modules[name] = module_from_spec(spec)
    # Compiled from the source, since a cached copy misses an edit that keeps the size, within one second.
    exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(module))
    return module


def _import_name(maker: Any, folder: Path) -> str | None:
    """Return what a file must import for a type to be known, unless the type is installed or in a script."""
    from factloom.engine.reuse.libraries import library_of
    from factloom.engine.work.shipping import is_importable

    name = (body_of(maker) if isinstance(maker, Stage) else maker).__module__
    if name == "__main__" or name.startswith("factloom."):
        return None
    file = Path(getattr(sys.modules.get(name), "__file__", None) or "")
    if library_of(name) or "." in name or not file.is_relative_to(folder.resolve()):
        return name if is_importable(name) else None
    return file.relative_to(folder.resolve()).as_posix()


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
