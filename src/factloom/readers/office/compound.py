"""Microsoft's older container, which holds XLS workbooks and Outlook messages among other things."""

from __future__ import annotations

import io
from functools import partial
from itertools import chain

import olefile

from factloom.readers.blocks import assemble
from factloom.readers.errors import NoTextError, UnreadableError, damaged, encrypted
from factloom.readers.html import html_blocks
from factloom.readers.mail import envelope, plain_blocks
from factloom.readers.options import Content
from factloom.readers.text import decode
from factloom.records import Document

_OLD_FORMATS = {"WordDocument": ("Word", "DOCX"), "PowerPoint Document": ("PowerPoint", "PPTX")}
_SUBJECT, _BODY, _MEDIA_TYPE, _HTML_BODY = "0037", "1000", "370E", "__substg1.0_10130102"
_HEADERS = {"From": "0C1A", "To": "0E04", "Cc": "0E03"}


def read(content: Content) -> Document:
    """Return the document in a compound file, going by the streams that it holds."""
    try:
        with olefile.OleFileIO(io.BytesIO(content.data)) as file:
            return _read(file, content)
    except UnreadableError:
        raise
    except (OSError, ValueError) as error:
        raise damaged("file", error) from None


def _read(file: olefile.OleFileIO, content: Content) -> Document:
    if file.exists("EncryptedPackage"):
        raise encrypted()
    for stream, (program, newer) in _OLD_FORMATS.items():
        if file.exists(stream):
            raise UnreadableError(
                f"It is in the format of {program} 2003 and before. Save it as {newer} or PDF."
            )
    if file.exists("Workbook") or file.exists("Book"):
        from factloom.readers.office.sheets import read_workbook

        return read_workbook(content.data, {})
    if file.exists("__properties_version1.0"):
        return _message(file, content)
    if content.extension in (".doc", ".ppt", ".xls", ".msg"):
        raise damaged("file", "its main stream is missing")
    raise NoTextError("It is a program's own data, of no kind that factloom reads.")


def _message(file: olefile.OleFileIO, content: Content) -> Document:
    field = partial(_property, file, content)
    attachments = (path[0] for path in file.listdir(False, True) if path[0].startswith("__attach"))
    # A picture in the body, such as a logo, is no attached file.
    if not all(field(_MEDIA_TYPE, f"{attachment}/").startswith("image/") for attachment in attachments):
        raise UnreadableError(
            "This Outlook message has attachments, which are read only from EML. Save it as EML."
        )
    if text := field(_BODY):
        body = list(plain_blocks(text))
    elif file.exists(_HTML_BODY):
        body = html_blocks(decode(content.part(file.openstream(_HTML_BODY).read()), is_markup=True))
    else:
        raise UnreadableError("This Outlook message has no plain or HTML body. Save it as EML.")
    headers = [(name, field(tag)) for name, tag in _HEADERS.items()]
    return assemble(chain(envelope(field(_SUBJECT), headers), body))


def _property(file: olefile.OleFileIO, content: Content, tag: str, storage: str = "") -> str:
    for kind, charset in (("001F", "utf-16le"), ("001E", None)):
        if file.exists(stream := f"{storage}__substg1.0_{tag}{kind}"):
            return decode(content.part(file.openstream(stream).read(), charset)).rstrip("\0")
    return ""
