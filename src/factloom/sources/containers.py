"""Opening archives, compressed files and mail down to the documents in them, within stated limits."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath
from typing import IO, Any, Literal, NamedTuple

from factloom.sources import archives, mailboxes
from factloom.sources.archives import Member
from factloom.sources.contents import Contents, Copy
from factloom.sources.copy_files import CopyFolder
from factloom.sources.errors import SourceError
from factloom.sources.rules import Rules
from factloom.sources.selection import is_clutter
from factloom.sources.streams import BombError, Budget, at_most, chunks_of, metered

DEEPEST = 8
_HEAD = 4096

_DECOMPRESSORS: dict[re.Pattern[bytes], Callable[[IO[bytes]], io.BufferedIOBase]] = {
    re.compile(rb"\x1f\x8b\x08"): gzip.open,
    re.compile(rb"BZh[1-9]1AY&SY"): bz2.open,
    re.compile(rb"\xfd7zXZ\0"): lzma.open,
}
_COMPRESSED_NAME = re.compile(r"(?i)\.(?:gz|gzip|bz2|xz|(tgz|tbz2?|txz))$")
_ARCHIVE_NAME = re.compile(r"(?i)\.(?:zip|gz|gzip|bz2|xz|tgz|tbz2?|txz)$")


class Outer(NamedTuple):
    """A file that no container holds. If it `is_local` and a document itself, it is left where it is."""

    key: str
    name: str
    path: str
    media_type: str | None
    is_local: bool


def may_hold_others(outer: Outer, rules: Rules) -> bool:
    """Return whether a file looks like a container, going by its name and its first bytes."""
    with Path(outer.path).open("rb") as file:
        return _kind(file.read(_HEAD), outer.name, outer.media_type, rules) is not None


def unpack(folder: CopyFolder, rules: Rules, outer: Outer, budget: Budget) -> Contents:
    """Copy the documents out of a file. One that is no container is copied as it is."""
    with Path(outer.path).open("rb") as file:
        return _Unpacking(outer, file, folder, rules, budget).run()


def _kind(
    head: bytes, name: str, media_type: str | None, rules: Rules
) -> Literal["compressed", "zip", "tar", "message", "mailbox", "damaged"] | None:
    if not head or rules.has_reader(name):
        return None
    if _decompressor(head):
        return "compressed"
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return "zip"
    if head[257:262] == b"ustar" or name.lower().endswith(".tar"):
        return "tar"
    if rules.is_mail(head, name, media_type):
        return "message"
    if mailboxes.SEPARATOR.match(head) or name.lower().endswith(".mbox"):
        return "mailbox"
    return "damaged" if _ARCHIVE_NAME.search(name) and b"\0" in head else None


def _decompressor(head: bytes) -> Callable[[IO[bytes]], io.BufferedIOBase] | None:
    return next((decompress for sign, decompress in _DECOMPRESSORS.items() if sign.match(head)), None)


class _Unpacking:
    """The work on one outermost file."""

    def __init__(
        self, outer: Outer, file: IO[bytes], folder: CopyFolder, rules: Rules, budget: Budget
    ) -> None:
        self._outer, self._key, self._file = outer, outer.key, file
        self._folder, self._rules, self._budget = folder, rules, budget
        self._found = Contents()

    def run(self) -> Contents:
        try:
            self._visit(self._key, Member(self._outer.name, lambda: self._file, self._outer.media_type), 0)
        except BombError as error:
            return Contents(failed={self._key: str(error)})
        return self._found

    def _visit(self, key: str, member: Member, depth: int) -> None:
        name = member.path.rpartition("/")[2]
        if reason := member.skipped or self._rules.skip_reason(name):
            if self._is_included(key):
                self._found.skipped[key] = reason
            return
        try:
            self._open(key, name, metered(member.open()), member.media_type, depth)
        except SourceError as error:
            self._found.failed[key] = str(error)
        except (BombError, OSError):
            raise
        except Exception as error:  # the parsers of mail and archives fail in many ways on damaged input
            cause = f"{type(error).__name__}: {error}"[:200]
            self._found.failed[key] = f"It is damaged ({cause}). Get a good copy, or save it again."

    def _open(
        self, key: str, name: str, stream: io.BufferedReader[Any], media_type: str | None, depth: int
    ) -> None:
        if depth > DEEPEST:
            raise BombError(f"It nests archives or messages over {DEEPEST} deep, the limit. Unpack it.")
        head = stream.peek()[:_HEAD]
        match _kind(head, name, media_type, self._rules):
            case "compressed" if decompress := _decompressor(head):
                plain = _COMPRESSED_NAME.sub(lambda match: ".tar" if match[1] else "", name)
                self._open(key, plain, metered(decompress(stream), self._budget.spend), None, depth + 1)
            case "zip":
                self._open_zip(key, name, stream, depth)
            case "tar":
                self._descend(key, archives.tar_members(stream, self._budget), depth)
            case "message":
                self._open_message(key, name, stream, depth)
            case "mailbox":
                self._descend(key, mailboxes.messages(stream), depth)
            case "damaged":
                raise SourceError("The archive is damaged (it does not start as one does). Get a good copy.")
            case _:
                self._keep(key, name, chunks_of(stream), media_type, depth)

    def _open_zip(self, key: str, name: str, stream: IO[bytes], depth: int) -> None:
        if depth == 0:
            self._read_zip(key, name, self._file, depth)
            return
        with self._folder.scratch() as file:
            file.writelines(chunks_of(stream))
            self._read_zip(key, name, file, depth)

    def _read_zip(self, key: str, name: str, file: IO[bytes], depth: int) -> None:
        with archives.open_zip(file) as archive:
            if archives.is_package(archive):
                file.seek(0)
                self._keep(key, name, chunks_of(file), None, depth)
            else:
                self._descend(key, archives.zip_members(archive, self._budget), depth)

    def _open_message(self, key: str, name: str, stream: IO[bytes], depth: int) -> None:
        limit = min(self._rules.max_bytes, mailboxes.LARGEST_MESSAGE)
        message = mailboxes.Message(b"".join(at_most(limit, chunks_of(stream))))
        self._add(key, message.attachments(), depth)
        self._keep(key, name, _later(message.without_attachments), "message/rfc822", depth)

    def _descend(self, key: str, members: Iterable[Member], depth: int) -> None:
        if not self._add(key, members, depth):
            self._found.skipped[key] = "It holds no files."

    def _add(self, key: str, members: Iterable[Member], depth: int) -> bool:
        """Visit the members that are wanted, and return whether there was any member."""
        seen: Counter[str] = Counter()
        for member in members:
            self._budget.count_member()
            path = _distinct(archives.inner_path(member.path), seen)
            is_hidden = any(map(is_clutter, path.split("/")))
            if not is_hidden and not self._rules.selection.refuses_under(key, f"{key}/{path}"):
                named = Member(path, member.open, member.media_type, member.skipped)
                self._visit(f"{key}/{path}", named, depth + 1)
        return bool(seen)

    def _keep(self, key: str, name: str, chunks: Iterable[bytes], media_type: str | None, depth: int) -> None:
        if self._outer.is_local and depth == 0:
            self._found.in_place = True
        elif self._is_included(key):
            digest = self._folder.write(at_most(self._rules.max_bytes, chunks))
            self._found.copies[key] = Copy(name, digest, media_type)

    def _is_included(self, key: str) -> bool:
        return key == self._key or self._rules.selection.includes(key)


def _later(make: Callable[[], bytes]) -> Iterable[bytes]:
    """Yield bytes that are not made unless they are asked for."""
    yield make()


def _distinct(path: str, seen: Counter[str]) -> str:
    """Return a path that no earlier member has, numbered as a file manager would."""
    unique = path
    while unique in seen:
        seen[path] += 1
        suffix = PurePosixPath(path).suffix
        unique = f"{path.removesuffix(suffix)} ({seen[path]}){suffix}"
    seen[unique] = 1
    return unique
