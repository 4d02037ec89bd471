"""The commands that read a graph."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from itertools import islice

import click

from factloom.cli import display
from factloom.cli.common import emit_json, json_option, plain, print_all
from factloom.cli.opening import graph_options, limit_option, words_argument
from factloom.knowledge import KnowledgeBase
from factloom.records import Change, Entity, Version


@click.command()
@words_argument("term", required=False)
@graph_options
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    default=0.0,
    metavar="P",
    help="Leave out facts less sure than P.",
)
@click.option(
    "--inferred/--asserted", default=None, help="Only inferred facts, or only those that a source states."
)
@limit_option
@json_option
def facts(
    kb: KnowledgeBase,
    term: str | None,
    min_confidence: float,
    inferred: bool | None,
    limit: int | None,
    as_json: bool,
) -> None:
    """List the facts about TERM (a name, some words of one, or an IRI), or all facts."""
    found = kb.iter_facts(term, min_confidence=min_confidence, inferred=inferred)
    is_filtered = bool(min_confidence) or inferred is not None or limit == 0
    print_all(islice(found, limit), as_json, display.fact_lines, lambda: _if_no_facts(kb, term, is_filtered))


def _if_no_facts(kb: KnowledgeBase, term: str | None, is_filtered: bool) -> str:
    if is_filtered:
        return f"No fact{f' about {term!r}' if term else ''} passes these options."
    if term is None:
        return "The graph has no facts."
    if kb.entities(term, limit=1):
        return (
            f"The sources mention {term!r}, but gave no fact about it. `factloom search` finds the passages."
        )
    return f"No facts about {term!r}. `factloom entities` lists the names."


@click.command()
@words_argument("term", required=False)
@graph_options
@limit_option
@json_option
def entities(kb: KnowledgeBase, term: str | None, limit: int | None, as_json: bool) -> None:
    """List the entities that TERM (a name, some words of one, or an IRI) refers to, or all entities."""
    none = f"No entity has a name like {term!r}." if term is not None else "The graph has no entities."
    print_all(islice(kb.iter_entities(term), limit), as_json, lambda e: [display.entity_line(e)], none)


@click.command()
@words_argument("id")
@graph_options
@json_option
def why(kb: KnowledgeBase, id: str, as_json: bool) -> None:
    """Show the quotes or proof of the fact ID. Given an entity's IRI or name, show why its names are one."""
    found = kb.why(id)
    if as_json:
        emit_json(found)
    else:
        lines = display.entity_lines(found) if isinstance(found, Entity) else display.proof_lines(found)
        click.echo("\n".join(lines))


@click.command()
@click.argument("source")
@graph_options
@json_option
def text(kb: KnowledgeBase, source: str, as_json: bool) -> None:
    """Print SOURCE as it was read. The `start` and `end` of evidence count the characters of this text."""
    content = kb.text(source)
    if as_json:
        emit_json({"source": source, "text": content})
    elif sys.stdout.isatty():
        click.echo(plain(content))
    else:
        sys.stdout.buffer.write(content.encode())


@click.command()
@graph_options
@json_option
def sources(kb: KnowledgeBase, as_json: bool) -> None:
    """List the sources in the graph."""
    records = ({"source": key} for key in kb.sources())
    print_all(records, as_json, lambda record: [display.line(record["source"])], "The graph has no sources.")


@click.command()
@graph_options
@json_option
def versions(kb: KnowledgeBase, as_json: bool) -> None:
    """List the published versions of the graph."""
    print_all(kb.versions(), as_json, _version_lines, "No version has been published.")


def _version_lines(version: Version) -> Iterator[str]:
    sizes = (version.sources, "source"), (version.entities, "entity"), (version.facts, "fact")
    counts = ", ".join(display.count(*size) for size in sizes)
    yield f"{version.id:>4}  {version.time}  {counts}  (+{version.added:,} -{version.removed:,})"


@click.command()
@click.argument("base", type=click.IntRange(0), required=False)
@click.argument("target", type=click.IntRange(0), required=False)
@graph_options
@json_option
def diff(kb: KnowledgeBase, base: int | None, target: int | None, as_json: bool) -> None:
    """List the facts removed and added from version BASE to TARGET: by default, the last two."""
    print_all(kb.iter_diff(base, target), as_json, _change_lines, "These versions have the same facts.")


def _change_lines(change: Change) -> Iterator[str]:
    sign = click.style("+ ", fg="green") if change.change == "added" else click.style("- ", fg="red")
    first, *rest = display.fact_lines(change.fact, "  ")
    yield from (sign + first.lstrip(), *rest)
