"""What a pipeline file holds."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from msgspec import Struct

from factloom.engine.errors import PipelineDefinitionError


class Definition(Struct, omit_defaults=True):
    """A pipeline file. `retry` is a policy for all, and `retries` one for each type of step."""

    name: str = ""
    imports: list[str] = []
    inputs: dict[str, Any] = {}
    retry: dict[str, Any] | int | None = None
    retries: dict[str, dict[str, Any] | int] = {}
    steps: list[str | dict[str, Any]] = []


def is_json(file: Path) -> bool:
    """Tell JSON from YAML by a file's name."""
    if file.suffix.lower() not in (".json", ".yaml", ".yml"):
        raise PipelineDefinitionError(
            f"The name of a pipeline file ends in .yaml, .yml or .json, unlike {file}."
        )
    return file.suffix.lower() == ".json"
