"""What every command shares: the workspace and `--json` options, and safe printing."""

from __future__ import annotations

import re
import sys
from pathlib import Path

import click
import msgspec

workspace_option = click.option(
    "-w",
    "--workspace",
    type=click.Path(file_okay=False, path_type=Path),
    default=".factloom",
    envvar="FACTLOOM_WORKSPACE",
    metavar="DIR",
    help="The workspace.  [default: .factloom, or FACTLOOM_WORKSPACE]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON: one record a line.")

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    """Replace the characters with which a document or a file name could steer a terminal."""
    return _CONTROLS.sub("\ufffd", text)


def emit_json(value: object) -> None:
    """Print a value as one line of JSON."""
    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")
