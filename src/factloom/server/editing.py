"""The endpoints that change something. They exist only with `--edit`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from factloom import engine
from factloom.build import correcting
from factloom.knowledge.deciding import Kind
from factloom.records import Version
from factloom.server.endpoints import Endpoint


def correct(
    workspace: Path, kind: Kind, about: Annotated[list[str], Meta(min_length=1)], undo: bool = False
) -> Version | None:
    """Reject or prefer facts, by id, or call names the same or different. Null: the next build applies it."""
    return correcting.correct(kind, *about, workspace=workspace, undo=undo)


def steer(workspace: Path, command: Literal["pause", "resume", "stop"]) -> None:
    """Pause, resume or stop the live run."""
    engine.steer(workspace, command)


EDITING = (Endpoint(correct, "correction", writes=True), Endpoint(steer, writes=True))
