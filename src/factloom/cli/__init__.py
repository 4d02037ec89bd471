"""The command line. Each command parses, calls the library and prints; its module loads on first use."""

from __future__ import annotations

import gc
import sys
from importlib import import_module
from types import ModuleType

import click

# The summaries stand here so that `factloom --help` imports no command.
COMMANDS = {
    "Build": {
        "build": ("building", "Build the graph from documents, or bring it up to date."),
        "init": ("building", "Write a short, commented factloom.yaml."),
        "status": ("pipelines", "Show the live run, or the last one."),
        "pause": ("pipelines", "Pause the live run."),
        "resume": ("pipelines", "Resume a paused run."),
        "stop": ("pipelines", "Stop the live run, keeping its work."),
    },
    "Read": {
        "facts": ("reading", "List facts, each with its source and quote."),
        "entities": ("reading", "List the people, places and things that were found."),
        "why": ("reading", "Show what a fact or an entity rests on."),
        "sources": ("reading", "List the sources in the graph."),
        "evaluate": ("evaluating", "Score the graph against the facts that you expect."),
        "text": ("reading", "Print a source as it was read."),
    },
    "Review": {
        "conflicts": ("conflicts", "List the facts that cannot all be true."),
        "correct": ("reviewing", "Join or part names, and reject or prefer facts."),
        "versions": ("reading", "List the versions of the graph."),
        "diff": ("reading", "Show the facts that one version added and removed."),
        "forget": ("reviewing", "Erase a source, history included."),
    },
    "Question and share": {
        "search": ("asking", "Find entities, facts and passages by their words."),
        "ask": ("asking", "Answer a question, with its evidence."),
        "path": ("asking", "Show how two entities are connected."),
        "query": ("querying", "Answer a SPARQL query."),
        "export": ("querying", "Write the graph to a file for another tool."),
        "serve": ("serving", "Explore the graph in a browser, and serve it over HTTP."),
        "mcp": ("agents", "Give the graph to an agent, over MCP."),
    },
    "Pipelines of your own": {
        "run": ("pipelines", "Run a pipeline from a Python, YAML or JSON file."),
        "graph": ("pipelines", "Draw a pipeline."),
        "prune": ("pipelines", "Drop the saved results that the last run did not use."),
    },
}
_MODULES = {name: module for section in COMMANDS.values() for name, (module, _) in section.items()}


class UserError(click.ClickException):
    """Something that the user asked for cannot be done as asked."""

    exit_code = 2


def _load(module: str) -> ModuleType:
    """Import a module, and spare the garbage collector its search through objects that last to the end."""
    if module in sys.modules:
        return sys.modules[module]
    gc.disable()
    try:
        return import_module(module)
    finally:
        gc.freeze()
        gc.enable()


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        members = vars(_load(f"{__name__}.{_MODULES[cmd_name]}")).values()
        return next(m for m in members if isinstance(m, click.Command) and m.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(9), summary) for name, (_, summary) in section.items()])

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except Exception as error:
            from factloom.cli.common import plain
            from factloom.engine import PipelineDefinitionError
            from factloom.knowledge.errors import KnowledgeError

            if isinstance(error, PipelineDefinitionError | KnowledgeError):
                raise UserError(plain(str(error))) from error
            raise


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="factloom")
def main() -> None:
    """Turn documents into a knowledge graph in which every fact cites its source."""
