"""Steps: stages written as data, with a registered type and its configuration."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self, TypeVar, Unpack, cast

from msgspec import Struct

from factloom.engine.errors import PipelineDefinitionError, hint
from factloom.engine.merge import Merge
from factloom.engine.options import Retry, StageOptions, as_policy, check_options
from factloom.engine.pipeline import Pipeline
from factloom.engine.stage import OPTION_NAMES, SPECIAL_INPUTS, FunctionStage, Stage, dependencies_of, stage

T = TypeVar("T")
TYPES_GROUP, MODES_GROUP = "factloom.steps", "factloom.step_modes"


class StepType(Struct):
    """A function, a stage made from one, or a subclass of `Stage`, with its default options."""

    maker: Any
    options: dict[str, Any] = {}


class Step(Struct):
    name: str
    type: str
    config: dict[str, Any] = {}
    after: list[str] = []


step_types: dict[str, StepType] = {"merge": StepType(Merge)}


def register_step(step_type: str, **options: Unpack[StageOptions]) -> Callable[[T], T]:
    """Register a function, a stage or a subclass of `Stage` as a type of step, with default options."""
    if not isinstance(step_type, str):
        raise PipelineDefinitionError('register_step needs the type\'s name: @register_step("clean").')
    check_options(options, OPTION_NAMES, f"The step type {step_type!r}")

    def register(maker: T) -> T:
        step_types[step_type] = StepType(maker, dict(options))
        return maker

    return register


class PipelineBuilder:
    """Collects steps and their connections. `beside` holds stages that steps may be connected to."""

    def __init__(self, beside: Mapping[str, Stage] | None = None) -> None:
        self.steps: dict[str, Step] = {}
        self._beside = beside or {}
        self._retries: dict[str, Retry] = {}

    def add_step(self, name: str = "", step_type: str = "", /, **config: Any) -> Self:
        """Add a step. `config` holds its type's keyword-only parameters, and any options of a stage."""
        # Either may come by keyword, and yet a type may have a parameter of the same name.
        name, step_type = name or config.pop("name", ""), step_type or config.pop("step_type", "")
        if name in self.steps:
            raise PipelineDefinitionError(f"There is already a step named {name!r}: a duplicate name.")
        self.steps[name] = Step(name, step_type, config)
        return self

    def connect_steps(self, before: str, after: str) -> Self:
        """Have one step wait for another, and take its output if it has a sole positional parameter."""
        for name, known in ((before, {*self.steps, *self._beside}), (after, set(self.steps))):
            if name not in known:
                raise PipelineDefinitionError(f"There is no step {name!r} to connect. {hint(name, known)}")
        self.steps[after].after = list(dict.fromkeys([*self.steps[after].after, before]))
        return self

    def set_retry_policy(self, step_type: str, policy: Retry) -> Self:
        """Set the retry policy of every step of a type that has none of its own."""
        _type_named(step_type)
        self._retries[step_type] = as_policy(policy)
        return self

    def build(self, name: str = "pipeline", *, retry: Retry = None) -> Pipeline:
        """Return the pipeline, or raise for a fault in its definition."""
        pipeline = Pipeline(name, self.stages(), retry=retry)
        pipeline.build_graph()
        return pipeline

    def stages(self) -> list[Stage]:
        """Return a stage for each step."""
        made = {name: self._stage(step) for name, step in self.steps.items()}
        known = {**self._beside, **made}
        return [
            _in_modes(step, _connected(made[name], [known[one] for one in step.after]))
            for name, step in self.steps.items()
        ]

    def _stage(self, step: Step) -> Stage:
        kind = _type_named(step.type)
        parameters = _configurable(kind.maker)
        config = {key: value for key, value in step.config.items() if key in parameters}
        options = {
            key: value for key, value in step.config.items() if key in OPTION_NAMES and key not in config
        }
        if kind.maker is Merge and step.after:
            config.setdefault("inputs", step.after)
        if step.type in self._retries:
            options.setdefault("retry", self._retries[step.type])
        rest = {key: value for key, value in step.config.items() if key not in config and key not in options}
        if rest and "**" in parameters:
            config |= {key: value for key, value in rest.items() if key not in _mode_keys()}
        elif rest:
            check_options(rest, {*parameters, *OPTION_NAMES, *_mode_keys()}, f"The step {step.name!r}")
        for missing in sorted(key for key, required in parameters.items() if required and key not in config):
            raise PipelineDefinitionError(f"The step {step.name!r} needs {missing!r} in its configuration.")
        chosen: dict[str, Any] = kind.options | options | {"name": step.name}
        made = _made(kind.maker, step.name, config).with_options(**chosen)
        made.made_from = Step(step.name, step.type, step.config | options, step.after)
        return made


def _type_named(name: str) -> StepType:
    if name not in step_types:
        from importlib.metadata import entry_points

        offered = entry_points(group=TYPES_GROUP)
        if name not in offered.names:
            raise PipelineDefinitionError(
                f"There is no step type {name!r}. {hint(name, {*step_types, *offered.names})}"
            )
        maker = offered[name].load()
        step_types.setdefault(name, StepType(maker))
    return step_types[name]


def _configurable(maker: Any) -> dict[str, bool]:
    """Return whether each parameter of a type's configuration is required. "**" stands for any other."""
    if isinstance(maker, Stage) and not isinstance(maker, FunctionStage):
        return {}
    found = {}
    for name, one in inspect.signature(getattr(maker, "__wrapped__", maker)).parameters.items():
        optional = one.default is not one.empty
        if one.kind is one.VAR_KEYWORD:
            found["**"] = False
        elif (
            one.kind is one.KEYWORD_ONLY
            or optional
            or (inspect.isclass(maker) and one.kind is not one.VAR_POSITIONAL)
        ):
            found[name] = not optional and name not in (*SPECIAL_INPUTS, "name")
    return found


def _made(maker: Any, name: str, config: dict[str, Any]) -> Stage:
    if inspect.isclass(maker):
        named = {"name": name} if "name" in _configurable(maker) else {}
        return cast(Stage, maker(**named, **config))
    made = maker.with_options() if isinstance(maker, Stage) else stage(maker)
    if isinstance(made, FunctionStage):
        defaults = {
            key: one.default
            for key, one in inspect.signature(made.__wrapped__).parameters.items()
            if one.kind is one.KEYWORD_ONLY and one.default is not one.empty
        }
        made.output, made.alias, made.config = name, None, defaults | config
    return made


def _connected(made: Stage, earlier: list[Stage]) -> Stage:
    """Give a function's sole positional parameter its predecessor's output, or else only order the two."""
    outputs = {
        output: one.name
        for one in earlier
        for output in (*one.outputs(), getattr(one, "alias", None))
        if output
    }
    if isinstance(made, FunctionStage):
        required = [name for name in made.inputs() if name not in SPECIAL_INPUTS]
        positional = required or [name for name in made.optional_inputs() if name not in SPECIAL_INPUTS]
        offered = [output for one in earlier for output in one.outputs()]
        if len(positional) == 1 and positional[0] not in outputs:
            if len(offered) > 1:
                raise PipelineDefinitionError(
                    f"The step {made.name!r} takes one input, but follows {offered}."
                    " Name its parameters after them, or put a merge step between."
                )
            made.renamed = dict(zip(positional, offered, strict=False))
    feeding = {outputs[name] for name in made.inputs() if name in outputs}
    after = [*dependencies_of(made), *(one.name for one in earlier if one.name not in feeding)]
    return made.with_options(depends_on=after)


def _modes() -> dict[str, Callable[..., Stage]]:
    from importlib.metadata import entry_points

    return {point.name: point.load() for point in entry_points(group=MODES_GROUP)}


def _mode_keys() -> Iterable[str]:
    return {
        key
        for name, wrap in _modes().items()
        for key in (name, *list(inspect.signature(wrap).parameters)[1:])
    }


def _in_modes(step: Step, made: Stage) -> Stage:
    """Wrap a stage in each mode that its configuration switches on, such as `delta_mode`."""
    if step.config.keys() <= {*OPTION_NAMES, *_configurable(step_types[step.type].maker)}:
        return made
    origin = made.made_from
    for name, wrap in _modes().items():
        given = {
            key: step.config[key]
            for key in list(inspect.signature(wrap).parameters)[1:]
            if key in step.config
        }
        if step.config.get(name):
            made = wrap(made, **given)
        elif given:
            raise PipelineDefinitionError(
                f"The step {step.name!r} sets {next(iter(given))}, which needs {name}: true."
            )
    made.made_from = origin
    return made
