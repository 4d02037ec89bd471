"""The commands that serve a graph until they are ended: `serve` and `mcp`."""

from __future__ import annotations

import sys
import threading
import webbrowser
from pathlib import Path

import click

from factloom.cli.common import plain, workspace_option
from factloom.cli.opening import graph_options
from factloom.cli.querying import query_timeout_option
from factloom.knowledge import KnowledgeBase
from factloom.knowledge.export.extras import extra


@click.command()
@workspace_option
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8420,
    show_default=True,
    metavar="N",
    help="The port. 0 picks a free one.",
)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESS",
    help="Where to listen. Other computers need a token.",
)
@click.option(
    "--allow-host", multiple=True, metavar="NAME", help="Answer to this host name too, with a token."
)
@click.option("--edit", is_flag=True, help="Allow corrections, and steering a run. It needs a token.")
@click.option(
    "--token",
    envvar="FACTLOOM_TOKEN",
    metavar="TOKEN",
    help="What requests must show.  [default: FACTLOOM_TOKEN, or a new one where needed]",
)
@query_timeout_option
@click.option("--open/--no-open", "browse", default=None, help="Open a browser.  [default: from a terminal]")
def serve(
    workspace: Path,
    port: int,
    host: str,
    allow_host: tuple[str, ...],
    edit: bool,
    token: str | None,
    timeout: float,
    browse: bool | None,
) -> None:
    """Serve the explorer, a JSON API and /sparql. By default they only read, and only on this computer."""
    with extra("server"):
        from factloom.server.listening import Server

    server = Server(workspace, host, port, names=allow_host, edit=edit, token=token, timeout=timeout)
    click.echo(server.link)
    click.echo(
        plain(f"Serving {workspace} {'for editing' if edit else 'read-only'}. Ctrl-C stops it."), err=True
    )
    if server.access.public:
        click.echo("Other computers can reach it, and plain HTTP is not encrypted.", err=True)
    if sys.stdout.isatty() if browse is None else browse:
        threading.Thread(target=webbrowser.open, args=[server.link], daemon=True).start()
    server.run()


@click.command()
@graph_options
def mcp(kb: KnowledgeBase) -> None:
    """Serve the graph to an agent: read-only MCP tools on standard input and output."""
    with extra("mcp"):
        from factloom.server.mcp import server

    server(kb.workspace, click.get_current_context().params["at"]).run("stdio")
