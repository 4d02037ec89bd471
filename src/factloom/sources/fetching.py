"""One polite, bounded download over HTTP."""

from __future__ import annotations

import io
import threading
import time
import zlib
from contextlib import ExitStack, closing, suppress
from functools import cached_property, partial
from http.cookiejar import CookieJar
from importlib.metadata import version
from typing import IO

import httpx
from msgspec import Struct
from msgspec.structs import replace

from factloom.engine import RetryPolicy, fetch_with_backoff
from factloom.engine.retry import retry_after
from factloom.sources import addresses, responses
from factloom.sources.errors import BusyError, SourceError, UnreachableError
from factloom.sources.options import MIB, WebOptions
from factloom.sources.responses import Download
from factloom.sources.robots import AGENT, Robots
from factloom.sources.specs import is_web_url

LONGEST_WAIT = 120
FAILURES_OF_A_DOWN_HOST = 5
LARGEST_ROBOTS_FILE = 8 * MIB


class Request(Struct, frozen=True):
    """What to fetch. `headers` go to `origin` alone.

    A `guarded` request was asked for by a public host, and one that `is_link` by any sitemap or feed.
    """

    url: str
    max_bytes: int
    headers: dict[str, str]
    origin: str
    guarded: bool
    is_link: bool


class _Host:
    """When one host may be asked again, and whether that is still worth it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._next = 0.0
        self.failures = 0
        self.given_up: str | None = None

    def wait_turn(self, gap: float) -> None:
        while not self.given_up:
            with self._lock:
                wait = self._next - time.monotonic()
                if wait <= 0:
                    self._next = time.monotonic() + gap
                    return
            time.sleep(wait)
        raise UnreachableError(self.given_up)

    def hold_off(self, seconds: float) -> None:
        if seconds > LONGEST_WAIT:
            self.given_up = f"Its server asks for a pause of {seconds:,.0f} s. Build again after that."
            raise UnreachableError(self.given_up)
        with self._lock:
            self._next = max(self._next, time.monotonic() + seconds)


class Fetcher:
    """The connections and the pace of one build, for any number of threads."""

    def __init__(self, options: WebOptions) -> None:
        self._options = options
        self._hosts: dict[str, _Host] = {}
        self._robots: dict[tuple[str, bool], Robots] = {}
        self._policy = RetryPolicy(max_retries=options.retries, base_delay=0.5, retry_on=(BusyError,))
        self._cookies, self._closing = CookieJar(), ExitStack()

    @cached_property
    def _clients(self) -> dict[bool, httpx.Client]:
        """A client for each kind of request: a guarded one must not reuse a connection that no guard saw."""
        headers = {"User-Agent": f"{AGENT}/{version('factloom')}", "Accept-Encoding": "gzip"}
        headers["Cache-Control"] = "max-age=0"  # a proxy must ask the server too
        try:
            shared = partial(httpx.Client, cookies=self._cookies, verify=httpx.create_ssl_context())
            clients = [shared(headers=headers, timeout=self._options.timeout) for _ in range(2)]
        except (OSError, ImportError, ValueError, httpx.InvalidURL) as error:
            raise UnreachableError(f"Check SSL_CERT_FILE and the proxy variables: {error}") from None
        return dict(zip((False, True), map(self._closing.enter_context, clients), strict=True))

    def close(self) -> None:
        """Close every connection."""
        self._closing.close()

    def fetch(self, request: Request, stamp: tuple[str, ...], into: IO[bytes]) -> Download | None:
        """Write what a URL holds into a file, unless it is what it was when it gave `stamp`."""
        host = self._host(_parsed(request.url))
        try:
            download: Download | None = fetch_with_backoff(
                lambda: self._attempt(request, stamp, into), self._policy
            )
        except BusyError as error:
            host.failures += isinstance(error.__cause__, httpx.TransportError)
            if host.failures >= FAILURES_OF_A_DOWN_HOST:
                host.given_up = "Its host is down: request after request failed. Build again later."
            raise
        host.failures = 0
        return download

    def _host(self, url: httpx.URL) -> _Host:
        return self._hosts.setdefault(url.netloc.decode(), _Host())

    def _attempt(self, request: Request, stamp: tuple[str, ...], into: IO[bytes]) -> Download | None:
        try:
            return self._follow(request, stamp, into)
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError, zlib.error) as error:
            raise _explained(error, self._options.timeout) from error

    def _follow(self, request: Request, stamp: tuple[str, ...], into: IO[bytes]) -> Download | None:
        url, guarded = _parsed(request.url), request.guarded
        for _ in range(self._options.max_redirects + 1):
            guard = addresses.Guard(url.raw_host.decode()) if guarded else None
            if request.is_link and self._options.robots:
                self._check_robots(url, replace(request, guarded=guarded))
            headers = request.headers if _is_within(url, request.origin) else {}
            variant = responses.variant_of(url, headers)
            conditions = responses.conditions(stamp, variant)
            with closing(self._send(url, headers | conditions, guard)) as response:
                guarded = guarded or not _is_private(response)
                if response.status_code == 304 and conditions:
                    return None
                if response.next_request:
                    url = _parsed(str(response.next_request.url))
                if not response.is_success:
                    self._host(url).hold_off(retry_after(response.headers.get("Retry-After", "")))
                if not response.next_request:
                    self._save(response, request.max_bytes, into)
                    return responses.described(response, variant, private=not guarded)
        raise UnreachableError(
            f"It redirects more than {self._options.max_redirects} times. Name the page that it ends at, "
            "or raise `web.max_redirects`."
        )

    def _send(self, url: httpx.URL, headers: dict[str, str], guard: addresses.Guard | None) -> httpx.Response:
        self._host(url).wait_turn(1 / self._options.rate)
        client, extensions = self._clients[guard is not None], {"trace": guard} if guard else {}
        request = client.build_request("GET", url, headers=headers, extensions=extensions)
        return client.send(request, stream=True)

    def _save(self, response: httpx.Response, max_bytes: int, into: IO[bytes]) -> None:
        responses.check_status(response.status_code)
        into.seek(0)
        into.truncate()
        into.writelines(responses.body_of(response, max_bytes, self._options.timeout))

    def _check_robots(self, url: httpx.URL, request: Request) -> None:
        address = f"{origin_of(url)}/robots.txt"

        def fetch() -> bytes:
            file = io.BytesIO()
            self.fetch(replace(request, url=address, max_bytes=LARGEST_ROBOTS_FILE, is_link=False), (), file)
            return file.getvalue()

        self._robots.setdefault((address, request.guarded), Robots()).check(str(url), fetch)


def origin_of(url: str | httpx.URL) -> str:
    """Return the scheme, host and port of a URL."""
    parsed = _parsed(str(url))
    return f"{parsed.scheme}://{parsed.netloc.decode()}"


def _is_within(url: httpx.URL, origin: str) -> bool:
    return origin_of(url) in (origin, origin.replace("http://", "https://"))


def _parsed(url: str) -> httpx.URL:
    with suppress(httpx.InvalidURL, UnicodeError):
        if is_web_url(url):
            return httpx.URL(url).copy_with(fragment=None)
    raise SourceError("It is not an http or https URL, or it redirects to none, so it was not fetched.")


def _is_private(response: httpx.Response) -> bool:
    try:
        peer = response.extensions["network_stream"].get_extra_info("server_addr")
    except OSError:  # the server has already hung up
        return False
    return addresses.is_private_host(response.url.raw_host.decode(), peer[0])


def _explained(error: Exception, timeout: float) -> SourceError:
    cause = str(error).rstrip(".") or type(error).__name__
    if isinstance(error, httpx.TimeoutException):
        return BusyError(f"Its server gave no answer in {timeout:g} s. Build again, or raise `web.timeout`.")
    if "CERTIFICATE_VERIFY_FAILED" in cause:
        return UnreachableError(
            f"Its certificate is not trusted ({cause}). Name your own CA in SSL_CERT_FILE."
        )
    if isinstance(error, httpx.LocalProtocolError | UnicodeError):
        return UnreachableError("One of its `headers` has a character that HTTP does not allow.")
    if isinstance(error, httpx.TransportError):
        return BusyError(f"It cannot be reached ({cause}). Check the address and the network.")
    return UnreachableError(f"Its server's answer cannot be read ({cause}). Build again later.")
