"""The web application: the explorer's files, the JSON API and `/sparql`, behind the guard."""

from __future__ import annotations

import mimetypes
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from factloom.engine import PipelineDefinitionError
from factloom.knowledge import KnowledgeBase, KnowledgeError, NotFoundError
from factloom.knowledge.browse.overview import title
from factloom.knowledge.export.page import EXPLORER
from factloom.server import openapi, replies, runs, sparql
from factloom.server.api import READING
from factloom.server.editing import EDITING
from factloom.server.endpoints import Endpoint
from factloom.server.graphs import Graphs
from factloom.server.guard import Access, guarded


class About(Struct):
    """`version` is 0 until the first build ends."""

    name: str
    version: int
    edit: bool


def application(workspace: Path, access: Access, timeout: float, stopping: Callable[[], bool]) -> ASGIApp:
    """Return the application. Its streams of events end once the server is `stopping`."""

    def about(workspace: Path) -> About:
        """The graph's name and version, and whether this server may edit it."""
        return About(title(workspace), _published(workspace), access.edit)

    async def describe(_: Request) -> Response:
        return JSONResponse(openapi.describe(endpoints))

    mimetypes.add_type("text/javascript", ".js")  # or some systems give a type that browsers refuse
    graphs = Graphs(workspace)
    endpoints = [*READING, Endpoint(about, "quick"), runs.RUN, *(EDITING if access.edit else ())]
    routes = [
        *(endpoint.route(graphs) for endpoint in endpoints),
        *(Route(endpoint.path, _read_only, methods=["POST"]) for endpoint in EDITING if not access.edit),
        runs.events_route(workspace, stopping),
        sparql.route(graphs, timeout),
        Route("/api/openapi.json", describe),
    ]
    expected = dict.fromkeys((HTTPException, KnowledgeError, PipelineDefinitionError), replies.explain)
    app = Starlette(routes=routes, exception_handlers=expected)
    app.router.default = StaticFiles(directory=EXPLORER, html=True)  # a mount would hide the routes' 405s
    return guarded(app, access)


def _published(workspace: Path) -> int:
    try:
        with KnowledgeBase(workspace) as kb:
            return kb.version.id
    except NotFoundError:
        return 0


async def _read_only(_: Request) -> Response:
    return replies.problem(403, "This server only reads. Start it with --edit to change anything.")
