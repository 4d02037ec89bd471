"""Records and errors as HTTP replies, and the bounded reading of a request's body."""

from __future__ import annotations

from collections.abc import Mapping

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from factloom.knowledge import NotFoundError
from factloom.knowledge.sparql import QueryFailedError, QueryLimitError

JSON = "application/json"
LONGEST_BODY = 1 << 20

_STATUSES = ((NotFoundError, 404), (QueryFailedError, 500), (QueryLimitError, 503))


class Problem(msgspec.Struct):
    """Why a request was not answered, and the way out."""

    error: str


def problem(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    """Return a refusal."""
    return Response(msgspec.json.encode(Problem(message)), status, headers, JSON)


async def explain(_: Request, error: Exception) -> Response:
    """Return the refusal that an expected error stands for."""
    if isinstance(error, HTTPException):
        return problem(error.status_code, error.detail, error.headers)
    return problem(next((code for kind, code in _STATUSES if isinstance(error, kind)), 400), str(error))


def media_type(request: Request) -> str:
    """Return the type of a request's body, without its parameters."""
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


async def body(request: Request) -> bytes:
    """Read a request's body, up to a limit."""
    data = b""
    async for chunk in request.stream():
        data += chunk
        if len(data) > LONGEST_BODY:
            raise HTTPException(413, f"The request is longer than {LONGEST_BODY:,} bytes. Shorten it.")
    return data
