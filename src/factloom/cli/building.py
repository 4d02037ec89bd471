"""The commands that make a graph: `build` and `init`."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Iterator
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
from factloom.cli.display import count
from factloom.cli.language import estimate_lines, model_options, spend_lines
from factloom.cli.running import exit_code, follow, print_plan, print_problems, run_options
from factloom.engine import PipelineDefinitionError, RunOptions, RunRecord
from factloom.engine.views.record import StageRecord
from factloom.sources import SourceSpec

_ENDS = {"interrupted": "was interrupted", "stopped": "was stopped"}


def _files(name: str, help: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(name, type=click.Path(exists=True, dir_okay=False), multiple=True, help=help)


@click.command()
@click.argument("sources", nargs=-1)
@workspace_option
@click.option(
    "--config",
    type=click.Path(exists=True, dir_okay=False),
    help=f"The configuration.  [default: the one used before, or {FILE_NAME}]",
)
@_files("--urls", "Read the URLs that FILE lists, one on each line.")
@click.option("--include", multiple=True, metavar="GLOB", help="Read only the files that match.")
@click.option("--exclude", multiple=True, metavar="GLOB", help="Leave out the files that match.")
@click.option("--preset", metavar="NAME", help="fast (a local model) or standard (a language model).")
@click.option(
    "--model", metavar="NAME", help="Another local model: a folder, or a name on the Hugging Face hub."
)
@click.option(
    "--min-confidence", type=click.FloatRange(0, 1), metavar="P", help="Keep claims at least this sure."
)
@model_options
@_files("--terms", "A list of terms to find as entities.")
@_files("--ontology", "RDFS or OWL to infer with.")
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

    The workspace remembers its sources and options, so `factloom build` alone brings it up to date.
    """
    named: list[str | SourceSpec] = [*sources, *(SourceSpec(urls=file) for file in urls)]
    given = {key: value for key, value in flags.items() if value not in (None, ())}
    given = _with_language_model(given, workspace, config)

    def once() -> RunRecord:
        run = partial(build_knowledge_base, named, workspace, config, **{**given, **options})
        record = follow(lambda on_event: run(on_event=on_event).record)
        _report(record, workspace, as_json)
        return record

    if dry_run:
        _dry_run(prepare(named, workspace, config, given), workspace, options, as_json)
    elif watch:
        _watch(partial(prepare, named, workspace, config, given), workspace, once)
    else:
        raise SystemExit(exit_code(once()))


def _with_language_model(flags: dict[str, Any], workspace: Path, config: str | None) -> dict[str, Any]:
    """Turn --llm-url and --llm-model into options. Either asks for the preset that uses them."""
    given = dict(flags)
    url, name = given.pop("llm_url", None), given.pop("llm_model", None)
    if (url or name) and given.setdefault("preset", "standard") == "fast":
        raise click.UsageError("--preset fast uses no language model. Leave out --llm-url and --llm-model.")
    if given.get("preset") == "standard" and not Path(given.get("model", ".")).is_dir():
        raise click.UsageError("--model is the local model. Name the language model with --llm-model.")
    if name:
        from factloom.build.asking import llm_with_model

        given["llm"] = llm_with_model(workspace, config, name)
    return given


def _watch(settle: Callable[[], Build], workspace: Path, once: Callable[[], RunRecord]) -> None:
    from factloom.build.watch import changes

    with suppress(KeyboardInterrupt):
        for _ in changes(settle, workspace):
            try:
                if exit_code(once()) == 130:
                    break
            except PipelineDefinitionError as error:  # as while the configuration is being edited
                click.echo(plain(f"Error: {error}"), err=True)
            click.echo("Watching for changes. Ctrl-C ends it.", err=True)
    raise SystemExit(130)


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


def _report(record: RunRecord, workspace: Path, as_json: bool) -> None:
    if as_json:
        emit_json(record.to_dict())
    else:
        print_problems(record)
        click.echo(plain("\n".join(_summary(record, workspace))))


def _summary(record: RunRecord, workspace: Path) -> Iterator[str]:
    """Say what was read, reused and failed, what the graph holds now, and what to type next."""
    where = "" if workspace == _default_workspace() else f" -w {shlex.quote(str(workspace))}"
    if record.status == "no_data" and not record.fields.get("version"):
        yield "No documents were found, so there is nothing to build."
        return
    yield "No documents are left." if record.status == "no_data" else _reading(record)
    yield from spend_lines(record.metrics)
    if "version" not in record.fields:
        ending = _ENDS.get(record.status, "failed")
        yield f"The build {ending}, and published nothing. {record.reason or ''}".strip()
        yield f"Its work is saved. To go on: factloom build{where}"
        return
    yield _holdings(record)
    if not record.success:
        yield f"The run is {record.status}: see {workspace / 'report.md'}"
    if record.metrics.get("facts"):
        yield f"Next: factloom facts --limit 20{where}"


def _default_workspace() -> Path:
    return Path(os.environ.get("FACTLOOM_WORKSPACE", ".factloom"))


def _reading(record: RunRecord) -> str:
    extract = record.stages.get("extract", StageRecord())
    counts = {
        "new or changed": extract.computed,
        "reused": extract.reused,
        "failed": len({error.item for error in record.errors if error.item}),
        "skipped": len(record.skipped),
    }
    details = ", ".join(f"{number:,} {what}" for what, number in counts.items() if number)
    read = count(extract.computed + extract.reused, "document")
    return f"Read {read} in {record.seconds:.1f} s{f': {details}' if details else ''}."


def _holdings(record: RunRecord) -> str:
    number = {name: int(value) for name, value in record.metrics.items()}
    parts = [count(number["entities"], "entity"), count(number["facts"], "fact")]
    if (number.get("facts_added") or number.get("facts_removed")) and record.fields["version"] > 1:
        parts[-1] += f" (+{number['facts_added']:,} -{number['facts_removed']:,})"
    if number.get("conflicts"):
        parts.append(count(number["conflicts"], "conflict"))
    state = "is published" if "facts_added" in number else "is unchanged"
    return f"Version {record.fields['version']} {state}: {', '.join(parts)}."


@click.command()
@click.argument("sources", nargs=-1)
@click.option(
    "--config",
    default=FILE_NAME,
    show_default=True,
    type=click.Path(path_type=Path),
    help="The file to write.",
)
def init(sources: tuple[str, ...], config: Path) -> None:
    """Write a short, commented configuration that lists SOURCES."""
    write_template(config, sources)
    click.echo(plain(f"Wrote {config}. Edit it, then run `factloom build`."))
