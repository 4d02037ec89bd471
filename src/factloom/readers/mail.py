"""One message, as EML: its headers and its body. Attachments are documents of their own."""

from __future__ import annotations

import codecs
import email.policy
import re
from collections.abc import Iterable, Iterator
from email.headerregistry import HeaderRegistry
from email.message import EmailMessage
from functools import lru_cache
from itertools import chain

from factloom.readers.blocks import Block, assemble, paragraphs_of
from factloom.readers.errors import UnreadableError
from factloom.readers.options import Content
from factloom.readers.text import decode
from factloom.records import Document

# Headers are only shown, so they are read as text: the parsers of addresses and dates fail on odd ones.
_TextHeader = HeaderRegistry(use_default_map=False)["any"]
_POLICY = email.policy.default.clone(header_factory=lru_cache(64)(_TextHeader))  # each is looked at often
_SHOWN = ("From", "To", "Cc", "Date")
_QUOTE_MARKS = re.compile(r"^(> ?)+", re.MULTILINE)


def read(content: Content) -> Document:
    """Return a message's subject, correspondents, date and text."""
    data = content.data.removeprefix(codecs.BOM_UTF8)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # saved again by an editor
        data = decode(content).encode()
    message = email.message_from_bytes(data.lstrip(), policy=_POLICY)
    if not message.keys():
        raise UnreadableError("It is not a mail message: it has no headers. Correct its extension.")
    headers = [(name, str(value)) for name in _SHOWN for value in message.get_all(name, [])]
    return assemble(chain(envelope(str(message.get("Subject", "")), headers), _body(message, content)))


def envelope(subject: str, headers: Iterable[tuple[str, str]]) -> list[Block]:
    """Return the blocks that open a message. Its subject is the heading that locates the body."""
    lines = (f"{name}: {value}" for name, value in headers if value)
    return [Block(subject, heading=True), Block("\n".join(lines), verbatim=True)]


def plain_blocks(text: str) -> Iterator[Block]:
    """Yield the paragraphs of a plain body, without the marks that quote earlier messages."""
    return map(Block, paragraphs_of(_QUOTE_MARKS.sub("", text)))


def _body(part: EmailMessage, content: Content) -> Iterator[Block]:
    kind = part.get_content_type()
    if kind in ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime"):
        raise UnreadableError(
            "This message is encrypted or sealed. Save a decrypted copy from a mail program."
        )
    if part.get_content_disposition() == "attachment" or part.get_filename():
        return
    if kind.startswith("multipart/") and part.is_multipart():
        children = (child for child in part.iter_parts() if isinstance(child, EmailMessage))
        bodies = [list(_body(child, content)) for child in children]
        yield from _fullest(bodies) if kind == "multipart/alternative" else chain(*bodies)
    elif kind in ("text/plain", "text/html") or kind.startswith("multipart/"):
        yield from _text(part, content)


def _fullest(alternatives: list[list[Block]]) -> list[Block]:
    """Return the richest alternative, which comes last, unless it says far less than another."""
    sizes = [sum(len(block.text) for block in blocks) for blocks in alternatives]
    return next((alternatives[i] for i in reversed(range(len(sizes))) if 3 * sizes[i] >= max(sizes)), [])


def _text(part: EmailMessage, content: Content) -> Iterable[Block]:
    from factloom.readers.html import html_blocks

    payload, charset = part.get_payload(decode=True), part.get_content_charset()
    is_html = part.get_content_subtype() == "html"
    # Programs that know no better declare ASCII, which says nothing about other bytes.
    body = content.part(
        payload if isinstance(payload, bytes) else b"", None if charset == "us-ascii" else charset
    )
    text = decode(body, is_markup=is_html)
    if str(part.get_param("delsp")).lower() == "yes":
        text = text.replace(" \n", "")
    return html_blocks(text) if is_html else plain_blocks(text)
