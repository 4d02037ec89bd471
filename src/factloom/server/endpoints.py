"""Turn a typed function into a JSON endpoint. Its signature both checks requests and describes it."""

from __future__ import annotations

import inspect
import threading
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any, get_type_hints

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from factloom.knowledge import KnowledgeBase, caches
from factloom.server import replies
from factloom.server.graphs import Graphs, Lane
from factloom.server.kept import Kept


class Endpoint:
    """`function` takes `kb` or `workspace`, then the query's parameters or, if it `writes`, a body's fields.

    In the lane "whole" it runs one call at a time, so that visitors who come together cause its work once.
    """

    def __init__(self, function: Callable[..., object], lane: Lane = "slow", *, writes: bool = False) -> None:
        self.function, self.lane, self.writes = function, lane, writes
        self._kept, self._alone = Kept(), threading.Lock() if lane == "whole" else nullcontext()
        self.path = f"/api/{function.__name__}"
        self.summary = inspect.getdoc(function) or ""
        hints = get_type_hints(function, include_extras=True)
        self.returns: Any = hints["return"]
        first, *rest = inspect.signature(function).parameters.values()
        self._needs_graph = first.name == "kb"
        fields = [
            (p.name, hints[p.name], msgspec.NODEFAULT if p.default is p.empty else p.default) for p in rest
        ]
        self.arguments = msgspec.defstruct(
            f"{function.__name__.title()}Request", fields, frozen=True, forbid_unknown_fields=True
        )

    def route(self, graphs: Graphs) -> Route:
        """Return the route that answers from these graphs."""

        async def answer(request: Request) -> Response:
            arguments = await self._parse(request)
            if self._needs_graph:
                content = await graphs.call(self.lane, lambda kb: self._kept_reply(kb, arguments))
            else:
                content = await graphs.run(self.lane, lambda: self._reply(graphs.workspace, arguments))
            return Response(content, media_type=replies.JSON)

        return Route(self.path, answer, methods=["POST" if self.writes else "GET"])

    async def _parse(self, request: Request) -> msgspec.Struct:
        if self.writes and replies.media_type(request) != replies.JSON:
            raise HTTPException(415, f"Send the request as {replies.JSON}.")
        try:
            if self.writes:
                return msgspec.json.decode(await replies.body(request), type=self.arguments)
            return msgspec.convert(dict(request.query_params), self.arguments, strict=False)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise HTTPException(400, f"{error}. /api/openapi.json describes {self.path}.") from None

    def _reply(self, first: KnowledgeBase | Path, arguments: msgspec.Struct) -> bytes:
        return msgspec.json.encode(self.function(first, *msgspec.structs.astuple(arguments)))

    def _kept_reply(self, kb: KnowledgeBase, arguments: msgspec.Struct) -> bytes:
        snapshot = kb.snapshot
        if self.lane == "quick":  # one lock on the file for all its statements, not one for each
            snapshot.db.execute("BEGIN")
        with snapshot.db, self._alone:
            key = caches.stamp(snapshot, snapshot.version), arguments
            return self._kept.fetch(key, lambda: self._reply(kb, arguments))
