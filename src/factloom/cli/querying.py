"""The commands that hand the graph to other tools: `query` and `export`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path

import click

from factloom.cli import display
from factloom.cli.common import emit_json, json_option, plain
from factloom.cli.opening import graph_options
from factloom.knowledge import KnowledgeBase
from factloom.knowledge.dataset import PREFIXES
from factloom.knowledge.export import FORMATS
from factloom.knowledge.sparql import DEFAULT_TIMEOUT, MEDIA_TYPES, QueryResult
from factloom.knowledge.terms import Term

_WIDEST_COLUMN = 60

query_timeout_option = click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=DEFAULT_TIMEOUT,
    show_default=True,
    metavar="S",
    help="Stop a SPARQL query after S seconds.",
)


@click.command(epilog=f"These prefixes are ready: {' '.join(PREFIXES)}.")
@click.argument("sparql")
@graph_options
@click.option(
    "--format",
    type=click.Choice(["table", *MEDIA_TYPES]),
    default="table",
    metavar="NAME",
    help=f"table, the default, or one of: {', '.join(MEDIA_TYPES)}.",
)
@query_timeout_option
@click.option("--json", "as_json", is_flag=True, help="The same as --format json: the W3C results format.")
def query(kb: KnowledgeBase, sparql: str, format: str, timeout: float, as_json: bool) -> None:
    """Answer a SPARQL 1.1 query. SPARQL is the query itself, a .rq file, or - for standard input.

    \b
    factloom query 'SELECT ?name { [] wdt:P19 [ rdfs:label ?name ] }'
    """
    text = _query_text(sparql)
    result = kb.query(text, timeout=timeout)
    if format == "table" and not as_json:
        _print_table(result, text)
        return
    format = "json" if as_json else format
    data = result.serialize(MEDIA_TYPES["jsonld" if (format, result.form) == ("json", "graph") else format])
    if sys.stdout.isatty():
        click.echo(plain(data.decode().replace("\r\n", "\n")).rstrip("\n"))
    else:
        sys.stdout.buffer.write(data if data.endswith(b"\n") else data + b"\n")


def _query_text(argument: str) -> str:
    if argument != "-" and not argument.endswith((".rq", ".sparql")):
        return argument
    try:
        with click.open_file(argument, encoding="utf-8-sig") as file:
            return str(file.read())
    except (OSError, UnicodeError) as error:
        raise click.BadParameter(plain(f"{argument} cannot be read: {error}"), param_hint="SPARQL") from error


def _print_table(result: QueryResult, text: str) -> None:
    if result.form == "ask":
        click.echo("true" if result else "false")
    elif result:
        click.echo("\n".join(_table_lines(result)))
    else:
        misses_provenance = "prov:" in text and "fl:provenance" not in text
        hint = " Provenance is in a graph of its own: GRAPH fl:provenance { … }" if misses_provenance else ""
        click.echo(f"No results.{hint}", err=True)


def _table_lines(result: QueryResult) -> Iterator[str]:
    """Align the columns. A long cell is never cut: it pushes the rest of its row along."""
    from rich.cells import cell_len

    rows = [result.variables, *(tuple(map(_cell, row)) for row in result.terms())]
    widths = [min(max(map(cell_len, column)), _WIDEST_COLUMN) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join(c + " " * (w - cell_len(c)) for c, w in zip(row, widths, strict=True)).rstrip()
        for row in rows
    )
    yield click.style(next(lines), bold=True)
    yield from lines


def _cell(term: Term | None) -> str:
    if term is None:
        return ""
    if not term.datatype:
        for prefix, namespace in PREFIXES.items():
            if term.value.startswith(namespace) and "/" not in (rest := term.value.removeprefix(namespace)):
                return display.line(f"{prefix}:{rest}")
    return display.line(term.value)


@click.command(
    epilog="Formats: " + ", ".join(f"{name} ({format.extension})" for name, format in FORMATS.items())
)
@click.argument("file", type=click.Path(path_type=Path))
@graph_options
@click.option("--format", metavar="NAME", help="The format, if FILE's extension does not give it.")
@json_option
def export(kb: KnowledgeBase, file: Path, format: str | None, as_json: bool) -> None:
    """Write the graph to FILE, in the format that its extension names."""
    with KnowledgeBase(kb.workspace, kb.version.id) as pinned:
        pinned.export(file, format)
        version = pinned.version
    if as_json:
        emit_json({"path": str(file), "version": version.id, "facts": version.facts})
    else:
        click.echo(
            plain(f"Wrote {display.count(version.facts, 'fact')} of version {version.id} to {file}."),
            err=True,
        )
