"""One polite, bounded download over HTTP."""

from __future__ import annotations

import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from email.message import Message
from importlib.metadata import version
from typing import IO

import httpx
from msgspec import Struct
from xxhash import xxh3_64_hexdigest

from factloom.engine import RetryPolicy, fetch_with_backoff
from factloom.engine.retry import retry_after
from factloom.sources import addresses
from factloom.sources.errors import SourceError, UnreachableError, too_large
from factloom.sources.options import WebOptions
from factloom.sources.specs import is_web_url
from factloom.sources.streams import CHUNK, at_most

LONGEST_WAIT = 120
SLOWEST_BYTES_A_SECOND = 10_000
FAILURES_OF_A_DOWN_HOST = 5


class Request(Struct, frozen=True):
    """What to fetch. `headers` go to `origin` alone. A `guarded` request was asked for by a public host."""

    url: str
    headers: dict[str, str] = {}
    origin: str = ""
    guarded: bool = False


class Download(Struct, frozen=True):
    """What a server sent. `stamp` is what to ask with next time; `private` that no public host had a say."""

    url: str
    stamp: tuple[str, ...]
    media_type: str | None
    file_name: str | None
    private: bool


class _BusyError(UnreachableError):
    """A fault that may be over in a moment."""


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

    def __init__(self, options: WebOptions, max_bytes: int) -> None:
        self._options, self._max_bytes = options, max_bytes
        self._hosts: dict[str, _Host] = {}
        self._policy = RetryPolicy(max_retries=options.retries, base_delay=0.5, retry_on=(_BusyError,))
        headers = {"User-Agent": f"factloom/{version('factloom')}", "Accept-Encoding": "gzip"}
        tls = httpx.create_ssl_context()
        # A guarded request must not reuse a connection that no guard has seen.
        self._clients = {
            guarded: httpx.Client(headers=headers, timeout=options.timeout, verify=tls)
            for guarded in (False, True)
        }

    def close(self) -> None:
        """Close every connection."""
        for client in self._clients.values():
            client.close()

    def fetch(self, request: Request, stamp: tuple[str, ...], into: IO[bytes]) -> Download | None:
        """Write what a URL holds into a file, unless it is what it was when it gave `stamp`."""
        host = self._host(_parsed(request.url))
        try:
            download: Download | None = fetch_with_backoff(
                lambda: self._attempt(request, stamp, into), self._policy
            )
        except _BusyError as error:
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
            headers = request.headers if _is_within(url, request.origin) else {}
            with closing(self._send(url, headers | _conditions(stamp, url), guarded)) as response:
                guarded = guarded or not _is_private(response)
                if response.status_code == 304 and _conditions(stamp, url):
                    return None
                if response.next_request is None:
                    self._check(response)
                    self._save(response, into)
                    return _described(response, private=not guarded)
                url = _parsed(str(response.next_request.url))
        raise UnreachableError(
            f"It redirects more than {self._options.max_redirects} times. Name the page that it ends at, "
            "or raise `web.max_redirects`."
        )

    def _send(self, url: httpx.URL, headers: dict[str, str], guarded: bool) -> httpx.Response:
        extensions = {"trace": addresses.Guard(url.raw_host.decode())} if guarded else {}
        self._host(url).wait_turn(1 / self._options.rate)
        client = self._clients[guarded]
        return client.send(
            client.build_request("GET", url, headers=headers, extensions=extensions), stream=True
        )

    def _check(self, response: httpx.Response) -> None:
        code = response.status_code
        answer = f"Its server answered {code} {httpx.codes.get_reason_phrase(code)}".strip()
        if code in (404, 410):
            raise SourceError(f"{answer}. Check the address, or forget this source.")
        if code in (408, 425, 429) or code >= 500:
            self._host(response.url).hold_off(retry_after(response.headers.get("Retry-After", "")))
            raise _BusyError(f"{answer}. Build again later.")
        if code in (401, 403):
            raise UnreachableError(f"{answer}. Give it a credential that it accepts, in `headers`.")
        if code not in (200, 203, 204):
            raise UnreachableError(f"{answer}. Check the address.")

    def _save(self, response: httpx.Response, into: IO[bytes]) -> None:
        length = response.headers.get("Content-Length", "")
        if length.isdecimal() and int(length) > self._max_bytes:
            raise too_large(self._max_bytes)
        into.seek(0)
        into.truncate()
        into.writelines(at_most(self._max_bytes, _decoded(response, self._in_time(response))))

    def _in_time(self, response: httpx.Response) -> Iterator[bytes]:
        started = time.monotonic()
        for chunk in response.iter_raw():
            allowed = self._options.timeout + response.num_bytes_downloaded / SLOWEST_BYTES_A_SECOND
            if time.monotonic() - started > allowed:
                raise UnreachableError("Its server sends it too slowly. Build again, or raise `web.timeout`.")
            if response.num_bytes_downloaded > self._max_bytes:
                raise too_large(self._max_bytes)
            yield chunk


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


def _decoded(response: httpx.Response, chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Undo a transfer's compression in bounded steps, which httpx does not."""
    coding = response.headers.get("Content-Encoding", "").lower()
    if coding not in ("gzip", "x-gzip", "deflate"):
        if "," in coding or coding in ("br", "zstd", "compress"):
            raise SourceError(
                "Its server compressed it in a way that was not asked for. Download it by hand."
            )
        yield from chunks
        return
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
    for chunk in chunks:
        while not inflater.eof and (data := inflater.decompress(chunk, CHUNK)):
            yield data
            chunk = inflater.unconsumed_tail
    if not inflater.eof:
        raise _BusyError("Its download was cut short. Build again.")


def _conditions(stamp: tuple[str, ...], url: httpx.URL) -> dict[str, str]:
    """Return the headers that ask for a change. A validator holds only for the URL that gave it."""
    if not stamp or stamp[0] != xxh3_64_hexdigest(str(url).encode()):
        return {}
    pairs = zip(("If-None-Match", "If-Modified-Since"), stamp[1:], strict=True)
    return {name: value for name, value in pairs if value and value.isascii()}


def _described(response: httpx.Response, *, private: bool) -> Download:
    headers, message = response.headers, Message()
    message["Content-Disposition"] = headers.get("Content-Disposition", "")
    modified = headers.get("Last-Modified", "")
    if modified == headers.get("Date"):  # it could change again within that second, and look the same
        modified = ""
    stamp = xxh3_64_hexdigest(str(response.url).encode()), headers.get("ETag", ""), modified
    return Download(str(response.url), stamp, headers.get("Content-Type"), message.get_filename(), private)


def _explained(error: Exception, timeout: float) -> SourceError:
    cause = str(error).rstrip(".") or type(error).__name__
    if isinstance(error, httpx.TimeoutException):
        return _BusyError(f"Its server gave no answer in {timeout:g} s. Build again, or raise `web.timeout`.")
    if "CERTIFICATE_VERIFY_FAILED" in cause:
        return UnreachableError(
            f"Its certificate is not trusted ({cause}). Name your own CA in SSL_CERT_FILE."
        )
    if isinstance(error, httpx.LocalProtocolError | UnicodeError):
        return UnreachableError("One of its `headers` has a character that HTTP does not allow.")
    if isinstance(error, httpx.TransportError):
        return _BusyError(f"It cannot be reached ({cause}). Check the address and the network.")
    return UnreachableError(f"Its server's answer cannot be read ({cause}). Build again later.")
