"""Finding the files under a path, and telling what was deleted from what cannot be reached."""

from __future__ import annotations

import errno
import os
import re
import stat
from collections.abc import Collection, Iterator
from pathlib import Path

from factloom.engine import Failure, file_key
from factloom.sources.selection import Selection, glob_regex, is_clutter


def path_of(key: str, workspace: Path) -> Path:
    """Return the path that a file's key stands for."""
    return workspace.resolve().parent / key


def has_match(folder: str, glob: str, workspace: Path) -> bool:
    """Return whether any file under a folder matches a glob."""
    return any(Walk(workspace, Selection()).files(folder, glob))


class Walk:
    """One look at the file system. What gives no file is left in `failed` or `skipped`, by key.

    An unmounted drive leaves an empty folder behind. So a walk notes the `mounts` that it meets, for the
    next walk to `expect`.
    """

    def __init__(self, workspace: Path, selection: Selection, expect: Collection[str] = ()) -> None:
        self.failed: dict[str, Failure] = {}
        self.skipped: dict[str, str] = {}
        self.mounts: set[str] = set()
        self._workspace, self._selection, self._expected = workspace, selection, expect
        self._home = workspace.resolve()
        self._seen: set[str] = set()
        self._pattern: re.Pattern[str] | None = None
        self._depth = float("inf")

    def files(self, source: str, glob: str | None = None) -> Iterator[tuple[str, str, int]]:
        """Yield the key, path and size of each regular file that a canonical path stands for."""
        key = source.rstrip("/") or "/"
        path = str(self._home.parent / key)
        self._seen = set()
        self._pattern = re.compile(f"{glob_regex(glob)}(?:/.*)?", re.DOTALL) if glob else None
        self._parts = (glob or "**").split("/")
        if self._selection.refuses(key):
            return
        try:
            status = os.stat(path)  # noqa: PTH116
        except OSError as error:
            if source.endswith("/") or not self._was_deleted(path, error):
                self._unreachable(key, error)
            return
        if stat.S_ISDIR(status.st_mode):
            yield from self._tree(key, path)
        else:
            yield from self._file(key, path, status)

    def _was_deleted(self, path: str, error: OSError) -> bool:
        folder = Path(path).parent
        return error.errno == errno.ENOENT and folder.is_dir() and not self._is_unmounted(str(folder))

    def _tree(self, key: str, path: str) -> Iterator[tuple[str, str, int]]:
        pending = [(key, path, "")]
        while pending:
            key, path, inner = pending.pop()
            prefix = "" if key == "." else key.rstrip("/") + "/"
            for entry in self._entries(key, path):
                child = (prefix + entry.name, entry.path, inner + entry.name)
                if is_clutter(entry.name) or self._selection.refuses(child[0]):
                    continue
                yield from self._entry(entry, *child, pending)

    def _entry(
        self, entry: os.DirEntry[str], key: str, path: str, inner: str, pending: list[tuple[str, str, str]]
    ) -> Iterator[tuple[str, str, int]]:
        if not self._may_match(inner):
            return
        wanted = (self._pattern is None or self._pattern.fullmatch(inner)) and self._selection.includes(key)
        if entry.is_symlink():
            path = os.path.realpath(path)
            key = file_key(path, self._workspace)
            if self._selection.refuses(key) or Path(path).is_relative_to(self._home):
                return
        try:
            status = entry.stat()
        except OSError as error:
            self._broken(entry, key, error)
            return
        if stat.S_ISDIR(status.st_mode):
            pending.append((key, path, inner + "/"))
        elif wanted:
            yield from self._file(key, path, status)

    def _may_match(self, inner: str) -> bool:
        if self._pattern is None:
            return True
        for name, part in zip(inner.split("/"), self._parts, strict=False):
            if "**" in part:
                break
            if not re.fullmatch(glob_regex(part), name, re.DOTALL):
                return False
        return True

    def _entries(self, key: str, path: str) -> list[os.DirEntry[str]]:
        if path in self._seen or path == str(self._home):
            return []
        self._seen.add(path)
        try:
            with os.scandir(path) as listing:
                entries = list(listing)
        except OSError as error:
            self._unreachable(key, error)
            return []
        if os.path.ismount(path):
            self.mounts.add(path)
        elif not entries and self._is_unmounted(path):
            self.failed[key] = Failure(
                "A drive was mounted here, and is not now. Mount it again, or forget this folder.", passing=True
            )
        return entries

    def _is_unmounted(self, path: str) -> bool:
        if path not in self._expected:
            return False
        self.mounts.add(path)
        return not os.path.ismount(path)

    def _file(self, key: str, path: str, status: os.stat_result) -> Iterator[tuple[str, str, int]]:
        if stat.S_ISREG(status.st_mode):
            yield key, path, status.st_size
        else:
            self.skipped[key] = "It is a pipe, a socket or a device, not a file."

    def _broken(self, entry: os.DirEntry[str], key: str, error: OSError) -> None:
        if error.errno == errno.ELOOP:
            self.skipped[key] = "It is a link that leads back to itself."
        elif error.errno != errno.ENOENT:
            self._unreachable(key, error)
        elif entry.is_symlink():
            self.skipped[key] = "A link leads here, but there is no such file or folder."

    def _unreachable(self, key: str, error: OSError) -> None:
        if error.errno == errno.ENOENT:
            message = "Its folder is missing. Restore or mount the folder, or forget this source."
        else:
            message = f"It cannot be read: {error.strerror}. Restore access, or leave it out with --exclude."
        self.failed[key] = Failure(message, passing=True)
