"""A pipeline: the definition, kept apart from the state of any run."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self, Unpack

from factloom.engine.errors import PipelineDefinitionError, hint
from factloom.engine.files import StrPath
from factloom.engine.graph import DependencyGraph
from factloom.engine.options import Retry, RunOptions, as_policy, check_options
from factloom.engine.retry import RetryPolicy
from factloom.engine.stage import Resource, Stage, dependencies_of, names_of

if TYPE_CHECKING:
    from factloom.engine.result import ExecutionResult
    from factloom.engine.run.handle import Run
    from factloom.engine.run.plan import Plan
    from factloom.engine.run.session import Session

Inputs = Mapping[str, Any] | None


class Pipeline:
    """Stages and resources, in any order. `inputs` are the defaults for those of a run."""

    def __init__(
        self,
        name: str = "pipeline",
        stages: Iterable[Stage | Resource] = (),
        *,
        retry: Retry = None,
        inputs: Inputs = None,
    ) -> None:
        if not isinstance(name, str):
            raise PipelineDefinitionError('A pipeline\'s name comes first: Pipeline("name", [stages]).')
        check_options({"retry": retry}, ["retry"], f"The pipeline {name!r}")
        self.name, self.retry, self.inputs = name, as_policy(retry), dict(inputs or {})
        self.stages: dict[str, Stage] = {}
        self.resources: dict[str, Resource] = {}
        for stage in stages:
            self.add_stage(stage)

    def add_stage(self, stage: Stage | Resource) -> Self:
        """Add a stage or a resource."""
        if not isinstance(stage, Stage | Resource):
            advice = "Make an instance of it." if isinstance(stage, type) else "Put @stage above it."
            raise PipelineDefinitionError(f"{getattr(stage, '__name__', stage)!r} is not a stage. {advice}")
        if not hasattr(stage, "name"):
            raise PipelineDefinitionError(f"The {type(stage).__name__} needs a name.")
        if stage.name in self.stages or stage.name in self.resources:
            raise PipelineDefinitionError(
                f"The pipeline already has something named {stage.name!r}: a duplicate name."
            )
        if isinstance(stage, Stage):
            self.stages[stage.name] = stage
        else:
            self.resources[stage.name] = stage
        return self

    def remove_stage(self, name: str) -> Self:
        """Take out a stage. Those that named it in `depends_on` now wait for what it waited for."""
        [name] = names_of(name)
        removed = self._take(name)
        for other, stage in self.stages.items():
            if name in (after := dependencies_of(stage)):
                linked = [one for one in after if one != name] + dependencies_of(removed)
                self.stages[other] = stage.with_options(depends_on=list(dict.fromkeys(linked)))
        return self

    def replace_stage(self, stage: Stage, name: str | None = None) -> Self:
        """Put a stage in the place of the one that has its name, or `name`."""
        old = self._take(*names_of(name or stage))
        new = stage.with_options(name=old.name)
        if hasattr(new, "alias") and hasattr(old, "alias"):
            vars(new).update(output=vars(old)["output"], alias=old.alias)
        return self.add_stage(new)

    def add_steps(self, steps: Iterable[Any], folder: StrPath = ".") -> Self:
        """Add steps as a pipeline file lists them. Python files that they name are found from `folder`."""
        from factloom.engine.steps.loading import add_steps

        add_steps(self, steps, folder)
        return self

    def build_graph(self) -> DependencyGraph:
        """Return the stages' dependencies, or raise for a fault in the definition."""
        return DependencyGraph(self.stages.values(), self.resources)

    def execute(self, inputs: Inputs = None, **options: Unpack[RunOptions]) -> ExecutionResult:
        """Run, reusing all that still holds. Raises for a wrong definition, and after Ctrl-C."""
        result = self._session(inputs, options).perform()
        if result.status == "interrupted":
            raise KeyboardInterrupt
        return result

    def start(self, inputs: Inputs = None, **options: Unpack[RunOptions]) -> Run:
        """Run in the background."""
        from factloom.engine.run.handle import Run

        return Run(self._session(inputs, options))

    def plan(self, inputs: Inputs = None, **options: Unpack[RunOptions]) -> Plan:
        """Return what a run would do and why. Only stages marked `preview` run, and nothing is saved."""
        session = self._session(inputs, options, dry_run=True)
        if session.perform().status == "interrupted":
            raise KeyboardInterrupt
        return session.plan

    def save(self, path: StrPath) -> None:
        """Write the pipeline as YAML or JSON, going by the file's name."""
        from factloom.engine.steps.saving import save

        save(self, path)

    @staticmethod
    def load(path: StrPath) -> Pipeline:
        """Read a pipeline from a YAML, JSON or Python file."""
        from factloom.engine.steps.loading import load

        return load(path)

    def __repr__(self) -> str:
        return f"Pipeline({self.name!r}, [{', '.join(self.stages)}])"

    def _repr_svg_(self) -> str:
        return self.build_graph()._repr_svg_()

    def _take(self, name: str) -> Stage:
        if name not in self.stages:
            raise PipelineDefinitionError(f"The pipeline has no stage {name!r}. {hint(name, self.stages)}")
        return self.stages.pop(name)

    def _session(self, inputs: Inputs, options: RunOptions, dry_run: bool = False) -> Session:
        from factloom.engine.items import Items
        from factloom.engine.run.session import Session

        if isinstance(inputs, Items) or not isinstance(inputs, Mapping | None):
            raise PipelineDefinitionError(
                'A run\'s inputs are given by name: execute({"file": files("notes")}).'
            )
        given = self.inputs | dict(inputs or {})
        graph = DependencyGraph(self.stages.values(), self.resources, given)
        return Session(self.name, graph, self.retry or RetryPolicy(), given, options, dry_run)
