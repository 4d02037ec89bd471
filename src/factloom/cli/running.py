"""What `build` and `run` share: their options, following a run, and saying how it went."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from functools import wraps
from pathlib import Path
from typing import Any

import click

from factloom.cli.common import emit_json, plain
from factloom.engine import Event, Plan, RunOptions, RunRecord
from factloom.engine.views.record import ErrorRecord, SkipRecord
from factloom.engine.views.report import MEANINGS, duration

MOST_SHOWN = 10
EXIT_CODES = {"failed": 1, "degraded": 3, "interrupted": 130, "stopped": 130}
_COLOURS = {"completed": "green", "degraded": "yellow", "failed": "red", "interrupted": "yellow"}
_OPTIONS = [
    click.option(
        "--workers",
        "max_workers",
        type=click.IntRange(1),
        metavar="N",
        help="Worker processes.  [default: one for each core]",
    ),
    click.option(
        "--timeout",
        type=click.FloatRange(0, min_open=True),
        metavar="S",
        help="Seconds for each item.  [default: 600]",
    ),
    click.option("--fail-fast", is_flag=True, help="Stop at the first error."),
    click.option("--dry-run", is_flag=True, help="Say what would run and why, and change nothing."),
    click.option("--force", multiple=True, metavar="STAGE", help="Compute this stage again. Repeatable."),
    click.option("--retry-failed", is_flag=True, help="Also try the items that were set aside."),
    click.option(
        "--report", type=click.Path(dir_okay=False, path_type=Path), help="Write the report here too."
    ),
    click.option("--cluster", metavar="ADDRESS", help="Run items on this Dask scheduler."),
]


def run_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of a run, as its parameters `options` and `dry_run`."""

    @wraps(command)
    def gathered(**given: Any) -> None:
        names = [name for name in RunOptions.__annotations__ if name in given and name != "workspace"]
        options = {name: value for name in names if (value := given.pop(name))}
        command(options=options, **given)

    for option in reversed(_OPTIONS):
        gathered = option(gathered)
    return gathered


def follow(perform: Callable[[Callable[[Event], None]], object]) -> RunRecord:
    """Call `perform` with a listener, show its progress on standard error, and return the run's record."""
    record = RunRecord()
    if sys.stderr.isatty():
        from factloom.cli.progress import ProgressBars

        display: Any = ProgressBars(record)
    else:
        display = nullcontext()
    try:
        with display:
            perform(record.apply)
    except KeyboardInterrupt:
        record.status = "interrupted"
    return record


def exit_code(record: RunRecord) -> int:
    return EXIT_CODES.get(record.status, 0)


def print_record(record: RunRecord, as_json: bool = False) -> None:
    """Print a run's stages, its problems and how it ended."""
    if as_json:
        emit_json(record.to_dict())
        return
    width = max(map(len, ["stage", *record.stages]))
    click.secho(
        f"{'stage':<{width}}  {'status':<11}{'items':>9}{'computed':>10}{'reused':>9}{'failed':>8}  time",
        dim=True,
    )
    for name, one in record.stages.items():
        status = click.style(f"{one.status:<11}", fg=_COLOURS.get(one.status))
        counts = f"{one.items:>9,}{one.computed:>10,}{one.reused:>9,}{one.failed:>8,}"
        click.echo(f"{plain(name):<{width}}  {status}{counts}  {duration(one.seconds)}")
    print_problems(record)
    status = click.style(record.status, fg=_COLOURS.get(record.status), bold=True)
    meaning = " ".join(filter(None, [record.reason, MEANINGS.get(record.status)]))
    click.echo(
        f"{plain(record.pipeline)}: {status} after {duration(record.seconds)}. {plain(meaning)}".rstrip()
    )


def print_problems(record: RunRecord | Plan) -> None:
    """Print what failed, what was skipped and the warnings, each with its cause."""
    _print_some("Failed", "red", [_error_line(error) for error in record.errors])
    _print_some("Skipped", None, _skip_lines(record.skipped))
    _print_some("Warnings", "yellow", record.warnings)


def print_plan(plan: Plan, as_json: bool = False) -> None:
    """Print what a dry run found."""
    if as_json:
        emit_json(plan.to_dict())
        return
    click.echo(plain(str(plan)))
    print_problems(plan)


def _error_line(error: ErrorRecord) -> str:
    return f"{error.item} ({error.stage}): {error.error}" if error.item else f"{error.stage}: {error.error}"


def _skip_lines(skipped: Iterable[SkipRecord]) -> list[str]:
    return [f"{skip.item}: {skip.reason}" for skip in skipped]


def _print_some(title: str, colour: str | None, lines: Sequence[str]) -> None:
    if lines:
        click.secho(f"{title} ({len(lines):,}):", fg=colour, bold=True)
    for line in lines[:MOST_SHOWN]:
        click.echo(f"  {plain(' '.join(line.split()))}")
    if len(lines) > MOST_SHOWN:
        click.echo(f"  and {len(lines) - MOST_SHOWN:,} more, which report.md in the workspace lists")
