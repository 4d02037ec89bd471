"""Choose an export's format, and put its files in place whole or not at all."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from factloom.knowledge.errors import KnowledgeError
from factloom.knowledge.export import network, tables, triples
from factloom.knowledge.snapshot import Snapshot


class Format(NamedTuple):
    """`write` streams a snapshot to a new path: a file, or a `folder` of files."""

    extension: str
    write: Callable[[Snapshot, Path], None]
    folder: bool = False


def _write_page(snapshot: Snapshot, path: Path) -> None:
    from factloom.knowledge.export import page  # it loads the reasoner, which `factloom query` has no use for

    page.write(snapshot, path)


FORMATS = {
    "turtle": Format(".ttl", partial(triples.write, "ttl")),
    "ntriples": Format(".nt", partial(triples.write, "nt")),
    "jsonld": Format(".jsonld", partial(triples.write, "jsonld")),
    "trig": Format(".trig", partial(triples.write_with_provenance, "trig")),
    "nquads": Format(".nq", partial(triples.write_with_provenance, "nq")),
    "graphml": Format(".graphml", network.write_graphml),
    "neo4j": Format(".neo4j", network.write_neo4j, folder=True),
    "html": Format(".html", _write_page),
    "csv": Format(".csv", tables.write_csv),
    "parquet": Format(".parquet", tables.write_parquet),
}


def export(snapshot: Snapshot, path: str | os.PathLike[str], format: str | None = None) -> Path:
    """Write a snapshot in a format, by default the one that the path's extension names. Return the path."""
    path = Path(path)
    chosen, target = _format_of(path, format), path.resolve()
    _check_replaceable(snapshot, target, chosen)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".factloom-export-", dir=target.parent) as staging:
            unfinished = Path(staging, "export")
            chosen.write(snapshot, unfinished)
            _put_in_place(unfinished, target)
    except OSError as error:
        raise KnowledgeError(
            f"{path} cannot be written: {error.strerror or error}. Choose another place."
        ) from error
    return path


def _format_of(path: Path, name: str | None) -> Format:
    wanted = (name or path.suffix).lower().removeprefix(".")
    for known, format in FORMATS.items():
        if wanted.replace("-", "") in (known, format.extension[1:]):
            return format
    problem = f"There is no format called {name}" if name else f"The name {path.name} gives no format"
    choices = ", ".join(f"{known} ({format.extension})" for known, format in FORMATS.items())
    raise KnowledgeError(f"{problem}. Choose from: {choices}.")


def _check_replaceable(snapshot: Snapshot, target: Path, format: Format) -> None:
    if target.exists() and not (target.is_dir() if format.folder else target.is_file()):
        raise KnowledgeError(
            f"{target} is not a {'folder' if format.folder else 'file'}. Choose another name."
        )
    home = snapshot.workspace.resolve().parent
    key = (target.relative_to(home) if target.is_relative_to(home) else target).as_posix()
    if target.exists() and snapshot.value("SELECT 1 FROM source WHERE key = ?", key):
        raise KnowledgeError(f"{key} is a source of this graph, and would be lost. Choose another name.")


def _put_in_place(unfinished: Path, target: Path) -> None:
    """Move a file or a folder. The other files of a folder that is there already are left alone."""
    files = sorted(unfinished.iterdir()) if unfinished.is_dir() else [unfinished]
    for file in files:
        with file.open("rb+") as written:
            os.fsync(written.fileno())
    if target.is_dir():
        for file in files:
            file.replace(target / file.name)
    else:
        if target.exists():
            unfinished.chmod(target.stat().st_mode)
        unfinished.replace(target)
