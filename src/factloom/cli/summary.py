"""What `build` says at its end: what was read, what the graph holds now, and what to type next."""

from __future__ import annotations

import os
import shlex
from collections.abc import Collection, Iterator
from pathlib import Path

from factloom.build import memory
from factloom.cli.common import DEFAULT_WORKSPACE, WORKSPACE_VARIABLE
from factloom.cli.display import count
from factloom.cli.language import spend_lines
from factloom.engine import RunRecord
from factloom.engine.views.record import StageRecord

_ENDINGS = {"interrupted": "was interrupted", "stopped": "was stopped"}
_FLAGS = ("include", "exclude", "preset", "model", "min_confidence", "budget", "terms", "ontology")


def summary(record: RunRecord, workspace: Path, given: Collection[str]) -> Iterator[str]:
    """Yield the lines that sum up a build, whose command line set the options in `given`."""
    is_default = workspace == Path(os.environ.get(WORKSPACE_VARIABLE, DEFAULT_WORKSPACE))
    where = "" if is_default else f" -w {shlex.quote(str(workspace))}"
    if flags := " ".join(_remembered_flags(workspace, given)):
        yield f"Remembered from an earlier build: {flags}"
    if record.status == "no_data" and not record.fields.get("version"):
        yield "No documents were found, so there is nothing to build."
        return
    yield "No documents are left." if record.status == "no_data" else _reading(record)
    yield from spend_lines(record.metrics)
    if "version" in record.fields:
        yield from _outcome(record, workspace, where)
    elif record.status in _ENDINGS or "publish" in record.stages:
        ending = _ENDINGS.get(record.status, "failed")
        yield f"The build {ending}, and published nothing. {record.reason or ''}".strip()
        yield f"Its work is saved. To go on: factloom build{where}"
    else:
        yield "Nothing was published, since the `publish` stage is left out."


def _remembered_flags(workspace: Path, given: Collection[str]) -> Iterator[str]:
    """Yield the options that shaped this build although neither its command line nor a file shows them."""
    options = memory.recall(workspace).options
    kept = {name: options[name] for name in _FLAGS if name not in given and options.get(name) is not None}
    for name, value in kept.items():
        for one in value if isinstance(value, list) else [value]:
            yield f"--{name.replace('_', '-')} {shlex.quote(str(one))}"


def _outcome(record: RunRecord, workspace: Path, where: str) -> Iterator[str]:
    yield _holdings(record)
    if not record.success:
        yield f"The run is {record.status}: see {workspace / 'report.md'}"
    if record.metrics.get("facts"):
        yield f"Next: factloom facts --limit 20{where}"


def _reading(record: RunRecord) -> str:
    extract = record.stages.get("extract", StageRecord())
    counts = {
        "new or changed": extract.computed,
        "reused": extract.reused,
        "failed": len({error.item for error in record.errors if error.item}),
        "skipped": len(record.skipped),
    }
    details = ", ".join(f"{number:,} {what}" for what, number in counts.items() if number)
    verb = "Read" if extract.computed or not extract.reused else "Kept"
    documents = count(extract.computed + extract.reused, "document")
    return f"{verb} {documents} in {record.seconds:.1f} s{f': {details}' if details else ''}."


def _holdings(record: RunRecord) -> str:
    number = {name: int(value) for name, value in record.metrics.items()}
    parts = [count(number["entities"], "entity"), count(number["facts"], "fact")]
    if (number.get("facts_added") or number.get("facts_removed")) and record.fields["version"] > 1:
        parts[-1] += f" (+{number['facts_added']:,} -{number['facts_removed']:,})"
    if number.get("conflicts"):
        parts.append(count(number["conflicts"], "conflict"))
    state = "is published" if "facts_added" in number else "is unchanged"
    return f"Version {record.fields['version']} {state}: {', '.join(parts)}."
