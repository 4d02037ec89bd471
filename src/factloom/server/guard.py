"""Who may ask: checks on every request's Host, origin and token, and the headers that confine every reply."""

from __future__ import annotations

import secrets
from ipaddress import ip_address

from msgspec import Struct
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from factloom.server.replies import problem

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_CONFINING = [
    (b"content-security-policy", _POLICY.encode()),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cache-control", b"no-store"),
]


class Access(Struct, frozen=True):
    """What a server allows. `names` are the host names by which it may be reached, beside its addresses."""

    token: str | None = None
    edit: bool = False
    names: frozenset[str] = frozenset()
    public: bool = False

    def knows(self, host: str) -> bool:
        """Say whether a Host header names this server. A foreign name may be made to resolve to it."""
        name = (
            (host if host.endswith("]") or ":" not in host else host.rpartition(":")[0]).strip("[]").lower()
        )
        try:
            return ip_address(name).is_loopback or self.public
        except ValueError:
            return name == "localhost" or name in self.names

    def admits(self, authorization: str) -> bool:
        """Say whether an Authorization header holds the token, if there is one."""
        scheme, _, given = authorization.partition(" ")
        return not self.token or (
            scheme.lower() == "bearer" and secrets.compare_digest(given.encode(), self.token.encode())
        )


def guarded(app: ASGIApp, access: Access) -> ASGIApp:
    """Wrap an application so that it sees only the requests that `access` allows."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        async def confined(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_CONFINING]
            await send(message)

        refusal = _refusal(scope, access) if scope["type"] == "http" else None
        await (refusal or app)(scope, receive, confined)

    return serve


def _refusal(scope: Scope, access: Access) -> ASGIApp | None:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    if not access.knows(host):
        return problem(400, f"This server does not answer to {host!r}. If it should, give --allow-host.")
    if not scope["path"].startswith(("/api", "/sparql")):  # the explorer's own files hold no data
        return None
    if _is_cross_site(headers, host):
        return problem(403, "A page from another site may not use this server.")
    if not access.admits(headers.get("authorization", "")):
        message = (
            "This server needs the token that it printed at its start, as `Authorization: Bearer TOKEN`."
        )
        return problem(401, message, {"www-authenticate": "Bearer"})
    return None


def _is_cross_site(headers: Headers, host: str) -> bool:
    foreign = headers.get("origin") not in (None, f"http://{host}", f"https://{host}")
    return foreign or headers.get("sec-fetch-site") not in (None, "none", "same-origin")
