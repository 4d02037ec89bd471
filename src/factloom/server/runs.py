"""The live or last run of the workspace: once, or as server-sent events."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable
from datetime import UTC, datetime
from pathlib import Path

import anyio
import msgspec
from msgspec.structs import replace
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from factloom.engine import RunRecord, read_status
from factloom.server.endpoints import Endpoint

EVENTS = "/api/events"

_PAUSE_SECONDS = 0.25
_LISTED = 100


class Run(msgspec.Struct):
    """`record` lists the first 100 of the `errors` and `skipped` items, without tracebacks."""

    record: RunRecord
    errors: int
    skipped: int


def run(workspace: Path) -> Run | None:
    """The live run or else the last one, or null if there was none."""
    whole = read_status(workspace)
    if whole is None:
        return None
    if whole.live and whole.started:  # the record's own clock stops at the last event
        whole.seconds = round((datetime.now(UTC) - whole.started).total_seconds(), 1)
    errors = [replace(error, traceback=None) for error in whole.errors[:_LISTED]]
    listed = replace(whole, errors=errors, skipped=whole.skipped[:_LISTED], warnings=whole.warnings[:_LISTED])
    return Run(listed, len(whole.errors), len(whole.skipped))


RUN = Endpoint(run)


def events_route(workspace: Path, stopping: Callable[[], bool]) -> Route:
    """Return the route that sends the run's record whenever it differs, until the server is `stopping`."""

    async def changes() -> AsyncIterator[bytes]:
        sent = b""
        while not stopping():
            record = msgspec.json.encode(await anyio.to_thread.run_sync(run, workspace))
            if record != sent:
                yield b"data: " + record + b"\n\n"
                sent = record
            await anyio.sleep(_PAUSE_SECONDS)

    async def answer(request: Request) -> Response:
        return StreamingResponse(
            () if request.method == "HEAD" else changes(), media_type="text/event-stream"
        )

    return Route(EVENTS, answer)
