"""The commands that make a graph: `build` and `init`."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import click

from factloom.build import build_knowledge_base
from factloom.build.config import FILE_NAME, write_template
from factloom.build.planning import Build, prepare
from factloom.build.presets import assemble
from factloom.cli.common import emit_json, json_option, plain, workspace_option
from factloom.cli.language import estimate_lines, model_options
from factloom.cli.running import EXIT_CODES, exit_code, follow, print_plan, print_problems, run_options
from factloom.cli.summary import summary
from factloom.engine import PipelineDefinitionError, RunOptions, RunRecord
from factloom.extract.local import DEFAULT_MIN_CONFIDENCE
from factloom.sources import SourceSpec


@click.command()
@click.argument("sources", nargs=-1)
@workspace_option
@click.option(
    "--config",
    type=click.Path(exists=True, dir_okay=False),
    help=f"The configuration.  [default: the one used before, or {FILE_NAME}]",
)
@click.option(
    "--urls",
    type=click.Path(exists=True, dir_okay=False),
    multiple=True,
    help="Read the URLs that FILE lists, one on each line.",
)
@click.option("--include", multiple=True, metavar="GLOB", help="Read only the files that match. Repeatable.")
@click.option("--exclude", multiple=True, metavar="GLOB", help="Leave out the files that match. Repeatable.")
@click.option(
    "--preset", metavar="NAME", help="fast (the default: a local model) or standard (a language model)."
)
@click.option(
    "--model", metavar="NAME", help="Another local model: a folder, or a name on the Hugging Face hub."
)
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    metavar="P",
    help=f"Keep claims at least this sure.  [default: {DEFAULT_MIN_CONFIDENCE}]",
)
@model_options
@click.option(
    "--terms", multiple=True, metavar="FILE", help="A list of terms to find as entities. Repeatable."
)
@click.option("--ontology", multiple=True, metavar="FILE", help="RDFS or OWL to infer with. Repeatable.")
@click.option("--watch", is_flag=True, help="Keep running, and build again whenever a source changes.")
@run_options
@json_option
def build(
    sources: tuple[str, ...],
    workspace: Path,
    config: str | None,
    urls: tuple[str, ...],
    watch: bool,
    options: RunOptions,
    dry_run: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """Add SOURCES (files, folders, globs or URLs) to the graph, and refresh those that it already has.

    The workspace remembers its sources and options, so `factloom build` alone brings it up to date. To drop a
    remembered file, pattern or model, give an empty one: --exclude ''.
    """
    if dry_run and watch:
        raise click.UsageError("--dry-run builds nothing, so there is nothing to --watch.")
    named: list[str | SourceSpec] = [*sources, *(SourceSpec(urls=file) for file in urls)]
    given = _with_language_model(_given(flags), workspace, config)

    def once() -> RunRecord:
        run = partial(build_knowledge_base, named, workspace, config, **{**given, **options})
        record = follow(lambda on_event: run(on_event=on_event).record)
        if as_json:
            emit_json(record.to_dict())
        else:
            print_problems(record)
            click.echo(plain("\n".join(summary(record, workspace, given))))
        return record

    if dry_run:
        _dry_run(prepare(named, workspace, config, given), workspace, options, as_json)
    elif watch:
        _watch(partial(prepare, named, workspace, config, given), workspace, once)
    else:
        raise SystemExit(exit_code(once()))


def _given(flags: dict[str, Any]) -> dict[str, Any]:
    """Return the flags that were given. An empty pattern, file or model stands for none."""
    given = {name: value for name, value in flags.items() if value not in (None, ())}
    given |= {name: tuple(filter(None, value)) for name, value in given.items() if isinstance(value, tuple)}
    if given.get("model") == "":  # but not a budget, which an unset variable of the shell must not lift
        given["model"] = None
    return given


def _with_language_model(flags: dict[str, Any], workspace: Path, config: str | None) -> dict[str, Any]:
    """Turn --llm-url and --llm-model into options. Either asks for the preset that uses them."""
    given = dict(flags)
    url, name = given.pop("llm_url", None), given.pop("llm_model", None)
    if (url or name) and given.setdefault("preset", "standard") == "fast":
        raise click.UsageError("--preset fast uses no language model. Leave out --llm-url and --llm-model.")
    if given.get("preset") == "standard" and not Path(given.get("model") or ".").is_dir():
        raise click.UsageError("--model is the local model. Name the language model with --llm-model.")
    if name:
        from factloom.build.asking import llm_with_model

        given["llm"] = llm_with_model(workspace, config, name)
    return given


def _watch(settle: Callable[[], Build], workspace: Path, once: Callable[[], RunRecord]) -> None:
    from factloom.build.watch import changes

    interrupted = EXIT_CODES["interrupted"]
    with suppress(KeyboardInterrupt):
        for _ in changes(settle, workspace):
            try:
                if exit_code(once()) == interrupted:
                    break
            except PipelineDefinitionError as error:  # as while the configuration is being edited
                click.echo(plain(f"Error: {error}"), err=True)
            click.echo("Watching for changes. Ctrl-C ends it.", err=True)
    raise SystemExit(interrupted)


def _dry_run(build: Build, workspace: Path, options: RunOptions, as_json: bool) -> None:
    from factloom.build.estimate import estimate

    plan = assemble(build.config).plan({"sources": build.wanted}, **options | {"workspace": workspace})
    unpaid = estimate(build.config, build.wanted, workspace, options) if "consult" in plan.stages else None
    if unpaid and as_json:
        emit_json(plan.to_dict() | {"estimate": unpaid})
        return
    print_plan(plan, as_json)
    if unpaid:
        click.echo("\n".join(estimate_lines(unpaid)))


@click.command()
@click.argument("sources", nargs=-1)
@click.option(
    "--config",
    default=FILE_NAME,
    show_default=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write.",
)
def init(sources: tuple[str, ...], config: Path) -> None:
    """Write a short, commented configuration that lists SOURCES."""
    write_template(config, sources)
    click.echo(plain(f"Wrote {config}. Edit it, then run `factloom build`."))
