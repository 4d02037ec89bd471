"""How stages depend on each other, and on what else they need."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from msgspec import Struct

from factloom.engine.errors import CyclicDependencyError, PipelineDefinitionError, hint
from factloom.engine.options import check_options
from factloom.engine.stage import (
    OPTION_NAMES,
    SPECIAL_INPUTS,
    Resource,
    Stage,
    Wrapped,
    body_of,
    declared,
    dependencies_of,
)
from factloom.engine.views import drawing

_FOR_ITEMS = ("concurrency", "rate", "batch", "checkpoint_interval")


class Wiring(Struct):
    """Where each thing that a stage or its resources name comes from."""

    produced: dict[str, tuple[str, str]] = {}
    """The stage that makes it, and its name there."""
    given: list[str] = []
    special: list[str] = []
    resources: dict[str, Resource] = {}
    after: list[str] = []


class DependencyGraph:
    """Explicit edges, and those inferred from inputs and outputs.

    `given` names the run's inputs. Without it, whatever no stage makes is taken to be one.
    """

    def __init__(
        self,
        stages: Iterable[Stage],
        resources: Mapping[str, Resource] | None = None,
        given: Collection[str] | None = None,
    ) -> None:
        self.stages = {stage.name: stage for stage in sorted(stages, key=lambda stage: stage.name)}
        self._resources, self._given = resources or {}, given
        for stage in self.stages.values():
            _check(stage)
        self.producers = _producers(self.stages.values())
        self._check_given()
        self._sources = _aliases(self.stages.values(), given or ()) | self.producers
        makers = {output: self.stages[name] for output, (name, _) in self._sources.items()}
        self.stages = {name: stage.placed(makers) for name, stage in self.stages.items()}
        self.wiring = {name: self._wire(stage) for name, stage in self.stages.items()}
        self.dependencies = {
            name: sorted({*wiring.after, *(producer for producer, _ in wiring.produced.values())})
            for name, wiring in self.wiring.items()
        }
        self.dependants: dict[str, list[str]] = {name: [] for name in self.stages}
        for before, after in self.edges:
            self.dependants[before].append(after)
        self._layers = self._sorted()

    @property
    def edges(self) -> list[tuple[str, str]]:
        """Each stage that must come before another, with that other."""
        return [(before, name) for name, earlier in self.dependencies.items() for before in earlier]

    def topological_layers(self) -> list[list[str]]:
        """Return the stages' names in layers, each of which needs only those before it."""
        return [list(layer) for layer in self._layers]

    def order(self) -> list[str]:
        """Return the stages' names in an order in which they could run."""
        return [name for layer in self._layers for name in layer]

    def to_text(self) -> str:
        """Return a line for each stage, with what it waits for."""
        return drawing.text(
            self._layers, {name: [*w.given, *self.dependencies[name]] for name, w in self.wiring.items()}
        )

    def to_dot(self) -> str:
        """Return the graph for Graphviz."""
        return drawing.dot(self.order(), self.edges)

    def to_mermaid(self) -> str:
        """Return the graph for Mermaid."""
        return drawing.mermaid(self.order(), self.edges)

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_svg_(self) -> str:
        return drawing.svg(self._layers, self.edges)

    def _check_given(self) -> None:
        for name in self.producers.keys() & {*(self._given or ()), *self._resources}:
            other = "a resource" if name in self._resources else "the run's inputs"
            raise PipelineDefinitionError(
                f"{name!r} comes from both the stage {self.producers[name][0]!r} and {other}."
            )

    def _wire(self, stage: Stage) -> Wiring:
        wiring = Wiring(after=dependencies_of(stage))
        for other in wiring.after:
            if other not in self.stages:
                raise PipelineDefinitionError(
                    f"{stage.name!r} depends on {other!r}, which is not a stage. {hint(other, self.stages)}"
                )
        self._connect(stage, stage, wiring, ())
        return wiring

    def _connect(self, stage: Stage, user: Stage | Resource, wiring: Wiring, path: tuple[str, ...]) -> None:
        required = user.inputs()
        for name in [*required, *user.optional_inputs()]:
            source = self._sources.get(name)
            if source and (name in self.producers or source[0] != stage.name):
                wiring.produced[name] = source
            elif name in (self._given or ()):
                wiring.given.append(name)
            elif found := self._resource(name, user):
                if name in path:
                    raise CyclicDependencyError([*path, name])
                wiring.resources[name] = found
                self._connect(stage, found, wiring, (*path, name))
            elif name in SPECIAL_INPUTS and (name != "key" or (user is stage and stage.each)):
                wiring.special.append(name)
            elif name in required:
                self._unknown(name, user)
                wiring.given.append(name)

    def _resource(self, name: str, user: Stage | Resource) -> Resource | None:
        body = body_of(user)
        above = user.above if isinstance(user, Wrapped) else {}
        beside = above.get(name) or getattr(body, "__globals__", {}).get(name)
        if name in self._resources or isinstance(beside, Resource):
            return self._resources.get(name, beside)
        return declared.get((body.__module__, name))

    def _unknown(self, name: str, user: Stage | Resource) -> None:
        if self._given is not None:
            known = {*self._sources, *self._given, *self._resources} - {user.name}
            raise PipelineDefinitionError(
                f"{user.name!r} needs {name!r}, which no stage makes and no input gives. {hint(name, known)}"
            )

    def _sorted(self) -> list[list[str]]:
        sorter, layers = TopologicalSorter(self.dependencies), []
        try:
            sorter.prepare()
        except CycleError as error:
            ring = error.args[1][:-1]
            first = ring.index(min(ring))
            raise CyclicDependencyError([*ring[first:], *ring[: first + 1]]) from None
        while ready := sorted(sorter.get_ready()):
            layers.append(ready)
            sorter.done(*ready)
        return layers


def _producers(stages: Iterable[Stage]) -> dict[str, tuple[str, str]]:
    producers: dict[str, tuple[str, str]] = {}
    for stage in stages:
        for output in stage.outputs():
            if output in producers:
                raise PipelineDefinitionError(
                    f"The stages {producers[output][0]!r} and {stage.name!r} both make {output!r}."
                )
            producers[output] = stage.name, output
    return producers


def _aliases(stages: Iterable[Stage], taken: Collection[str]) -> dict[str, tuple[str, str]]:
    named = [(alias, stage) for stage in stages if (alias := getattr(stage, "alias", None))]
    uses = Counter(alias for alias, _ in named)
    return {
        alias: (stage.name, stage.outputs()[0])
        for alias, stage in named
        if uses[alias] == 1 and alias not in taken
    }


def _check(stage: Stage) -> None:
    owner = f"The stage {stage.name!r}"
    check_options({name: getattr(stage, name) for name in OPTION_NAMES}, OPTION_NAMES, owner)
    if type(stage).run is Stage.run:
        raise PipelineDefinitionError(f"{owner} needs a run method.")
    for method in ("inputs", "outputs"):
        names = getattr(stage, method)() if callable(getattr(stage, method)) else None
        if not isinstance(names, Collection) or isinstance(names, str):
            raise PipelineDefinitionError(f"{owner} needs a method {method}() that returns a list of names.")
    if stage.each and (len(stage.outputs()) != 1 or not isinstance(stage.outputs(), Sequence)):
        raise PipelineDefinitionError(f"{owner} runs once for each item, so it must have one output.")
    for option in () if stage.each else _FOR_ITEMS:
        if getattr(stage, option) is not None:
            raise PipelineDefinitionError(f"{owner} runs once, so {option} would do nothing. Add each=True.")
