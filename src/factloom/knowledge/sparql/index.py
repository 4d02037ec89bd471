"""The SPARQL index: a cache, in the workspace's `sparql` folder.

An index is never changed once it has its name, so queries need no lock against a writer, and a kill leaves
only a half-made folder to sweep away. The index of another version starts as hard links to the files of
the nearest one, and takes only the changes between the two.
"""

from __future__ import annotations

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path

from factloom.knowledge import caches, dataset, rdf, versions
from factloom.knowledge.snapshot import Snapshot

FOLDER = "sparql"
_LAYOUT = 1  # raise it whenever `dataset` writes a graph in another way


class Index:
    """One snapshot's index. Provenance is ten times the size of the facts, so it has an index of its own."""

    def __init__(self, snapshot: Snapshot, *, provenance: bool) -> None:
        self.snapshot, self.provenance = snapshot, provenance
        self.folder = snapshot.workspace / FOLDER / ("provenance" if provenance else "facts")
        self.path = self._path_of(snapshot.version)

    @contextmanager
    def opened(self) -> Iterator[Path]:
        """Give the index's folder, made if need be, and keep it from being swept away meanwhile."""
        with _locked(self.path, fcntl.LOCK_SH) as found:
            if found:
                yield self.path
                return
        self.folder.mkdir(parents=True, exist_ok=True)
        with _locked(self.folder, fcntl.LOCK_EX):
            if not self.path.exists():
                self._make()
        with self.opened() as path:
            yield path

    def discard(self) -> None:
        """Remove a damaged index, and those that may share its files."""
        with _locked(self.folder, fcntl.LOCK_EX):
            for path in list(self.folder.glob("*-*")):
                self._remove(path)

    def _path_of(self, version: int) -> Path:
        return self.folder / f"{version}-{caches.stamp(self.snapshot, version)}-{_LAYOUT}"

    def _make(self) -> None:
        held = {path: int(path.name.partition("-")[0]) for path in self.folder.glob("[0-9]*-*")}
        usable = [version for path, version in held.items() if path == self._path_of(version)]
        base = min(usable, key=lambda version: caches.churn(self.snapshot, version), default=None)
        draft = self._scratch()
        if base is None or caches.churn(self.snapshot, base) * 3 > versions.current(self.snapshot).facts:
            self._load(draft)
        else:
            shutil.copytree(self._path_of(base), draft, copy_function=_share)
            self._update(draft, base)
        draft.rename(self.path)
        for path in held.keys() - {self._path_of(max([*usable, self.snapshot.version]))}:
            with _locked(path, fcntl.LOCK_EX | fcntl.LOCK_NB) as unused:
                if unused:
                    self._remove(path)

    def _load(self, draft: Path) -> None:
        from pyoxigraph import Store

        store = Store(draft)
        store.bulk_extend(rdf.quads(self._lines(self.snapshot, dataset.WHOLE)))
        store.bulk_extend(rdf.quads(dataset.ontology_graph(self.snapshot)))
        store.flush()

    def _update(self, draft: Path, base: int) -> None:
        from pyoxigraph import Store

        part = dataset.changed(base, self.snapshot.version, evidence=self.provenance)
        with Snapshot(self.snapshot.workspace, base) as before:
            old, new = (
                set(chain(self._lines(snapshot, part), dataset.ontology_graph(snapshot)))
                for snapshot in (before, self.snapshot)
            )
        store = Store(draft)
        for quad in rdf.quads(old - new):
            store.remove(quad)
        store.extend(quad for quad in rdf.quads(new) if quad not in store)
        store.flush()

    def _lines(self, snapshot: Snapshot, part: dataset.Part) -> Iterator[str]:
        yield from dataset.default_graph(snapshot, part)
        if self.provenance:
            yield from dataset.provenance_graphs(snapshot, part)

    def _scratch(self) -> Path:
        shutil.rmtree(self.folder / "scratch", ignore_errors=True)
        return self.folder / "scratch"

    def _remove(self, path: Path) -> None:
        shutil.rmtree(path.rename(self._scratch()))


def _share(source: str, target: str) -> None:
    """Link a table file, which the store never rewrites, where the file system can. Copy any other."""
    if source.endswith(".sst"):
        with suppress(OSError):
            os.link(source, target)
            return
    shutil.copyfile(source, target)


@contextmanager
def _locked(folder: Path, mode: int) -> Iterator[bool]:
    """Lock a folder. Gives False if it is gone, or if it is taken and the mode says not to wait."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
    except FileNotFoundError:
        yield False
        return
    try:
        try:
            fcntl.flock(descriptor, mode)
            held = os.path.samestat(os.fstat(descriptor), folder.stat())
        except (BlockingIOError, FileNotFoundError):
            held = False
        yield held
    finally:
        os.close(descriptor)
