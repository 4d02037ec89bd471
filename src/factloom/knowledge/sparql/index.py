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
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from factloom.knowledge import caches, dataset, provenance, rdf, versions
from factloom.knowledge.snapshot import Snapshot

if TYPE_CHECKING:
    from pyoxigraph import Store

FOLDER = "sparql"
_LAYOUT = 2  # raise it whenever `dataset` or `provenance` writes a graph in another way
_DIARIES = shutil.ignore_patterns("LOG*")  # the store would keep one of 140 KB for every version
_BATCH = 100_000  # lines; the loader holds about 700 bytes for each


class Index:
    """One snapshot's index. Provenance is far larger than the facts, so it has an index of its own."""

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
            shutil.copytree(self._path_of(base), draft, ignore=_DIARIES, copy_function=_share)
            self._update(draft, base)
        draft.rename(self.path)
        for path in held.keys() - {self._path_of(max([*usable, self.snapshot.version]))}:
            with _locked(path, fcntl.LOCK_EX | fcntl.LOCK_NB) as unused:
                if unused:
                    self._remove(path)

    def _load(self, draft: Path) -> None:
        from pyoxigraph import Store

        store = Store(draft)
        lines = self._lines(self.snapshot, dataset.WHOLE)
        with ThreadPoolExecutor(1) as loader:  # it loads one batch while the next is read
            loading = loader.submit(store.flush)
            while batch := "".join(islice(lines, _BATCH)):
                loading.result()
                loading = loader.submit(_load_batch, store, batch)
            loading.result()
        store.flush()

    def _update(self, draft: Path, base: int) -> None:
        from pyoxigraph import Store

        part = dataset.changed(caches.Interval(base, self.snapshot.version))
        with Snapshot(self.snapshot.workspace, base) as before:
            old, new = (set(self._lines(snapshot, part)) for snapshot in (before, self.snapshot))
        store, removed = Store(draft), list(rdf.quads(old - new))
        for quad in removed:
            store.remove(quad)
        store.extend(quad for quad in rdf.quads(new) if quad not in store)
        for graph in {quad.graph_name for quad in removed}:
            if not any(store.quads_for_pattern(None, None, None, graph)):
                store.remove_graph(graph)  # or its name would stay, and match `GRAPH ?g {}`
        store.flush()

    def _lines(self, snapshot: Snapshot, part: dataset.Part) -> Iterator[str]:
        yield from dataset.default_graph(snapshot, part)
        yield from dataset.ontology_graph(snapshot)
        if self.provenance:
            yield from provenance.graphs(snapshot, part)

    def _scratch(self) -> Path:
        shutil.rmtree(self.folder / "scratch", ignore_errors=True)
        return self.folder / "scratch"

    def _remove(self, path: Path) -> None:
        shutil.rmtree(path.rename(self._scratch()))


def _load_batch(store: Store, lines: str) -> None:
    from pyoxigraph import RdfFormat

    if "_:" in lines:  # the faster way renames blank nodes, and an update must find them again
        store.bulk_extend(rdf.quads([lines]))
    else:
        store.bulk_load(lines, RdfFormat.N_QUADS, lenient=True)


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
