"""The commands that run, draw, watch and steer any pipeline."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout
from pathlib import Path

import click

from factloom import engine
from factloom.cli.common import emit_json, json_option, plain, workspace_option
from factloom.cli.group import UserError
from factloom.cli.running import exit_code, follow, print_plan, print_record, run_options
from factloom.engine import Pipeline, RunOptions

file_argument = click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))


def _pairs(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[list[str]]:
    for pair in given:
        if "=" not in pair:
            raise click.BadParameter(f"{pair!r} is not NAME=VALUE.")
    return [pair.split("=", 1) for pair in given]


@click.command()
@file_argument
@click.option(
    "--input", "values", multiple=True, callback=_pairs, metavar="NAME=TEXT", help="An input. Repeatable."
)
@click.option(
    "--files",
    "paths",
    multiple=True,
    callback=_pairs,
    metavar="NAME=PATH",
    help="An input of files. Repeatable.",
)
@run_options
@workspace_option
@json_option
def run(
    file: Path,
    values: list[list[str]],
    paths: list[list[str]],
    options: RunOptions,
    dry_run: bool,
    workspace: Path,
    as_json: bool,
) -> None:
    """Run the pipeline in FILE: Python, YAML or JSON."""
    inputs = dict(values) | {
        name: engine.files(path for other, path in paths if other == name) for name, _ in paths
    }
    options["workspace"] = workspace
    with redirect_stdout(sys.stderr):  # what a stage prints is not the result
        pipeline = Pipeline.load(file)
        if dry_run:
            plan = pipeline.plan(inputs, **options)
        else:
            record = follow(lambda listener: pipeline.execute(inputs, **(options | {"on_event": listener})))
    if dry_run:
        print_plan(plan, as_json)
    else:
        print_record(record, as_json)
        sys.exit(exit_code(record))


@click.command()
@file_argument
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "dot", "mermaid"]),
    default="text",
    show_default=True,
    help="How to draw it.",
)
@workspace_option
@json_option
def graph(file: Path, form: str, workspace: Path, as_json: bool) -> None:
    """Draw the pipeline in FILE."""
    with redirect_stdout(sys.stderr):
        stages = Pipeline.load(file).build_graph()
    if as_json:
        emit_json({"layers": stages.topological_layers(), "edges": stages.edges})
    else:
        click.echo(
            plain({"text": stages.to_text, "dot": stages.to_dot, "mermaid": stages.to_mermaid}[form]())
        )


@click.command()
@workspace_option
@json_option
def status(workspace: Path, as_json: bool) -> None:
    """Show the live run, or the last one."""
    record = engine.read_status(workspace)
    if record is None:
        raise UserError(
            f"Nothing has run in {workspace}. Start with `factloom build`, or name a workspace with -w."
        )
    print_record(record, as_json)


@click.command()
@workspace_option
def pause(workspace: Path) -> None:
    """Pause the live run. What is in flight finishes."""
    engine.steer(workspace, "pause")
    click.echo("Paused. `factloom resume` carries on.")


@click.command()
@workspace_option
def resume(workspace: Path) -> None:
    """Resume a paused run."""
    engine.steer(workspace, "resume")
    click.echo("Resumed.")


@click.command()
@workspace_option
def stop(workspace: Path) -> None:
    """Stop the live run, keeping its work."""
    engine.steer(workspace, "stop")
    click.echo("Stopped. Its own command carries on from here.")


@click.command()
@workspace_option
@json_option
def prune(workspace: Path, as_json: bool) -> None:
    """Drop the saved results that the last run of each pipeline did not use."""
    pruned = engine.prune(workspace)
    if as_json:
        emit_json(pruned._asdict())
    else:
        click.echo(
            f"Dropped {pruned.results:,} saved results, and freed {pruned.freed / (1 << 20):,.1f} MiB."
        )
