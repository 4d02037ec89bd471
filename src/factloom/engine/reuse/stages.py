"""The fingerprint of a stage: its code, its configuration and its resources."""

from __future__ import annotations

import typing
from collections.abc import Iterator, Mapping
from contextlib import suppress
from types import FunctionType
from typing import Any

from msgspec import Struct

from factloom.engine import values
from factloom.engine.items import Items
from factloom.engine.reuse.bytecode import read
from factloom.engine.reuse.code import Fingerprint
from factloom.engine.stage import OPTION_NAMES, Resource, Stage, Wrapped, body_of


class StageCode(Struct):
    """What a stage's reuse rests on, by label, and what a worker needs to run the same code."""

    parts: dict[str, str] = {}
    problem: str | None = None
    bindings: dict[tuple[str, str], object] = {}
    structs: tuple[type, ...] = ()
    typed: bool = False
    """Whether its annotation promises only what needs no pickle, so that a saved pickle is refused."""


def read_stage(stage: Stage, resources: Mapping[str, Resource]) -> StageCode:
    """Fingerprint a stage, and make the classes that it reaches known to its values."""
    promised = list(_promised(stage))
    code = StageCode(
        structs=tuple(kind for kind in promised if isinstance(kind, type) and issubclass(kind, Struct))
    )
    code.typed = bool(promised) and all(kind in code.structs or kind in values.SCALARS for kind in promised)
    classes = list(code.structs)
    in_place = not (stage.each or stage.cache or stage.timeout or stage.memory_limit)
    units: list[Stage | Resource] = [] if in_place else [stage, *resources.values()]
    for unit in units:
        home = getattr(body_of(unit), "__globals__", {}).get("__package__") or ""
        settings = {f"the configuration of {unit.name}": _settings(unit)}
        whole = Fingerprint({f"the code of {unit.name}": _code(unit), **settings}, home)
        counted = (
            whole
            if unit.version is None
            else Fingerprint({f"the version of {unit.name}": unit.version, **settings}, home)
        )
        code.parts |= counted.parts
        code.problem = code.problem or counted.problem
        code.bindings |= whole.bindings
        classes += whole.classes
    values.classes.update({values.class_name(kind): kind for kind in classes})
    return code


def _code(unit: Stage | Resource) -> object:
    return unit.__wrapped__ if isinstance(unit, Wrapped) else type(unit)


def _settings(unit: Stage | Resource) -> object:
    if isinstance(unit, Wrapped):
        return sorted(unit.config.items()), unit.renamed
    ignored = {*OPTION_NAMES, "made_from"} - _named_by(type(unit))
    return {name: value for name, value in sorted(vars(unit).items()) if name not in ignored}


def _named_by(kind: type) -> set[str]:
    """Return the names in the methods of a subclass, for which an option such as `priority` may be data."""
    methods = [
        getattr(member, "fget", member)
        for base in kind.__mro__
        if base is not Stage
        for name, member in vars(base).items()
        if name != "__init__"
    ]
    return {name for one in methods if isinstance(one, FunctionType) for name in read(one.__code__).names}


def _promised(stage: Stage) -> Iterator[Any]:
    """Yield the types in a function's return annotation, looking inside unions and `Items`."""
    if not isinstance(stage, Wrapped):
        return
    function, pending = body_of(stage), []
    with suppress(Exception):  # it is absent, or names something that is imported only for type checkers
        annotation = function.__annotations__["return"]
        pending = [eval(annotation, function.__globals__) if isinstance(annotation, str) else annotation]
    for kind in pending:
        origin = typing.get_origin(kind)
        if origin in (Items, typing.Union, type(int | str)):
            pending += typing.get_args(kind)
        else:
            yield type(None) if kind is None else kind if isinstance(kind, type) else object
