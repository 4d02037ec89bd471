"""Object stores, through fsspec. Each store's own library finds its credentials in the environment."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import fsspec

from factloom.sources import credentials
from factloom.sources.contents import Contents
from factloom.sources.errors import SourceError, UnreachableError, too_large
from factloom.sources.harvest import Harvest
from factloom.sources.selection import glob_regex, is_clutter
from factloom.sources.specs import SourceSpec, key_of
from factloom.sources.streams import at_most, chunks_of
from factloom.sources.threads import THREADS, at_once

_GLOB = re.compile(r"/([^/]*[*\[].*)")
_VERSIONS = ("ETag", "etag", "md5Hash", "generation", "sha", "LastModified", "last_modified", "updated")
_TIMES = ("mtime", "modify", "created")


def unknown_scheme(scheme: str) -> str | None:
    """Return why URLs of this scheme cannot be read, if they cannot."""
    try:
        fsspec.get_filesystem_class(scheme)
    except ImportError as error:
        return f"{scheme}:// needs a library. {str(error).rstrip('.')}."
    except ValueError:
        return f"{scheme}:// is no scheme that factloom or fsspec knows. Check its spelling."
    return None


def gather(specs: Iterable[SourceSpec], harvest: Harvest) -> None:
    """Add to a harvest what each URL names: one object, all under a prefix, or those that match a glob."""
    for spec in specs:
        _gather_one(spec, harvest)


def _gather_one(spec: SourceSpec, harvest: Harvest) -> None:
    source, url = key_of(spec), spec.url or ""
    pattern = _GLOB.search(source)
    root = source[: pattern.start()] if pattern else source
    try:
        with _explaining():
            written = credentials.expand_url(_GLOB.sub("", url) if pattern else url)
            system, path = fsspec.url_to_fs(written, skip_instance_cache=True)
            objects = _listing(system, path.rstrip("/"), root, harvest)
    except SourceError as error:
        harvest.fail(root, str(error), error.passing, url)
        harvest.visited.add(source)
        return
    if pattern:
        matches = re.compile(f"{re.escape(root)}/{glob_regex(pattern[1])}(?:/.*)?", re.DOTALL).fullmatch
        objects = {key: info for key, info in objects.items() if matches(key)}
    if source not in objects:
        harvest.take(source, lambda before: Contents(links=tuple(objects) if pattern else ()))

    def take(key: str) -> None:
        if reason := harvest.rules.skip_reason(key):
            harvest.skipped[key] = reason
        else:
            harvest.take(key, partial(_obtain, key, system, objects[key], harvest), url)

    # The cloud stores take many requests at once. A library such as FTP's has one connection.
    at_once(take, list(objects), THREADS if system.async_impl else 1)


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except SourceError:
        raise
    except Exception as error:  # every store's library has errors of its own
        cause = f"{type(error).__name__}: {error}".rstrip(". :")
        raise UnreachableError(f"It cannot be read ({cause}). Check the address and credentials.") from None


def _listing(system: Any, path: str, root: str, harvest: Harvest) -> dict[str, dict[str, Any]]:
    """Return the wanted objects at or under a path, by key."""
    if system.isfile(path):
        return {root: system.info(path)}
    found = system.find(path, detail=True, **_strictly(system))
    if not found and not system.isdir(path):
        was_an_object = root in harvest.known and harvest.known[root].stamp
        error = SourceError if was_an_object else UnreachableError
        raise error("The store has nothing at this address. Check it, or forget this source.")
    inner = {name[len(path) :].strip("/"): info for name, info in sorted(found.items()) if name[-1] != "/"}
    return {
        f"{root}/{name}": info
        for name, info in inner.items()
        if not any(map(is_clutter, name.split("/")))
        and harvest.rules.selection.admits(f"{root}/{name}", root)
    }


def _strictly(system: Any) -> dict[str, str]:
    """fsspec's own walk leaves out a folder that it cannot list, which would look like a deletion."""
    return {"on_error": "raise"} if type(system).find is fsspec.AbstractFileSystem.find else {}


def _obtain(
    key: str, system: Any, info: dict[str, Any], harvest: Harvest, before: Contents | None
) -> Contents:
    marks = [str(info[name]) for name in _VERSIONS + _TIMES if info.get(name)]
    stamp = (str(info.get("size")), *marks)
    if before and marks and before.stamp == stamp:
        return before
    limit = harvest.rules.max_bytes
    if (info.get("size") or 0) > limit:
        raise too_large(limit)
    with harvest.copies.new.scratch() as file:
        with _explaining(), system.open(info["name"], "rb") as stream:
            file.writelines(at_most(limit, chunks_of(stream)))
        file.flush()
        contents = harvest.unpacker.unpack(key, key.rpartition("/")[2], file.name)
    contents.stamp = stamp
    return contents
