"""Files as items."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import ClassVar

from msgspec import Struct

from factloom.engine.items import Contents, Failure, Items
from factloom.engine.notes import notes
from factloom.engine.reuse.hashes import Stamp, stamp_of
from factloom.engine.values import FILE

StrPath = str | os.PathLike[str]


class File(Struct, frozen=True, gc=False):
    """A file as it was when the run looked at it. It counts with its key and its content."""

    key: str
    location: str
    digest: str = ""
    stamp: Stamp = (0, 0, 0, 0)
    __file_item__: ClassVar[bool] = True

    @property
    def path(self) -> Path:
        return Path(self.location)

    @property
    def name(self) -> str:
        return os.path.basename(self.location)

    @property
    def size(self) -> int:
        return self.stamp[0]

    def read_bytes(self) -> bytes:
        with open(self.location, "rb", buffering=0) as file:
            return file.read()

    def read_text(self, encoding: str | None = None, errors: str = "strict") -> str:
        """Return the text, with `\\n` newlines. It is UTF-8, or as a byte order mark or `encoding` says."""
        data = self.read_bytes()
        if encoding is None:
            import webencodings

            text: str = webencodings.decode(data, webencodings.UTF8, errors)[0]
        else:
            text = data.decode(encoding, errors)
        return text.replace("\r\n", "\n").replace("\r", "\n")

    def has_changed(self) -> bool:
        """Return whether the file has been touched since the run looked at it."""
        try:
            return stamp_of(os.stat(self.location)) != self.stamp
        except OSError:
            return True

    def __fspath__(self) -> str:
        return self.location

    def __fingerprint__(self) -> str:
        return self.digest + self.key

    def __repr__(self) -> str:
        return f"File({self.key!r})"


def file_key(path: StrPath, workspace: StrPath) -> str:
    """Return a file's one key: relative to the workspace's parent folder if inside it, else absolute."""
    return _key(os.path.realpath(path), _root(os.path.realpath(workspace)))


def files(*paths: StrPath | Iterable[StrPath]) -> Items[File]:
    """Return the files that paths, folders and glob patterns stand for, leaving out hidden ones in folders.

    A path that is missing or unreadable is a failed item.
    """
    named = [one for path in paths for one in ([path] if isinstance(path, str | os.PathLike) else path)]
    here = os.getcwd()
    absolute = [os.path.join(here, os.path.expanduser(path)) for path in named]
    items = Items.of(lambda: _Listing().of(absolute))
    items.paths = absolute
    return items


def found_files(found: Iterable[tuple[str, str, os.stat_result]]) -> Items[File]:
    """Return regular files that a stage has found by itself, given the key, path and status of each."""
    contents = _Listing().of_found(found)
    return Items.of(lambda: contents)


class _Listing:
    """One look at the file system. Paths are strings, since Path objects would triple its time."""

    def __init__(self) -> None:
        surroundings = notes()
        surroundings.volatile = True
        self._workspace, self._hashes = str(surroundings.workspace), surroundings.hashes()
        self._root = _root(self._workspace)
        self._contents = Contents()
        self._real: dict[str, str] = {}
        self._walked = {self._workspace}

    def of(self, paths: list[str]) -> Contents:
        pending = [match for path in paths for match in self._matches(path)]
        if self._workspace in pending and any(os.path.realpath(path) == self._workspace for path in paths):
            failure = Failure("It is the run's workspace, which is never read. Give the run another one.")
            self._contents.failed[_key(self._workspace, self._root)] = failure
        for path in pending:  # folders add to it
            try:
                pending += self._take(path)
            except OSError as error:
                self._refuse(_key(path, self._root), error)
        return self._contents

    def of_found(self, found: Iterable[tuple[str, str, os.stat_result]]) -> Contents:
        for key, path, status in found:
            try:
                self._add(key, path, status)
            except OSError as error:
                self._refuse(key, error)
        return self._contents

    def _add(self, key: str, path: str, status: os.stat_result) -> None:
        stamp = stamp_of(status)
        digest = self._hashes.of_file(path, stamp)
        self._contents.refs[key] = FILE + digest + key, File(key, path, digest, stamp)

    def _refuse(self, key: str, error: OSError) -> None:
        self._contents.failed[key] = Failure(f"It cannot be read: {error.strerror}.", passing=True)

    def _matches(self, path: str) -> Iterator[str]:
        if _is_pattern(path) and not os.path.lexists(path):
            yield from self._globbed(path)
        else:
            folder, name = os.path.split(path)
            if folder not in self._real:
                self._real[folder] = os.path.join(os.path.realpath(folder), "")
            yield os.path.realpath(path) if name in ("", ".", "..") else self._real[folder] + name

    def _globbed(self, path: str) -> list[str]:
        """Return a pattern's matches, or else the path that is missing. What exists is no pattern."""
        from glob import glob

        folder, pattern = os.path.split(path)
        while not os.path.lexists(folder) and (parts := os.path.split(folder))[1]:
            folder, pattern = parts[0], os.path.join(parts[1], pattern)
        folder, first = os.path.realpath(folder), pattern.split(os.sep)[0]
        found = [os.path.join(folder, one) for one in glob(pattern, root_dir=folder, recursive=True)]
        if not found and "*" not in first and "?" not in first:
            return [os.path.join(folder, first)]
        ours = os.path.join(self._workspace, "")
        outside = not os.path.join(folder, "").startswith(ours)
        return [os.path.realpath(one) for one in found if not (outside and one.startswith(ours))]

    def _take(self, path: str) -> list[str]:
        """Add a file, or return what a folder or a link leads to."""
        status = os.lstat(path)
        if stat.S_ISREG(status.st_mode):
            self._add(_key(path, self._root), path, status)
        elif path in self._walked:
            pass
        elif stat.S_ISDIR(status.st_mode):
            self._walked.add(path)
            folder = os.path.join(path, "")
            return [folder + name for name in os.listdir(path) if name[0] != "."]
        elif stat.S_ISLNK(status.st_mode) and os.path.exists(path):
            return [os.path.realpath(path)]
        else:
            self._contents.skipped[_key(path, self._root)] = "It is a broken link, a pipe or a device."
        return []


def _is_pattern(path: str) -> bool:
    return "*" in path or "?" in path or "[" in path


def _root(workspace: str) -> str:
    return os.path.join(os.path.dirname(workspace), "")


def _key(path: str, root: str) -> str:
    key = path.removeprefix(root) if path + os.sep != root else "."
    if not key.isascii():  # a name that is not UTF-8 holds surrogates, which cannot be stored
        key = os.fsencode(key).decode(errors="backslashreplace")
    return key if os.sep == "/" else key.replace(os.sep, "/")
