"""The OpenAPI description of the JSON API, worked out from the endpoints' signatures."""

from __future__ import annotations

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import msgspec

from factloom.server import replies, runs
from factloom.server.endpoints import Endpoint

Json = dict[str, Any]


def describe(endpoints: Sequence[Endpoint]) -> Json:
    """Return an OpenAPI 3.1 document."""
    types = [replies.Problem, *(e.returns for e in endpoints), *(e.arguments for e in endpoints)]
    (problem, *answers), schemas = msgspec.json.schema_components(
        types, ref_template="#/components/schemas/{name}"
    )
    paths = {
        endpoint.path: _operation(endpoint, schemas.pop(endpoint.arguments.__name__), answer, problem)
        for endpoint, answer in zip(endpoints, answers, strict=False)
    }
    stream: Json = {"description": f"An event with the answer of {runs.RUN.path}, whenever that changes."}
    stream_reply: Json = stream | {"content": {"text/event-stream": {}}}
    paths[runs.EVENTS] = {"get": {"operationId": "events", "responses": {"200": stream_reply}}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "factloom", "version": version("factloom")},
        "paths": paths,
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
        "security": [{}, {"token": []}],
    }


def _operation(endpoint: Endpoint, arguments: Json, answer: Json, problem: Json) -> Json:
    operation: Json = {
        "operationId": endpoint.function.__name__,
        "summary": endpoint.summary,
        "responses": {
            "200": {"description": "The answer.", **_json(answer)},
            "default": {"description": "A refusal.", **_json(problem)},
        },
    }
    if endpoint.writes:
        return {"post": operation | {"requestBody": {"required": True, **_json(arguments)}}}
    parameters = [
        {"name": name, "in": "query", "required": name in arguments["required"], "schema": schema}
        for name, schema in arguments["properties"].items()
    ]
    return {"get": operation | {"parameters": parameters}}


def _json(schema: Json) -> Json:
    return {"content": {replies.JSON: {"schema": schema}}}
