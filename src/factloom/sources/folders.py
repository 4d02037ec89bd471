"""Finding the files under a path, and telling what was deleted from what cannot be reached.

Paths are strings here, since Path objects would triple the time of a walk.
"""
# ruff: noqa: PTH116

from __future__ import annotations

import errno
import os
import re
import stat
from collections.abc import Collection
from pathlib import Path

from factloom.engine import Failure, file_key
from factloom.sources.selection import Selection, glob_regex, is_clutter

_Folder = tuple[str, str, str]
"""A folder's key, its real path, and the way to it from the source, which is what a glob matches."""


def path_of(key: str, workspace: Path) -> Path:
    """Return the path that a file's key stands for."""
    return workspace.resolve().parent / key


def has_match(folder: str, glob: str, workspace: Path) -> bool:
    """Return whether any file under a folder matches a glob."""
    walk = Walk(workspace, Selection())
    walk.add(folder, glob)
    return bool(walk.files)


class _Glob:
    def __init__(self, glob: str) -> None:
        self.matches = re.compile(f"{glob_regex(glob)}(?:/.*)?", re.DOTALL).fullmatch
        self._folders = [re.compile(glob_regex(part), re.DOTALL) for part in glob.split("**")[0].split("/")]
        if "**" in glob:
            self._folders.pop()

    def leads_to(self, inner: str) -> bool:
        """Return whether a match could lie at or under this path."""
        return all(part.fullmatch(name) for name, part in zip(inner.split("/"), self._folders, strict=False))


class Walk:
    """One look at the file system. Each key is in `files`, with its path and status, `failed` or `skipped`.

    An unmounted drive leaves an empty folder behind. So a walk notes the `mounts` that it meets, for the
    next walk to `expect`.
    """

    def __init__(self, workspace: Path, selection: Selection, expect: Collection[str] = ()) -> None:
        self.files: dict[str, tuple[str, os.stat_result]] = {}
        self.failed: dict[str, Failure] = {}
        self.skipped: dict[str, str] = {}
        self.mounts: set[str] = set()
        self._selection, self._expected = selection, expect
        self._home = workspace.resolve()
        self._seen: set[str] = set()
        self._glob: _Glob | None = None

    def add(self, source: str, glob: str | None = None) -> None:
        """Look at all that a canonical path stands for."""
        path = os.path.realpath(self._home.parent / source)
        key = file_key(path, self._home)
        self._seen, self._glob = {str(self._home)}, _Glob(glob) if glob else None
        if self._selection.refuses(key):
            return
        try:
            status = os.stat(path)
        except OSError as error:
            if source.endswith("/") or not self._was_deleted(path, error):
                self._unreachable(key, error)
            return
        if not stat.S_ISDIR(status.st_mode):
            self._note_mount(os.path.dirname(path))  # noqa: PTH120
            self._file(key, path, status)
            return
        pending = [(key, path, "")]
        while pending:
            pending += self._folder(*pending.pop())

    def _was_deleted(self, path: str, error: OSError) -> bool:
        folder = Path(path).parent
        return error.errno == errno.ENOENT and folder.is_dir() and not self._is_unmounted(str(folder))

    def _folder(self, key: str, path: str, inner: str) -> list[_Folder]:
        """Add a folder's files, and return its folders."""
        prefix = "" if key == "." else key.rstrip("/") + "/"
        wants_all = self._glob is None and self._selection.wants_all
        folders = []
        for entry in self._entries(key, path):
            name = entry.name
            if is_clutter(name):
                continue
            child = prefix + name if name.isprintable() else file_key(entry.path, self._home)
            try:
                if wants_all and entry.is_file(follow_symlinks=False):  # the common case, made short
                    self.files[child] = entry.path, entry.stat()
                elif folder := self._entry(entry, child, inner + name):
                    folders.append(folder)
            except OSError as error:
                if self._is_wanted(child, inner + name):
                    self._broken(entry, child, error)
        return folders

    def _entry(self, entry: os.DirEntry[str], key: str, inner: str) -> _Folder | None:
        """Add an entry if it is a wanted file, and return it if it is a folder to look into."""
        if self._selection.refuses(key) or (self._glob and not self._glob.leads_to(inner)):
            return None
        path, status, is_wanted = entry.path, entry.stat(), self._is_wanted(key, inner)
        if entry.is_symlink():
            path = os.path.realpath(path)
            key = file_key(path, self._home)
            if self._selection.refuses(key) or Path(path).is_relative_to(self._home):
                return None
        if stat.S_ISDIR(status.st_mode):
            return key, path, inner + "/"
        if is_wanted:
            self._file(key, path, status)
        return None

    def _is_wanted(self, key: str, inner: str) -> bool:
        return bool(self._glob is None or self._glob.matches(inner)) and self._selection.includes(key)

    def _entries(self, key: str, path: str) -> list[os.DirEntry[str]]:
        if path in self._seen:
            return []
        self._seen.add(path)
        try:
            with os.scandir(path) as listing:
                entries = list(listing)
        except OSError as error:
            self._unreachable(key, error)
            return []
        self._note_mount(path)
        if not entries and self._is_unmounted(path):
            message = "A drive was mounted here, and is not now. Mount it again, or forget this folder."
            self.failed[key] = Failure(message, passing=True)
        return entries

    def _note_mount(self, path: str) -> None:
        if os.path.ismount(path):
            self.mounts.add(path)

    def _is_unmounted(self, path: str) -> bool:
        if path not in self._expected:
            return False
        self.mounts.add(path)
        return not os.path.ismount(path)

    def _file(self, key: str, path: str, status: os.stat_result) -> None:
        if stat.S_ISREG(status.st_mode):
            self.files[key] = path, status
        else:
            self.skipped[key] = "It is a pipe, a socket or a device, not a file."

    def _broken(self, entry: os.DirEntry[str], key: str, error: OSError) -> None:
        if error.errno == errno.ELOOP:
            self.skipped[key] = "It is a link that leads back to itself."
        elif error.errno != errno.ENOENT:
            self._unreachable(key, error)
        elif entry.is_symlink():
            self.skipped[key] = "It is a link to a file or folder that is not there."

    def _unreachable(self, key: str, error: OSError) -> None:
        if error.errno == errno.ENOENT:
            message = "Its folder is missing. Restore or mount the folder, or forget this source."
        else:
            message = f"It cannot be read: {error.strerror}. Restore access, or leave it out with --exclude."
        self.failed[key] = Failure(message, passing=True)
