"""Stages and resources: the things that a pipeline is made of."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import update_wrapper
from typing import Any, Self, Unpack, overload

from msgspec import Struct

from factloom.engine.classes import own_annotations
from factloom.engine.errors import PipelineDefinitionError
from factloom.engine.options import Retry, StageOptions, check_options

SPECIAL_INPUTS = ("workspace", "depth", "key")
OPTION_NAMES = tuple(StageOptions.__annotations__)


class PipelineContext(Mapping[str, Any]):
    """The inputs that a stage declared, by name. It is read-only."""

    def __init__(self, values: Mapping[str, Any] | None = None) -> None:
        self._values = dict(values or {})

    def __getitem__(self, name: str) -> Any:
        if name not in self._values:
            raise KeyError(f"{name} is not among this stage's inputs()")
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)


class StageResult(Struct):
    """What a stage made, by name."""

    outputs: dict[str, Any] = {}


class Stage:
    """The one unit of work. Subclass it and write `run`, or make one from a function with `@stage`."""

    name: str
    depends_on: Sequence[Any] = ()
    priority: float = 0
    each: bool = False
    timeout: float | None = None
    memory_limit: int | str | None = None
    retry: Retry = None
    concurrency: int | None = None
    rate: float | str | None = None
    batch: int | None = None
    threads: bool = False
    version: str | int | None = None
    cache: bool = True
    checkpoint_interval: int | None = None
    preview: bool = False
    allow_failed: bool = False
    made_from: Any = None
    """The step that it was made from, if any."""

    def __init_subclass__(cls) -> None:
        is_named = "name" in vars(cls) or "name" in own_annotations(cls)
        if not is_named and getattr(cls, "name", "") in ("", cls.__mro__[1].__name__):
            cls.name = cls.__name__

    def inputs(self) -> Sequence[str]:
        """Return the names of the values that this stage needs."""
        return ()

    def outputs(self) -> Sequence[str]:
        """Return the names of the values that this stage makes."""
        return ()

    def run(self, context: PipelineContext) -> Any:
        """Do the work, and return a `StageResult`. It may be `async`."""
        raise NotImplementedError(f"The stage {self.name!r} needs a run method.")

    def optional_inputs(self) -> Sequence[str]:
        """Return the names of the values that this stage takes if the pipeline has them."""
        return ()

    def placed(self, producers: Mapping[str, Stage]) -> Stage:
        """Return the stage to run in a pipeline whose outputs are made by `producers`."""
        return self

    def with_options(self, **options: Unpack[StageOptions]) -> Self:
        """Return a copy with other options."""
        check_options(options, OPTION_NAMES, f"The stage {self.name!r}")
        changed = copy(self)
        vars(changed).update(options)
        return changed

    def __repr__(self) -> str:
        return f"<stage {self.name}>"


class Wrapped:
    """A function whose parameters name what it needs. It stays callable."""

    __wrapped__: Callable[..., Any]
    __name__: str
    __qualname__: str

    def __init__(self, function: Callable[..., Any]) -> None:
        if not callable(function) or inspect.isclass(function):
            raise PipelineDefinitionError(f"{function!r} is not a function. Give options by keyword.")
        named = getattr(function, "func", function)
        self.__name__ = self.__qualname__ = getattr(named, "__name__", type(named).__name__)
        update_wrapper(self, function, updated=())
        self.name = self.output = self.__name__
        self.config: dict[str, Any] = {}
        """Values for keyword parameters."""
        self.renamed: dict[str, str] = {}
        """For a parameter that takes an input of another name, that name."""
        parameters = inspect.signature(function).parameters.values()
        self._in_order = [(one.name, one.default) for one in parameters if one.kind is one.POSITIONAL_ONLY]
        self.above = {one.name: found for one in parameters if (found := _declared_above(named, one.name))}
        """The resources written above it in one function, whose next call makes others of the same names."""

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.__wrapped__(*arguments, **(self.config | keywords))

    def inputs(self) -> Sequence[str]:
        return self._parameters(required=True)

    def optional_inputs(self) -> Sequence[str]:
        return self._parameters(required=False)

    def _parameters(self, required: bool) -> list[str]:
        return [
            self.renamed.get(name, name)
            for name, parameter in inspect.signature(self.__wrapped__).parameters.items()
            if name not in self.config
            and parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
            and (parameter.default is parameter.empty or name in self.renamed) == required
            and (required or name not in SPECIAL_INPUTS or parameter.default is None)
        ]

    def call(self, values: Mapping[str, Any]) -> Any:
        """Call the function with inputs by their names."""
        if self.renamed:
            parameters = {name: parameter for parameter, name in self.renamed.items()}
            values = {parameters.get(name, name): value for name, value in values.items()}
        if not self._in_order:
            return self.__wrapped__(**values, **self.config)
        named = {**values, **self.config}
        ordered = [named.pop(name, default) for name, default in self._in_order]
        return self.__wrapped__(*ordered, **named)


class FunctionStage(Wrapped, Stage):
    """A stage made by `@stage`."""

    alias: str | None = None
    """The function's own name, by which the output goes too, unless another has or shares that name."""

    def outputs(self) -> Sequence[str]:
        return [self.output]

    def run(self, context: PipelineContext) -> StageResult:
        return StageResult({self.output: self.call(context)})


class Resource(Wrapped):
    """Something that is set up once for each worker, and always released."""

    version: str | int | None = None


declared: dict[tuple[str, str], Resource] = {}
"""Resources by module and name, so that a stage finds those written beside it."""


@overload
def stage(function: Callable[..., Any], /, **options: Unpack[StageOptions]) -> FunctionStage: ...
@overload
def stage(**options: Unpack[StageOptions]) -> Callable[[Callable[..., Any]], FunctionStage]: ...
def stage(function: Callable[..., Any] | None = None, /, **options: Unpack[StageOptions]) -> Any:
    """Make a stage from a function. Its parameters name the inputs, and its name the output."""
    if function is None:
        check_options(options, OPTION_NAMES, "A stage")
        return lambda function: stage(function, **options)
    made = FunctionStage(function).with_options(**options)
    made.output, made.alias = made.name, made.__name__
    return made


@overload
def resource(function: Callable[..., Any], /, *, version: str | int | None = None) -> Resource: ...
@overload
def resource(*, version: str | int | None = None) -> Callable[[Callable[..., Any]], Resource]: ...
def resource(function: Callable[..., Any] | None = None, /, *, version: str | int | None = None) -> Any:
    """Make a resource from a generator, which sets it up, yields it, and releases it."""
    if function is None:
        return lambda function: resource(function, version=version)
    made = Resource(function)
    if not (inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function)):
        raise PipelineDefinitionError(f"The resource {made.name!r} must yield its value, not return it.")
    made.version = version
    declared[made.__module__, made.name] = made
    return made


def _declared_above(function: Callable[..., Any], name: str) -> Resource | None:
    found = declared.get((getattr(function, "__module__", ""), name))
    scope = getattr(function, "__qualname__", "").rpartition(".")[0]
    if found is None or not scope or found.__qualname__ != f"{scope}.{name}":
        return None
    first, second = (inspect.unwrap(one).__code__.co_firstlineno for one in (found, function))
    return found if first < second else None


def body_of(unit: Stage | Resource) -> Callable[..., Any]:
    """Return the function that does a stage's work."""
    return unit.__wrapped__ if isinstance(unit, Wrapped) else type(unit).run


def sets_timeout(stage: Stage) -> bool:
    """Return whether a stage has a time limit of its own. An infinite one only lifts the default."""
    return stage.timeout not in (None, math.inf)


def dependencies_of(stage: Stage) -> list[str]:
    """Return the names in a stage's `depends_on`, which may be a method, and may hold stages."""
    given: Any = stage.depends_on
    return names_of(given() if inspect.ismethod(given) else given or ())


def names_of(stages: Any) -> list[str]:
    """Return the names of one stage or several, each given as itself or by its name."""
    listed = stages if isinstance(stages, Iterable) and not isinstance(stages, str) else [stages]
    return [one.name if isinstance(one, Stage) else str(getattr(one, "__name__", one)) for one in listed]
