"""Settle what a build reads, and with which options: arguments, then the file, then what is remembered."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from factloom.build import memory, reasoning
from factloom.build.config import FILE_NAME, PATH_OPTIONS, Config, checked, read_options
from factloom.build.memory import Memory, Named, Wanted
from factloom.engine import PipelineDefinitionError, file_key

_NEVER_REMEMBERED = ("passwords", "sources", "steps")  # secrets, what is kept apart, and code to run


class NoValidSourcesError(PipelineDefinitionError):
    """A build has no source that it could read."""


class Build(NamedTuple):
    """The sources and options of one build."""

    wanted: Wanted
    config: Config


def prepare(
    sources: Named | Iterable[Named],
    workspace: Path,
    config: str | os.PathLike[str] | None,
    options: Mapping[str, Any],
) -> Build:
    """Work out a build without changing anything."""
    before = memory.recall(workspace)
    file = config_file(workspace, before, config)
    settled, now = settle(workspace, before, file, options)
    wanted = memory.wanted(workspace, sources, now)
    named_in_vain = bool(wanted.invalid) and len(wanted.invalid) >= len(memory.as_list(sources))
    wanted = memory.with_listed(wanted, workspace, settled.sources, file.parent if file else Path.cwd())
    if named_in_vain or not (wanted.sources or before.listed or before.forgotten):
        raise _no_valid_sources(wanted.invalid)
    reasoning.validate(settled, workspace)
    return Build(wanted, settled)


def settle(
    workspace: Path, before: Memory, file: Path | None, options: Mapping[str, Any]
) -> tuple[Config, Memory]:
    """Return the options in force, and the memory that keeps them."""
    written = read_options(file) if file else {}
    given = checked(options, Path.cwd(), "The build's options")
    kept = {key: value for key, value in before.options.items() if key not in {*written, *_NEVER_REMEMBERED}}
    kept = checked(kept, workspace.resolve().parent, f"The options that {workspace} remembers")
    now = replace(
        before, config=file and file_key(file, workspace), options=_to_remember(kept | given, workspace)
    )
    return Config(**kept | written | given), now


def config_file(workspace: Path, before: Memory, config: str | os.PathLike[str] | None = None) -> Path | None:
    """Return the file that is given, or else the one that was used before, or else the current folder's."""
    if config is not None:
        return Path(config).absolute()
    remembered = workspace.resolve().parent / before.config if before.config else None
    if remembered and remembered.resolve().is_relative_to(workspace.resolve()):
        raise PipelineDefinitionError(
            f"The workspace names a configuration inside itself, {remembered}, and a configuration can run "
            "code. Read it, and if you trust it, give it with --config."
        )
    # The file may be all that lists the sources, so its loss must not pass for an order to retract them.
    if remembered and not remembered.exists() and before.listed and not Path(FILE_NAME).is_file():
        raise PipelineDefinitionError(
            f"The configuration {remembered}, which lists this workspace's sources, is gone. "
            "Restore it, or give another with --config."
        )
    return next((file.absolute() for file in (remembered, Path(FILE_NAME)) if file and file.is_file()), None)


def _to_remember(options: Mapping[str, Any], workspace: Path) -> dict[str, Any]:
    """Write options as JSON, with paths as keys, so that they hold when the project's folder moves."""
    kept = {key: value for key, value in options.items() if key not in _NEVER_REMEMBERED}
    for key in kept.keys() & PATH_OPTIONS:
        kept[key] = [file_key(path, workspace) for path in kept[key]]
    if Path(kept.get("model") or "").is_absolute():
        kept["model"] = file_key(kept["model"], workspace)
    return dict(msgspec.json.decode(msgspec.json.encode(kept)))


def _no_valid_sources(invalid: Mapping[str, str]) -> NoValidSourcesError:
    if not invalid:
        return NoValidSourcesError(
            "There is nothing to build from. Name a file, a folder or a URL, as in `factloom build docs/`, "
            f"or list them under `sources:` in {FILE_NAME}."
        )
    causes = "".join(f"\n  {key}: {reason}" for key, reason in invalid.items())
    return NoValidSourcesError(f"None of the sources can be read.{causes}")
