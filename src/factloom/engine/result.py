"""What a run gives back."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from factloom.engine.depth import Depth
from factloom.engine.events import RunStatus
from factloom.engine.views.record import ErrorRecord, RunRecord, SkipRecord, StageRecord
from factloom.engine.views.report import duration, markdown
from factloom.engine.work.outputs import value_of
from factloom.engine.work.tasks import Output


class Outputs(Mapping[str, Any]):
    """A run's outputs by name, each loaded when it is first asked for."""

    def __init__(self, outputs: dict[str, Output], aliases: dict[str, str]) -> None:
        self._outputs, self._aliases = outputs, aliases
        self._loaded: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        name = name if name in self._outputs else self._aliases.get(name, name)
        if name not in self._loaded:
            self._loaded[name] = value_of(self._outputs[name])
        return self._loaded[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._outputs)

    def __len__(self) -> int:
        return len(self._outputs)

    def __repr__(self) -> str:
        return repr(dict(self))


class ExecutionResult:
    """How a run went, and what it made. A failed run is a value too."""

    def __init__(self, record: RunRecord, outputs: Outputs, final: list[str], workspace: Path) -> None:
        self.record, self.outputs, self._final = record, outputs, final
        self.status: RunStatus = record.status
        self.success: bool = record.success
        self.success_rate: float = record.success_rate
        self.stages: dict[str, StageRecord] = record.stages
        self.errors: list[ErrorRecord] = record.errors
        self.skipped: list[SkipRecord] = record.skipped
        self.warnings: list[str] = record.warnings
        self.depth: Depth | None = record.depth
        self.metrics: dict[str, float] = {"seconds": record.seconds, **record.metrics}
        self.metadata: dict[str, Any] = {
            "pipeline": record.pipeline,
            "workspace": workspace,
            "started": record.started,
            "resumed": record.resumed,
            **record.fields,
        }

    @property
    def output(self) -> Any:
        """The final stage's value, or a dict by name where several are final. None if it has none."""
        if len(self._final) == 1:
            return self.outputs.get(self._final[0])
        return {name: self.outputs[name] for name in self._final if name in self.outputs}

    def __repr__(self) -> str:
        errors = [
            f"  {error.stage}{f' [{error.item}]' if error.item else ''}: {error.error}"
            for error in self.errors[:5]
        ]
        more = [f"  and {len(self.errors) - 5:,} more errors"] if len(self.errors) > 5 else []
        return "\n".join(
            [f"<{self.record.pipeline}: {self.status} in {duration(self.record.seconds)}>", *errors, *more]
        )

    def _repr_markdown_(self) -> str:
        return markdown(self.record)
