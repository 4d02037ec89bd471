"""Bind a port, settle who may ask, and serve until interrupted."""

from __future__ import annotations

import re
import secrets
import socket
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import quote

import uvicorn

from factloom.knowledge import KnowledgeBase, KnowledgeError, NotFoundError
from factloom.server.app import application
from factloom.server.guard import Access

SHORTEST_TOKEN = 12


class Server:
    """A port that already listens, so that `link` can be opened before `run` is called."""

    def __init__(
        self,
        workspace: Path,
        host: str,
        port: int,
        *,
        names: Iterable[str],
        edit: bool,
        token: str | None,
        timeout: float,
    ) -> None:
        if not workspace.is_dir():
            raise NotFoundError(f"There is no graph in {workspace}. Make one with `factloom build SOURCE`.")
        with suppress(NotFoundError):  # refuse a graph that cannot be read, but wait for a first build
            KnowledgeBase(workspace).close()
        if token is not None and not re.fullmatch(f"[!-~]{{{SHORTEST_TOKEN},}}", token):
            raise KnowledgeError(f"A token needs {SHORTEST_TOKEN} or more ASCII characters, with no space.")
        self._socket = _bind(host, port)
        public = not ip_address(self._socket.getsockname()[0]).is_loopback
        names = list(names)
        if public or edit or names:
            token = token or secrets.token_urlsafe(24)
        names += [host, socket.gethostname()] if public else [host]
        self.access = Access(token, edit, frozenset(name.lower() for name in names), public)
        config = uvicorn.Config(
            application(workspace.absolute(), self.access, timeout, lambda: self._server.should_exit),
            log_level="warning",
            access_log=False,
            server_header=False,
            proxy_headers=False,
            http="httptools",
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=2,
        )
        self._server: uvicorn.Server = uvicorn.Server(config)

    @property
    def link(self) -> str:
        """The explorer's address. The token is in the fragment, which a browser sends to nobody."""
        address, port = self._socket.getsockname()[:2]
        if ip_address(address).is_unspecified:
            address = socket.gethostname()
        fragment = f"#/?token={quote(self.access.token, safe='')}" if self.access.token else ""
        return f"http://{f'[{address}]' if ':' in address else address}:{port}/{fragment}"

    def run(self) -> None:
        """Answer requests until Ctrl-C or SIGTERM."""
        with suppress(KeyboardInterrupt):
            self._server.run([self._socket])


def _bind(host: str, port: int) -> socket.socket:
    try:
        bound = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise KnowledgeError(
            f"Port {port} of {host} cannot be used: {error.strerror}. Choose another with --port or --host."
        ) from error
    # Connections inherit this. Without it each reply's body waits 40 ms behind its headers.
    bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return bound
