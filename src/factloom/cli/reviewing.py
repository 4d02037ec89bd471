"""The commands with which a user checks a graph and overrules it: `conflicts`, `correct` and `forget`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import click

import factloom
from factloom.cli import display
from factloom.cli.common import emit_json, json_option, print_all, workspace_option
from factloom.cli.opening import graph_options, limit_option
from factloom.knowledge import KnowledgeBase, corrections
from factloom.knowledge.corrections import Reference, Statement
from factloom.knowledge.deciding import Kind
from factloom.records import Conflict, Proof


@click.command()
@graph_options
@limit_option
@json_option
def conflicts(kb: KnowledgeBase, limit: int | None, as_json: bool) -> None:
    """List the facts that cannot all be true, with the evidence for each side.

    The preferred side is the one that you chose with `correct prefer`, else the one from the source that
    comes first in `priority`, else the one that more independent sources state.
    """
    found = islice(kb.iter_conflicts(), limit)
    print_all(found, as_json, lambda conflict: _conflict_lines(kb, conflict), "There are no conflicts.")


def _conflict_lines(kb: KnowledgeBase, conflict: Conflict) -> Iterator[str]:
    yield click.style(display.line(f"{conflict.subject.label}: {conflict.predicate.label}"), bold=True)
    yield display.dim(display.line(conflict.reason))
    for fact in conflict.facts:
        proof = kb.why(fact.id) if fact.inferred else None
        lines = display.proof_lines(proof) if isinstance(proof, Proof) else display.fact_lines(fact)
        yield ("  ✓ " if fact.id == conflict.preferred else "    ") + next(lines)
        yield from ("    " + line for line in lines)
    yield ""


@click.group()
def correct() -> None:
    """Overrule the graph. Decisions are kept in corrections.yaml, and hold in every later build."""


def _decision(command: Callable[..., None]) -> click.Command:
    undo = click.option("--undo", is_flag=True, help="Take this decision back.")
    return correct.command()(workspace_option(undo(json_option(command))))


@_decision
@click.argument("names", nargs=-1, required=True)
def same(names: tuple[str, ...], **options: Any) -> None:
    """Join NAMES (or IRIs) into one entity, which takes the first."""
    _decide("same", *names, **options)


@_decision
@click.argument("name")
@click.argument("other", required=False)
@click.option("--source", metavar="SOURCE", help="The one source that means something else by the last name.")
def different(name: str, other: str | None, source: str | None, **options: Any) -> None:
    """Keep two names (or IRIs) apart. With --source and one NAME, that source means something else by it."""
    if not other and not source:
        raise click.UsageError("Give a second name, or the --source that means something else by this one.")
    _decide("different", name, Reference(other or name, source=source), **options)


@_decision
@click.argument("ids", nargs=-1, required=True)
def reject(ids: tuple[str, ...], **options: Any) -> None:
    """Take wrong facts out of the graph. What was inferred from these IDS alone goes too."""
    _decide("reject", *ids, **options)


@_decision
@click.argument("ids", nargs=-1, required=True)
def prefer(ids: tuple[str, ...], **options: Any) -> None:
    """Choose the side of a conflict to believe. Give the IDS of its facts."""
    _decide("prefer", *ids, **options)


def _decide(kind: Kind, *about: str | Reference, workspace: Path, undo: bool, as_json: bool) -> None:
    with KnowledgeBase(workspace) as kb:
        before = kb.version
    version = factloom.correct(kind, *about, workspace=workspace, undo=undo)
    if as_json:
        emit_json({"version": version})
    elif version == before:
        click.echo(f"Saved. Version {before.id} is unchanged.")
    elif version:
        facts = display.count(version.facts, "fact")
        click.echo(f"Saved. Version {version.id} has {facts} (+{version.added:,} -{version.removed:,}).")
    else:
        click.echo("Saved. The next build applies it.")


@correct.command("list")
@workspace_option
@json_option
def list_decisions(workspace: Path, as_json: bool) -> None:
    """List the decisions."""
    KnowledgeBase(workspace).close()  # a mistyped workspace must not pass for one with no decisions
    held = corrections.load(workspace)
    records = ({kind: decision} for kind in held.__struct_fields__ for decision in getattr(held, kind))
    print_all(records, as_json, _decision_lines, "There are no decisions.")


def _decision_lines(record: dict[str, Statement | tuple[str | Reference, ...]]) -> Iterator[str]:
    for kind, decision in record.items():
        if isinstance(decision, Statement):
            says = decision.says or f"{decision.subject} {decision.predicate} {decision.object}"
            yield display.line(f"{kind} {decision.id} {says}")
        else:
            yield display.line(" ".join([kind, *(str(Reference.of(name)) for name in decision)]))


@click.command()
@click.argument("sources", nargs=-1, required=True)
@workspace_option
@json_option
def forget(sources: tuple[str, ...], workspace: Path, as_json: bool) -> None:
    """Erase SOURCES (files, folders or URLs) from the workspace, history included. Your files stay.

    Later builds leave them out until you name them again.
    """
    erased = factloom.forget(sources, workspace)
    if as_json:
        emit_json({"forgotten": erased})
    else:
        click.echo(f"Erased {display.count(len(erased), 'document')} from every version.")
