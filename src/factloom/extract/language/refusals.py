"""What an endpoint means when it refuses a request."""

from __future__ import annotations

import re
import time
from contextlib import suppress
from typing import TYPE_CHECKING

import msgspec

from factloom.extract.language.endpoint import ChatError, Endpoint

if TYPE_CHECKING:
    import httpx

LONGEST_WAIT = 600

# Servers that call themselves compatible differ in these. Each is given up when a refusal names it.
_OPTIONAL = {
    "max_tokens": "max_completion_tokens.+instead|unsupported parameter.+max_tokens",
    "temperature": "temperature",
    "json_schema": "response_format|json_schema",
    "json_object": "response_format|json_object",
}
_TOO_LONG = re.compile(
    r"(?i)context[ _](length|size|window)|maximum model length|prompt is too long|request too large"
)
_NO_CREDIT = re.compile(r"(?i)insufficient_quota|insufficient (balance|credit)|credit balance")
_BAD_KEY = re.compile(r"(?i)api[ _]key")
_BAD_MODEL = re.compile(r"(?i)model_not_found|invalid model|model\b.{0,80}\bnot (found|exist)")


class TooLongError(ChatError):
    """The request does not fit the model's context."""


def words_of(body: bytes) -> str:
    """Return the explanation in an error's body, on one line."""
    text = body.decode(errors="replace")
    with suppress(msgspec.DecodeError, RecursionError):
        text = _explanation(msgspec.json.decode(text)) or text
    return " ".join(text[:4000].split())


def _explanation(body: object) -> str | None:
    match body:
        case {"error": dict(error)} | [{"error": dict(error)}]:
            return _explanation(error)
        case {"message": str(message), "code": str(kind)} | {"message": str(message), "type": str(kind)}:
            return f"{message} ({kind})"
        case {"message": str(message)} | {"error": str(message)} | {"detail": str(message)}:
            return message
    return None


def unsupported(status: int, words: str, left_out: frozenset[str]) -> str | None:
    """Return the optional part of the request that a refusal objects to."""
    if status not in (400, 422) or _TOO_LONG.search(words):
        return None
    named = (part for part, pattern in _OPTIONAL.items() if re.search(pattern, words, re.IGNORECASE))
    return next((part for part in named if part not in left_out), None)


def error_for(response: httpx.Response, words: str, endpoint: Endpoint) -> ChatError:
    """Return the error that says what the refusal means, and what to do about it."""
    status = response.status_code
    cause = words[:300].rstrip(".?!") or response.reason_phrase
    said = f"The language model at {endpoint} answered {status}: {cause}."
    if status == 402 or _NO_CREDIT.search(words):
        return ChatError(f"{said} The account is out of credit.", fatal=True)
    # llama.cpp says this with a 500, and OpenAI with a 429 where one request is over a minute's tokens.
    if status == 413 or _TOO_LONG.search(words):
        return TooLongError(f"{said} Give the model a larger context, or lower `max_tokens` under `llm`.")
    if status in (408, 409, 429) or status >= 500:
        wait = _retry_after(response.headers)
        if wait and wait > LONGEST_WAIT:
            return ChatError(
                f"{said} It asks for a wait of {wait / 60:.0f} minutes. Try again then.", fatal=True
            )
        return ChatError(said, passing=True, retry_after=wait)
    if status in (401, 403) or _BAD_KEY.search(words):
        return ChatError(f"{said} {endpoint.key_advice()}", fatal=True)
    if 300 <= status < 400:
        return ChatError(f"{said} Redirects are not followed. Give the final address as the URL.", fatal=True)
    if status in (404, 405) or _BAD_MODEL.search(words):
        return ChatError(f"{said} Check the model's name, and the URL, which often ends in /v1.", fatal=True)
    return ChatError(said)


def _retry_after(headers: httpx.Headers) -> float | None:
    from email.utils import mktime_tz, parsedate_tz

    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    moment = parsedate_tz(headers.get("retry-after", ""))
    return max(mktime_tz(moment) - time.time(), 0) if moment else None
