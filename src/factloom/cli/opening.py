"""The options of the commands that read a graph, and the opening of it."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from factloom.cli.common import workspace_option
from factloom.knowledge import KnowledgeBase

at_option = click.option(
    "--at", type=click.IntRange(0), metavar="VERSION", help="Read this version, not the latest."
)
limit_option = click.option(
    "--limit",
    type=click.IntRange(0),
    callback=lambda _context, _option, limit: limit and min(limit, sys.maxsize),
    metavar="N",
    help="Print the first N only.",
)


def words_argument(name: str, required: bool = True) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Return an argument of text, which needs no quotes around it. With no words it is None."""
    return click.argument(
        name,
        nargs=-1,
        required=required,
        callback=lambda _context, _argument, words: " ".join(words) if words else None,
    )


def graph_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command `-w` and `--at`, and call it with the open `KnowledgeBase` first."""

    @workspace_option
    @at_option
    @wraps(command)
    def with_graph(workspace: Path, at: int | None, **arguments: Any) -> None:
        with KnowledgeBase(workspace, at) as kb:
            if at is None and kb.version.id == 0:
                click.echo("No build has published a version yet. `factloom status` says why.", err=True)
            command(kb, **arguments)

    return with_graph
