"""Finding a command by its name, and turning the library's refusals into exit code 2."""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator, Mapping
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


class _ByName(Mapping[str, click.Command]):
    """The commands, each loaded when it is asked for."""

    def __getitem__(self, name: str) -> click.Command:
        members = vars(_load(f"{__package__}.{_MODULES[name]}")).values()
        return next(m for m in members if isinstance(m, click.Command) and m.name == name)

    def __iter__(self) -> Iterator[str]:
        return iter(_MODULES)

    def __len__(self) -> int:
        return len(_MODULES)


class _Commands(click.Group):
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
    cls=_Commands,
    commands=_ByName(),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="factloom")
def commands() -> None:
    """Every command, by name."""
