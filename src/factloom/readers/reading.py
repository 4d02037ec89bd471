"""The one door to the readers."""

from __future__ import annotations

from importlib import import_module

from factloom.readers import text
from factloom.readers.errors import NoTextError, UnreadableError, too_deep
from factloom.readers.formats import extension_of, format_of, skip_reason, way_out
from factloom.readers.options import MIB, Content, ReadOptions
from factloom.records import Document


def read(
    data: bytes, name: str, options: ReadOptions | None = None, *, media_type: str | None = None
) -> Document:
    """Return the document in a file's bytes. `media_type` is a Content-Type header, if there was one.

    Raises `NoTextError` if there is nothing to read, and `UnreadableError` if there is but it cannot be.
    """
    options = options or ReadOptions()
    if len(data) > options.max_bytes:
        raise UnreadableError(
            f"It is {len(data) / MIB:,.0f} MiB, over the limit of {options.max_bytes / MIB:,.0f} MiB "
            "for one file. Split it, or raise `max_bytes`."
        )
    if not data:
        raise NoTextError("It is empty.")
    if reader := options.reader_for(name):
        result = reader(data)
        document = Document(text.normalized(result)) if isinstance(result, str) else result
    else:
        try:
            document = _read_built_in(data, name, options, media_type)
        except RecursionError:
            raise too_deep() from None
    if not document.text or document.text.isspace():
        raise NoTextError("It holds no text.")
    return document


def _read_built_in(data: bytes, name: str, options: ReadOptions, header: str | None) -> Document:
    media_type, charset = _parse_content_type(header) if header else ("", None)
    content = Content(data, extension_of(name), charset, options)
    if module := format_of(data, content.extension, media_type):
        document: Document = import_module(f"factloom.readers.{module}").read(content)
        return document
    if advice := way_out(data, content.extension):
        raise UnreadableError(
            f"There is no reader for {content.extension or 'such'} files. {advice}, or register a reader."
        )
    if reason := skip_reason(name, options):
        raise NoTextError(reason)
    try:
        return text.read(content)
    except UnreadableError:
        raise NoTextError("It is binary data, of no kind that factloom reads.") from None


def _parse_content_type(header: str) -> tuple[str, str | None]:
    from email.message import Message

    message = Message()
    message["Content-Type"] = header
    return message.get_content_type(), message.get_content_charset()
