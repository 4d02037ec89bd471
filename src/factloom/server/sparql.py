"""`/sparql`: the query operation of the SPARQL 1.1 protocol."""

from __future__ import annotations

from collections.abc import Sequence
from urllib.parse import parse_qsl

from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from factloom.knowledge import KnowledgeBase, sparql
from factloom.server import replies
from factloom.server.graphs import Graphs

LARGEST_RESULT = 256 << 20

_FORM, _DIRECT = "application/x-www-form-urlencoded", "application/sparql-query"
_ALIASES = {"application/json": "+json", "application/xml": "+xml"}


def route(graphs: Graphs, timeout: float) -> Route:
    """Return the endpoint, which stops a query after `timeout` seconds."""

    async def answer(request: Request) -> Response:
        parameters = await _parameters(request)

        def work(kb: KnowledgeBase) -> Response:
            result = sparql.query(
                kb.snapshot,
                parameters["query"],
                timeout=timeout,
                max_bytes=LARGEST_RESULT,
                default_graphs=parameters.getlist("default-graph-uri"),
                named_graphs=parameters.getlist("named-graph-uri"),
            )
            chosen = _negotiate(request.headers.get("accept") or "*/*", result.media_types)
            return Response(result.serialize(chosen), headers={"vary": "accept"}, media_type=chosen)

        return await graphs.call("query", work)

    return Route("/sparql", answer, methods=["GET", "POST"])


async def _parameters(request: Request) -> QueryParams:
    try:
        posted = await _posted(request) if request.method == "POST" else []
        parameters = QueryParams(_fields(request.scope["query_string"]) + posted)
    except UnicodeError:
        raise HTTPException(400, "The query is not UTF-8. Send it in that encoding.") from None
    if "update" in parameters:
        raise HTTPException(400, "SPARQL updates are refused. Change the sources, or use `factloom correct`.")
    if len(parameters.getlist("query")) != 1:
        raise HTTPException(400, "Give exactly one `query`. The explorer has an editor, at /#/query.")
    return parameters


async def _posted(request: Request) -> list[tuple[str, str]]:
    kind = replies.media_type(request)
    if kind == "application/sparql-update":
        return [("update", "")]
    if kind not in (_FORM, _DIRECT):
        raise HTTPException(415, f"Send a query as {_DIRECT} or {_FORM}.")
    body = await replies.body(request)
    return [("query", body.decode("utf-8-sig"))] if kind == _DIRECT else _fields(body)


def _fields(form: bytes) -> list[tuple[str, str]]:
    return parse_qsl(form.decode(), errors="strict")


def _negotiate(accept: str, offered: Sequence[str]) -> str:
    """Return the offered type that a client likes best; among equals, the one that it names, or the first."""
    liked = dict(map(_weighed, accept.lower().split(",")))

    def rank(media_type: str) -> tuple[float, int]:
        aliases = (alias for alias, suffix in _ALIASES.items() if media_type.endswith(suffix))
        ranges = media_type, next(aliases, ""), media_type.partition("/")[0] + "/*", "*/*"
        return next(((liked[name], -n) for n, name in enumerate(ranges) if name and name in liked), (0, 0))

    best = max(offered, key=rank)
    if not rank(best)[0] > 0:
        raise HTTPException(406, f"This query's result can be sent as: {', '.join(offered)}.")
    return best


def _weighed(media_range: str) -> tuple[str, float]:
    name, *parameters = (part.strip() for part in media_range.split(";"))
    try:
        return name, next((float(p[2:]) for p in parameters if p.startswith("q=")), 1.0)
    except ValueError:
        return name, 0.0
