"""What an HTTP response means: its status, its bytes, and how to ask later whether they have changed."""

from __future__ import annotations

import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from email.message import Message
from email.utils import parsedate_to_datetime

import httpx
from msgspec import Struct
from xxhash import xxh3_64_hexdigest

from factloom.sources import credentials
from factloom.sources.errors import BusyError, SourceError, UnreachableError, too_large
from factloom.sources.streams import CHUNK, at_most

SLOWEST_BYTES_A_SECOND = 10_000
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


class Download(Struct, frozen=True):
    """What a server sent. `stamp` is what to ask with next time; `private` that no public host had a say."""

    url: str
    stamp: tuple[str, ...]
    media_type: str | None
    file_name: str | None
    private: bool


def check_status(code: int) -> None:
    """Raise the error that a status stands for. Only a page that is gone loses its facts."""
    answer = f"Its server answered {code} {httpx.codes.get_reason_phrase(code)}".strip()
    if code in (404, 410):
        raise SourceError(f"{answer}. Check the address, or forget this source.", code)
    if code in (408, 425, 429) or code >= 500:
        raise BusyError(f"{answer}. Build again later.", code)
    if code in (401, 403):
        raise UnreachableError(f"{answer}. Give it a credential that it accepts, in `headers`.", code)
    if code not in (200, 203, 204):
        raise UnreachableError(f"{answer}. Check the address.", code)


def body_of(response: httpx.Response, max_bytes: int, timeout: float) -> Iterator[bytes]:
    """Return a response's bytes, within the limits on size and time."""
    length = response.headers.get("Content-Length", "")
    if length.isdecimal() and int(length) > max_bytes:
        raise too_large(max_bytes)
    sent = at_most(max_bytes, _in_time(response, timeout))
    coding = response.headers.get("Content-Encoding", "").lower()
    if "," in coding or coding in ("br", "zstd", "compress"):
        raise SourceError("Its server compressed it in a way that was not asked for. Download it by hand.")
    return at_most(max_bytes, _inflated(sent)) if coding in ("gzip", "x-gzip", "deflate") else sent


def _in_time(response: httpx.Response, timeout: float) -> Iterator[bytes]:
    started = time.monotonic()
    for chunk in response.iter_raw():
        if time.monotonic() - started > timeout + response.num_bytes_downloaded / SLOWEST_BYTES_A_SECOND:
            raise UnreachableError("Its server sends it too slowly. Build again, or raise `web.timeout`.")
        yield chunk


def _inflated(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Undo compression in bounded steps, and through every member of a gzip. httpx does neither."""
    inflater = None
    for chunk in chunks:
        while chunk:
            if inflater is None or (inflater.eof and chunk.startswith(b"\x1f")):
                inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
            elif inflater.eof:  # some servers add a newline
                break
            yield inflater.decompress(chunk, CHUNK)
            chunk = inflater.unused_data or inflater.unconsumed_tail
    if inflater and not inflater.eof:
        raise BusyError("Its download was cut short. Build again.")


def variant_of(url: httpx.URL, headers: Mapping[str, str]) -> str:
    """Return a digest of what was asked for. A validator holds only for that, whoever logs in."""
    choices = (f"\n{name}: {value}" for name, value in headers.items() if not credentials.is_secret(name))
    return xxh3_64_hexdigest("".join([str(url), *sorted(choices)]).encode())


def conditions(stamp: tuple[str, ...], variant: str) -> dict[str, str]:
    """Return the headers that ask whether a download has changed."""
    if not stamp or stamp[0] != variant:
        return {}
    pairs = zip(("If-None-Match", "If-Modified-Since"), stamp[1:], strict=True)
    return {name: value for name, value in pairs if value and value.isascii()}


def described(response: httpx.Response, variant: str, *, private: bool) -> Download:
    """Return what is kept of a response's headers."""
    headers, message = response.headers, Message()
    message["Content-Disposition"] = headers.get("Content-Disposition", "")
    stamp = variant, headers.get("ETag", ""), _settled_date(headers)
    return Download(str(response.url), stamp, headers.get("Content-Type"), message.get_filename(), private)


def _settled_date(headers: httpx.Headers) -> str:
    """Return `Last-Modified` if it is past. Otherwise the page could change again, and seem no newer."""
    modified: str = headers.get("Last-Modified", "")
    with suppress(KeyError, ValueError, TypeError, OverflowError):
        if parsedate_to_datetime(modified) >= parsedate_to_datetime(headers["Date"]):
            return ""
    return modified
