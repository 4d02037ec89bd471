"""The stages that turn sources into documents."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from factloom.build.memory import wanted
from factloom.engine import Failure, File, Items, Skip, Stage, files, stage
from factloom.readers import NoTextError, ReadOptions, read, skip_reason
from factloom.records import Document
from factloom.sources import Source
from factloom.sources.folders import Walk
from factloom.sources.selection import Selection
from factloom.sources.specs import spec_of

if TYPE_CHECKING:
    from factloom.build.config import Config


def ingest_stages(config: Config) -> list[Stage]:
    """Return the stages from `sources` to `document`."""
    include, exclude = config.include, config.exclude
    options = ReadOptions(
        passwords=config.passwords, ocr=config.ocr, max_bytes=config.max_bytes or ReadOptions().max_bytes
    )

    @stage(cache=False, preview=True, name="ingest")
    def content(sources: Sequence[Source], workspace: Path) -> Items[File]:
        want = wanted(workspace, sources)
        walk = Walk(workspace, Selection(include, exclude, want.forgotten))
        paths = []
        for spec in map(spec_of, want.sources):
            for key, path, _ in walk.files(spec.path or "", spec.glob):
                if reason := skip_reason(key, options):
                    walk.skipped[key] = reason
                else:
                    paths.append(path)
        invalid = {key: Failure(reason) for key, reason in want.invalid.items()}
        return Items(files(paths), failed=walk.failed | invalid, skipped=walk.skipped)

    @stage(each=True, name="parse")
    def document(content: File) -> Document:
        try:
            return read(content.read_bytes(), content.name, options)
        except NoTextError as error:
            raise Skip(str(error)) from None

    return [content, document]
