"""The Python modules that a pipeline file names, for the step types in them."""

from __future__ import annotations

import sys
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from factloom.engine.errors import PipelineDefinitionError
from factloom.engine.stage import Stage, body_of


def import_named(name: str, folder: Path) -> ModuleType:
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


def name_to_import(maker: Any, folder: Path) -> str | None:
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
