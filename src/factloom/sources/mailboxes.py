"""The messages of a mailbox, and the attachments of a message."""

from __future__ import annotations

import email.policy
import io
import mimetypes
import re
from base64 import b64decode
from collections.abc import Callable, Iterator
from contextlib import suppress
from email.headerregistry import BaseHeader, HeaderRegistry
from email.message import EmailMessage
from email.parser import BytesHeaderParser
from email.utils import parsedate_to_datetime
from functools import lru_cache, partial
from typing import IO

from factloom.sources.archives import Member
from factloom.sources.errors import SourceError
from factloom.sources.options import MIB
from factloom.sources.streams import CHUNK

LARGEST_MESSAGE, LONGEST_HEADER = 256 * MIB, 16_384
SEPARATOR = re.compile(
    rb"From (?:[^\n]{0,400} \w{3},? +\w{1,3} +\w{1,4}(?: +\d{4})? +\d\d?:\d\d"
    rb"|(?:-|MAILER-DAEMON)? *\r?\n)"  # some programs write no date
)


class _Headers(HeaderRegistry):
    """Reads every header as text, since the parsers of addresses and dates fail on odd ones."""

    def __getitem__(self, name: str) -> type[BaseHeader]:
        return _TextHeader

    def __call__(self, name: str, value: str) -> BaseHeader:
        # A header takes time as the square of its length, so one message could hold up its whole mailbox.
        if len(value) > LONGEST_HEADER and name.lower().startswith("content-"):
            raise SourceError(f"It is damaged (its {name[:40]} header has no end). Get a good copy.")
        return _parsed_header(name, value[:LONGEST_HEADER])


# Left alone, the library makes a class and parses a header anew each time that it is looked at.
_TextHeader = HeaderRegistry(use_default_map=False)["any"]
_parsed_header: Callable[[str, str], BaseHeader] = lru_cache(64)(_TextHeader)
_POLICY = email.policy.default.clone(header_factory=_Headers(), refold_source="none")
_CONTENT_HEADER = re.compile(rb"(?im)^content-")
_ESCAPED = re.compile(rb">+From ")
_MAY_HAVE_ATTACHMENTS = re.compile(
    rb"(?i)name[*\d]*\s*=|attachment|digest|content-type:\s*+(?!text/plain|text/html|multipart/)"
)
_NOT_CONTENT = re.compile(r".*(?:-signature|/delivery-status|/disposition-notification|encrypted|pkcs7-mime)")


def messages(stream: IO[bytes]) -> Iterator[Member]:
    """Yield the messages of an mbox file. Each is named by date and subject, which others do not shift."""
    for data in _split(stream):
        if data.strip():
            yield Member(_title(BytesHeaderParser(policy=_POLICY).parsebytes(_head(data))), _opener(data))


def _head(data: bytes) -> bytes:
    """Return as much of a message as names it, with no header that could be refused."""
    return _CONTENT_HEADER.sub(b"X-", data[:CHUNK])


def _split(stream: IO[bytes]) -> Iterator[bytes]:
    message = bytearray()
    for line in iter(partial(stream.readline, CHUNK), b""):
        if line.startswith(b"From ") and SEPARATOR.match(line):
            yield bytes(message).rstrip(b"\r\n") + b"\n"
            message.clear()
        elif len(message) <= LARGEST_MESSAGE + CHUNK:  # enough to be refused for its size
            message += line[1:] if _ESCAPED.match(line) else line
    yield bytes(message).rstrip(b"\r\n") + b"\n"


def _title(message: EmailMessage) -> str:
    day = ""
    with suppress(ValueError, TypeError, OverflowError):
        day = f"{parsedate_to_datetime(str(message['Date'])):%Y-%m-%d} "
    subject = " ".join(re.sub(r"[/\\]", "-", str(message.get("Subject", ""))).split())
    return f"{day}{subject.lstrip('.~#')[:80].strip() or 'no subject'}.eml"


def _opener(data: bytes) -> Callable[[], IO[bytes]]:
    return partial(io.BytesIO, data)


class Message:
    """One message, and the files that are attached to it."""

    def __init__(self, data: bytes) -> None:
        self._data, self._parts = data, []
        if _MAY_HAVE_ATTACHMENTS.search(data):
            self._message = email.message_from_bytes(data.lstrip(b"\xef\xbb\xbf\r\n "), policy=_POLICY)
            self._parts = list(_attached(self._message))

    def attachments(self) -> Iterator[Member]:
        """Yield each attached file."""
        return map(_member, self._parts)

    def without_attachments(self) -> bytes:
        """Return the message with every attachment emptied, so that forgetting one leaves no trace here."""
        for part in self._parts:
            del part["Content-Type"], part["Content-Disposition"]
            part["Content-Disposition"] = "attachment"
            part.set_payload("")
        return self._message.as_bytes() if self._parts else self._data


def _attached(part: EmailMessage) -> Iterator[EmailMessage]:
    """Yield the parts that the mail reader does not take for the body."""
    kind = part.get_content_type()
    if _NOT_CONTENT.fullmatch(kind):
        return
    if kind.startswith("multipart/"):
        for child in part.iter_parts():
            if isinstance(child, EmailMessage):
                yield from _attached(child)
    elif part.get_filename() or _is_attachment(part) or kind not in ("text/plain", "text/html"):
        yield part


def _member(part: EmailMessage) -> Member:
    kind, payload = part.get_content_type(), part.get_payload()
    name = re.split(r"[/\\]", part.get_filename() or "")[-1].lstrip(".")
    if isinstance(payload, list) and payload and isinstance(inner := payload[0], EmailMessage):
        if "base64" in str(part["Content-Transfer-Encoding"]).lower():  # against the rules, but it is done
            inner = email.message_from_bytes(b64decode(inner.as_bytes()), policy=_POLICY)
        name = f"{name.removesuffix('.eml')}.eml" if name else _title(inner)
        return Member(name, lambda: io.BytesIO(inner.as_bytes()))
    data = part.get_payload(decode=True)
    is_decoration = kind.startswith("image/") and part["Content-ID"] and not _is_attachment(part)
    # Mail programs guess a type from the name, so only the charset adds anything to a name.
    charset = part.get_content_charset("us-ascii")
    return Member(
        name or f"attachment{mimetypes.guess_extension(kind) or ''}",
        _opener(data if isinstance(data, bytes) else b""),
        None if charset == "us-ascii" or not charset.isprintable() else f"text/plain; charset={charset}",
        "It is a picture in the body of a message." if is_decoration else None,
    )


def _is_attachment(part: EmailMessage) -> bool:
    return part.get_content_disposition() == "attachment"
