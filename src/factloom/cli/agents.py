"""The command that gives the graph to an agent: `mcp`."""

from __future__ import annotations

import click

from factloom.cli.reading import graph_options
from factloom.knowledge import KnowledgeBase
from factloom.knowledge.export.extras import extra


@click.command()
@graph_options
def mcp(kb: KnowledgeBase) -> None:
    """Serve the graph to an agent: read-only MCP tools on standard input and output."""
    with extra("mcp"):
        from factloom.server.mcp import server

    server(kb.workspace, click.get_current_context().params["at"]).run("stdio")
