"""What every command shares: the workspace and `--json` options, and safe printing."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

import click
import msgspec

T = TypeVar("T")

DEFAULT_WORKSPACE, WORKSPACE_VARIABLE = ".factloom", "FACTLOOM_WORKSPACE"

workspace_option = click.option(
    "-w",
    "--workspace",
    type=click.Path(file_okay=False, path_type=Path),
    default=DEFAULT_WORKSPACE,
    envvar=WORKSPACE_VARIABLE,
    metavar="DIR",
    help=f"The workspace.  [default: {DEFAULT_WORKSPACE}, or {WORKSPACE_VARIABLE}]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON: one record a line.")

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    """Replace the characters with which a document or a file name could steer a terminal."""
    return _CONTROLS.sub("\ufffd", text)


def emit_json(value: object) -> None:
    """Print a value as one line of JSON."""
    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")


def print_all(
    records: Iterable[T], as_json: bool, lines: Callable[[T], Iterable[str]], if_none: str | Callable[[], str]
) -> None:
    """Print records as JSON Lines or as text. If there are none, say so on standard error."""
    printed = False
    for record in records:
        printed = True
        if as_json:
            emit_json(record)
        else:
            click.echo("\n".join(lines(record)))
    if not printed and not as_json:
        click.echo(plain(if_none if isinstance(if_none, str) else if_none()), err=True)
