"""A ready stage that joins the results of parallel stages."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

from factloom.engine.errors import FatalError
from factloom.engine.items import Contents, Items
from factloom.engine.notes import warn
from factloom.engine.reuse.code import digest
from factloom.engine.stage import PipelineContext, Stage, StageResult


class Merge(Stage):
    """Joins `inputs` in the order of their stages' priority, highest first, and then of their names.

    Sequences are joined without repeats. Of mappings and `Items`, the first to hold a key wins, and a
    clash is a warning.
    """

    def __init__(self, name: str, inputs: Iterable[str | Stage]) -> None:
        self.name = name
        self.sources = sorted(one.outputs()[0] if isinstance(one, Stage) else one for one in inputs)

    def inputs(self) -> Sequence[str]:
        return self.sources

    def outputs(self) -> Sequence[str]:
        return [self.name]

    def placed(self, producers: Mapping[str, Stage]) -> Stage:
        ordered = self.with_options()
        ordered.sources = sorted(self.sources, key=lambda one: -getattr(producers.get(one), "priority", 0))
        return ordered

    def run(self, context: PipelineContext) -> StageResult:
        values = {name: context[name] for name in self.sources if context[name] is not None}
        values = {name: value for name, value in values.items() if not _is_nothing(value)} or values
        return StageResult({self.name: _merged(values)})


def _is_nothing(value: Any) -> bool:
    return isinstance(value, Items) and value.contents == Contents()


def _merged(values: dict[str, Any]) -> Any:
    parts = list(values.values())
    if parts and all(isinstance(part, Items) for part in parts):
        _report_clashes({name: part.fingerprints for name, part in values.items()})
        contents = Contents()
        for part in parts:
            contents = part.contents | contents
        return Items.of(lambda: contents)
    if parts and all(isinstance(part, Mapping) for part in parts):
        _report_clashes(
            {name: {key: digest(one) for key, one in part.items()} for name, part in values.items()}
        )
        return {key: next(other[key] for other in parts if key in other) for part in parts for key in part}
    if all(isinstance(part, list | tuple | Set) for part in parts):
        ordered = [sorted(part, key=digest) if isinstance(part, Set) else part for part in parts]
        return list({_identity(member): member for part in ordered for member in part}.values())
    kinds = ", ".join(f"{name} is a {type(value).__name__}" for name, value in values.items())
    raise FatalError(f"It joins either sequences or mappings, but {kinds}.")


def _identity(member: Any) -> str:
    return digest(sorted(member.items(), key=repr) if isinstance(member, dict) else member)


def _report_clashes(digests: dict[str, Mapping[Any, str]]) -> None:
    first: dict[Any, tuple[str, str]] = {}
    for name, part in digests.items():
        for key, found in part.items():
            winner, kept = first.setdefault(key, (name, found))
            if kept != found:
                warn(f"{winner} and {name} clash on {key!r}. The value from {winner} is kept.")
