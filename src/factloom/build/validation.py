"""Check options against their types, with errors that name the key and the nearest right name."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches
from typing import TypeVar

import msgspec
from msgspec import inspect

from factloom.engine import PipelineDefinitionError

T = TypeVar("T")
_MISTAKEN_FOR = ("int", "float", "bool", "date")  # what YAML makes of 2023, `no` and the like

_ENDPOINT = re.compile(r"(?:api_|base_)?(?:url|key|base)|endpoint|host|provider")
_NOT_IN_A_FILE = (
    "cannot be set here, since a file may be somebody else's. Give the server as --llm-url or in "
    "FACTLOOM_LLM_URL, and its key in FACTLOOM_LLM_KEY."
)


def convert(written: object, type_: type[T], origin: str) -> T:
    """Return written options as a value of a type. Where a list is due, one value will do."""
    try:
        return msgspec.convert(_tidy(written, inspect.type_info(type_), ""), type_)
    except msgspec.ValidationError as error:
        cause = str(error).replace(" - at `", " at `").replace("`$.", "`")
        if cause.startswith("Expected `str") and any(f"got `{one}`" in cause for one in _MISTAKEN_FOR):
            cause += ". Put the value in quotes."
        raise PipelineDefinitionError(f"{origin}: {cause}") from error


def _tidy(value: object, expected: inspect.Type, path: str) -> object:
    """Put a value in the shape that its type has, and refuse names that the type does not know."""
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    if value is None and path and isinstance(expected, inspect.StructType | inspect.DictType):
        value = {}  # a key with nothing under it
    for option in _alternatives(expected):
        match option:
            case inspect.StructType() if isinstance(value, Mapping):
                fields = {field.encode_name: field.type for field in option.fields}
                for key in value:
                    if path == "llm." and _ENDPOINT.fullmatch(str(key)):
                        raise msgspec.ValidationError(f"`llm.{key}` {_NOT_IN_A_FILE}")
                    _require(key, fields, f"Unknown key `{path}{key}`.")
                return {key: _tidy(item, fields[key], f"{path}{key}.") for key, item in value.items()}
            case inspect.VarTupleType():
                items = value if isinstance(value, list | tuple) else [] if value is None else [value]
                return [_tidy(item, option.item_type, path) for item in items]
            case inspect.DictType() if isinstance(value, Mapping):
                return {key: _tidy(item, option.value_type, path) for key, item in value.items()}
            case inspect.LiteralType() if value is not None:
                _require(value, option.values, f"`{path.rstrip('.')}` cannot be {value!r}.")
    return value


def _alternatives(expected: inspect.Type) -> Iterator[inspect.Type]:
    """Yield the types that a value may have, leaving out a list where plain text is allowed too."""
    options = expected.types if isinstance(expected, inspect.UnionType) else (expected,)
    takes_text = any(isinstance(option, inspect.StrType) for option in options)
    return (option for option in options if not (takes_text and isinstance(option, inspect.VarTupleType)))


def _require(name: object, known: Collection[object], complaint: str) -> None:
    if not any(name == right for right in known):
        names = [str(right) for right in known]
        near = get_close_matches(str(name).lower().replace("-", "_"), names, n=1)
        cure = f"Did you mean `{near[0]}`?" if near else f"Use one of: {', '.join(names)}."
        raise msgspec.ValidationError(f"{complaint} {cure}")
