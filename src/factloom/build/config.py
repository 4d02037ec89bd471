"""The options of a build, as `factloom.yaml`, the command line and Python give them."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from factloom.build.validation import convert
from factloom.engine import PipelineDefinitionError
from factloom.extract.language import LanguageModel
from factloom.extract.local import DEFAULT_MIN_CONFIDENCE
from factloom.extract.tables import TableMapping
from factloom.readers import ReadOptions
from factloom.sources import Source, WebOptions
from factloom.sources.credentials import expand_where_set

FILE_NAME = "factloom.yaml"
PATH_OPTIONS = ("ontology", "rules", "shapes", "terms")


class Config(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What to read, and how to turn it into a graph. docs/configuration.md describes each field."""

    sources: tuple[Source, ...] = ()
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    passwords: tuple[str, ...] = ()
    ocr: bool = True
    encoding: str | None = None
    max_bytes: Annotated[int, Meta(gt=0)] | None = None
    web: WebOptions = msgspec.field(default_factory=WebOptions)

    preset: Literal["fast", "standard"] = "fast"
    model: str | None = None
    min_confidence: Annotated[float, Meta(ge=0, le=1)] = DEFAULT_MIN_CONFIDENCE
    llm: LanguageModel = msgspec.field(default_factory=LanguageModel)
    budget: float | str | None = None
    terms: tuple[str, ...] = ()
    patterns: dict[str, str] = {}
    tables: tuple[TableMapping, ...] = ()

    aliases: dict[str, tuple[str, ...]] = {}
    ontology: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    inference_effort: Annotated[float, Meta(gt=0)] = 1.0
    shapes: tuple[str, ...] = ()
    priority: tuple[str, ...] = ()

    steps: tuple[str | dict[str, Any], ...] = ()
    without: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        ReadOptions(encoding=self.encoding)  # it refuses an unknown one


def read_options(path: Path) -> dict[str, Any]:
    """Read and check a configuration file, and return the options that it sets."""
    from factloom.engine.yamltext import load_yaml

    try:
        written = load_yaml(path.read_bytes())
    except (OSError, msgspec.DecodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise PipelineDefinitionError(f"The configuration {path} cannot be read: {cause}") from error
    options = checked({} if written is None else written, path.parent, str(path))
    if "passwords" in options:
        options["passwords"] = tuple(map(expand_where_set, options["passwords"]))
    return options


def checked(written: Mapping[str, Any], base: Path, origin: str) -> dict[str, Any]:
    """Return options with their right types, and with the files that they name as absolute paths."""
    config = convert(written, Config, origin)
    options = {key: getattr(config, key) for key in written}
    for key in options.keys() & PATH_OPTIONS:
        options[key] = tuple(_absolute(path, base) for path in options[key])
    if config.steps:
        options["steps"] = tuple(_absolute(str(one), base) if is_script(one) else one for one in config.steps)
    if config.model and (base / config.model).is_dir():
        options["model"] = _absolute(config.model, base)
    return options


def is_script(step: object) -> bool:
    """Say whether an entry of `steps` names a Python file, which defines step types or readers."""
    return isinstance(step, str) and step.endswith(".py")


def write_template(path: Path, sources: Iterable[str]) -> None:
    """Write a short, commented configuration. `sources` are given from the current folder."""
    home = path.absolute().parent
    listed = [os.path.relpath(name, home) if _is_relative_path(name) else name for name in sources]
    template = Path(__file__).with_name("template.yaml").read_text("utf-8")
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(template.replace("[]", json.dumps(listed, ensure_ascii=False), 1))
    except FileExistsError:
        raise PipelineDefinitionError(
            f"{path} exists already. Edit it, or name another file with --config."
        ) from None
    except OSError as error:
        raise PipelineDefinitionError(f"{path} was not written: {error.strerror}.") from error


def _is_relative_path(source: str) -> bool:
    return "://" not in source and not source.startswith(("/", "~", "$"))


def _absolute(path: str, base: Path) -> str:
    return str((base / Path(path).expanduser()).resolve())
