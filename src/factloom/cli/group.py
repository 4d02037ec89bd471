"""Finding a command by its name, and turning the library's refusals into messages."""

from __future__ import annotations

import errno
import gc
import io
import os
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

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            advice = "A command's options go after its name, as in `factloom facts -w kb`."
            raise click.UsageError(f"{error.format_message()} {advice}", ctx) from None

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except Exception as error:
            if explained := _explained(error):
                raise explained from error
            raise


def _explained(error: Exception) -> click.ClickException | None:
    """Return an error as a message, unless it is a fault of the program's, which needs its traceback."""
    from factloom.cli.common import plain
    from factloom.engine import PipelineDefinitionError
    from factloom.knowledge.errors import KnowledgeError

    match error:
        case PipelineDefinitionError() | KnowledgeError():
            return UserError(plain(str(error)))
        case UnicodeEncodeError() if any(error.object[error.start] in word for word in sys.argv):
            return UserError("An argument holds bytes that are not UTF-8 text. Set the terminal to UTF-8.")
        case OSError(errno=errno.ENOSPC | errno.EDQUOT):
            return click.ClickException(f"{error.strerror}. Make room, and give the command again.")
    return None


@click.group(
    cls=_Commands,
    commands=_ByName(),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="factloom")
@click.pass_context
def commands(context: click.Context) -> None:
    """Every command, by name."""
    if os.environ.get("NO_COLOR"):
        context.color = False
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack an arrow, or a document's script
        sys.stdout.reconfigure(errors="backslashreplace")
