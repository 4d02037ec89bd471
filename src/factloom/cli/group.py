"""Finding a command by its name, and turning the library's refusals into exit code 2."""

from __future__ import annotations

import gc
import sys
from importlib import import_module
from types import ModuleType

import click

from factloom.cli.overview import COMMANDS, overview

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
        members = vars(_load(f"{__package__}.{_MODULES[cmd_name]}")).values()
        return next(m for m in members if isinstance(m, click.Command) and m.name == cmd_name)

    def get_help(self, ctx: click.Context) -> str:
        return overview()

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
def commands() -> None:
    """Every command, by name."""
