"""The stages that turn sources into documents."""

from __future__ import annotations

import io
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from factloom.build.memory import Wanted, wanted
from factloom.engine import File, Items, Skip, Stage, stage
from factloom.readers import NoTextError, ReadOptions, read, skip_reason
from factloom.readers.formats import EXTENSIONS, WAYS_OUT, extension_of, format_of
from factloom.records import Document
from factloom.sources import ROWS, CopiedFile, Rules, Selection, Source, gather

if TYPE_CHECKING:
    from factloom.build.config import Config


def ingest_stages(config: Config) -> list[Stage]:
    """Return the stages from `sources` to `document`."""
    options = ReadOptions(
        passwords=config.passwords,
        ocr=config.ocr,
        encoding=config.encoding,
        max_bytes=config.max_bytes or ReadOptions().max_bytes,
    )

    @stage(name="ingest", cache=False, preview=True)
    def content(sources: Sequence[Source], workspace: Path) -> Items[File]:
        want = wanted(workspace, sources)
        return gather(want.sources, want.invalid, workspace, _rules(config, options, want))

    @stage(name="parse", each=True)
    def document(content: File) -> Document:
        try:
            return _read(content, options)
        except NoTextError as error:
            raise Skip(str(error)) from None

    return [content, document]


def selection_of(config: Config, want: Wanted) -> Selection:
    """Return which of the things under the sources a build wants."""
    return Selection(config.include, config.exclude, want.forgotten, want.is_forgotten)


def _rules(config: Config, options: ReadOptions, want: Wanted) -> Rules:
    return Rules(
        selection=selection_of(config, want),
        web=config.web,
        max_bytes=options.max_bytes,
        skip_reason=partial(skip_reason, options=options),
        has_reader=partial(_has_reader, options),
        is_mail=_is_mail,
        own_readers=tuple(ending for ending, _ in options.readers),
    )


def _has_reader(options: ReadOptions, name: str) -> bool:
    ending = extension_of(name)
    return bool(options.reader_for(name)) or (
        ending != ".eml" and (ending in EXTENSIONS or ending in WAYS_OUT)
    )


def _is_mail(head: bytes, name: str, media_type: str | None) -> bool:
    return format_of(head, extension_of(name), (media_type or "").partition(";")[0].lower()) == "mail"


def _read(content: File, options: ReadOptions) -> Document:
    media_type = content.media_type if isinstance(content, CopiedFile) else None
    if media_type == ROWS:
        return _table(_bytes_of(content), content.name)
    return read(_bytes_of(content), content.name, options, media_type=media_type)


def _bytes_of(file: File) -> bytes:
    try:
        return file.read_bytes()
    except FileNotFoundError:
        raise Skip("It was deleted or moved during the build.") from None


def _table(data: bytes, name: str) -> Document:
    from factloom.readers.grid import Grid, tabulate

    rows = map(msgspec.json.Decoder(list[str]).decode, io.BytesIO(data))
    names = next(rows)
    document = tabulate([Grid(enumerate(rows, 1), name, "table", names)])
    if len(document.tables[0].rows) == 1:
        raise NoTextError("It has no rows.")
    return document
