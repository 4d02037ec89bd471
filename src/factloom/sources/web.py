"""Following URLs, lists of them, sitemaps and feeds down to the pages that they name."""

from __future__ import annotations

import re
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import count
from typing import IO
from urllib.parse import unquote, urlsplit

from msgspec import Struct

from factloom.sources import credentials, links
from factloom.sources.contents import Contents
from factloom.sources.errors import SourceError, UnreachableError
from factloom.sources.fetching import Fetcher, Request, origin_of
from factloom.sources.folders import path_of
from factloom.sources.harvest import Harvest
from factloom.sources.responses import Download
from factloom.sources.specs import SourceSpec, key_of
from factloom.sources.threads import at_once

DEEPEST = 3
_SCRIPT = re.compile(r"(?i)\.(?:php\d?|aspx?|jsp|cgi|pl|py|rb)$")


class _Root:
    """A source that the user named, and how many more links it may lead to."""

    def __init__(self, spec: SourceSpec, most_links: int) -> None:
        self.spec, self.links_left = spec, most_links
        self.templates = spec.url or "", *spec.headers.values()


class _Link(Struct, frozen=True):
    """A URL to fetch. `named` is the user's own URL that led to it: only that one may hold variables."""

    key: str
    url: str
    root: _Root
    named: str
    depth: int = 0
    guarded: bool = False


def gather(specs: Sequence[SourceSpec], harvest: Harvest) -> None:
    """Add to a harvest every page that some web sources lead to."""
    options = harvest.rules.web
    roots = [_Root(spec, options.max_links) for spec in specs]
    level = [link for root in roots for link in _first_links(root, harvest)]
    with closing(Fetcher(options)) as fetcher:
        while level := _hosts_in_turn(_unseen(level, harvest)):
            found = at_once(lambda link: _visit(link, fetcher, harvest), level)
            level = [
                link
                for parent, more in zip(level, found, strict=True)
                for link in _allowed(parent, more, harvest)
            ]


def _unseen(level: list[_Link], harvest: Harvest) -> list[_Link]:
    first: dict[str, _Link] = {}
    for link in level:
        if link.key not in harvest.visited and not harvest.rules.selection.refuses_under("", link.key):
            first.setdefault(link.key, link)
    return list(first.values())


def _hosts_in_turn(level: list[_Link]) -> list[_Link]:
    """Return the links in an order that does not leave every thread waiting for one host."""
    turns: defaultdict[tuple[str, ...], Iterator[int]] = defaultdict(count)
    return sorted(level, key=lambda link: next(turns[tuple(link.key.split("/")[:3])]))


def _allowed(parent: _Link, found: list[_Link], harvest: Harvest) -> list[_Link]:
    if len(found) > parent.root.links_left:
        message = (
            f"It brings its source to over {harvest.rules.web.max_links:,} links, so those past that limit "
            "were not fetched. Raise `web.max_links`, or name smaller sitemaps."
        )
        harvest.fail(parent.key, message, False)
    allowed = found[: parent.root.links_left]
    parent.root.links_left -= len(allowed)
    return allowed


def _first_links(root: _Root, harvest: Harvest) -> list[_Link]:
    key = key_of(root.spec)
    if root.spec.url:
        return [_Link(key, root.spec.url, root, root.spec.url)]
    urls: dict[str, str] = {}

    def read(before: Contents | None) -> Contents:
        urls.update(_by_key(links.listed(path_of(key, harvest.workspace).read_bytes()), _key))
        return Contents(links=tuple(urls))

    if harvest.take(key, read) is None:
        urls = {known: known for known in harvest.known.get(key, Contents()).links}
    # A list is often somebody else's work, and must not be able to send the environment to a host.
    for refused in filter(lambda one: credentials.has_variable(urls[one]), list(urls)):
        harvest.fail(refused, "A file of URLs cannot use variables. Name this URL as a source.", False)
        del urls[refused]
    return [_Link(one, url, root, url) for one, url in urls.items()]


def _by_key(urls: Iterable[str], key_of_url: Callable[[str], str]) -> dict[str, str]:
    """Return URLs by key. Those that differ only in a credential, as download links do, are numbered."""
    found: dict[str, str] = {}
    seen: Counter[str] = Counter()
    for url in dict.fromkeys(url.partition("#")[0] for url in urls):
        seen[key := key_of_url(url)] += 1
        found[key if seen[key] == 1 else f"{key}#{seen[key]}"] = url
    return found


def _key(url: str) -> str:
    return re.sub(r"(?<=://)[^/?]*@", "", credentials.hide_in_url(url), count=1)


def _visit(link: _Link, fetcher: Fetcher, harvest: Harvest) -> list[_Link]:
    """Fetch one URL, and return the links that it gives."""
    if reason := harvest.rules.skip_reason(_name(link.key)):
        harvest.skipped[link.key] = reason
        return []
    fresh: dict[str, str] = {}

    def obtain(before: Contents | None) -> Contents:
        with harvest.copies.new.scratch() as file:
            download = fetcher.fetch(
                _request(link, harvest.rules.max_bytes), before.stamp if before else (), file
            )
            if download is None:
                return before or Contents()
            urls = links.links_in(file, download.url, download.media_type)
            if urls is None and before and before.links:  # as when a site shows a notice on every address
                raise UnreachableError("It is no longer a sitemap or feed. Build again later, or forget it.")
            fresh.update(_keyed(link, urls or []))
            return _contents(link, download, file, fresh, harvest)

    contents = harvest.take(link.key, obtain, link.named, *link.root.templates)
    contents = contents or harvest.known.get(link.key, Contents())
    guarded = link.guarded or not contents.private
    return [
        _Link(key, fresh.get(key, key), link.root, link.named, link.depth + 1, guarded)
        for key in contents.links
        if _may_be_wanted(key, harvest)
    ]


def _may_be_wanted(key: str, harvest: Harvest) -> bool:
    """A sitemap is opened whatever `include` says, since that speaks of the pages in it."""
    return harvest.rules.selection.includes(key) or re.search(r"(?i)sitemap|\.xml(\.gz)?$", key) is not None


def _request(link: _Link, max_bytes: int) -> Request:
    named = credentials.expand_url(link.named)
    if link.depth and credentials.HIDDEN in link.url:
        raise UnreachableError("Its address holds a credential, and the list that gives it is out of reach.")
    headers = {name: credentials.expand(value) for name, value in link.root.spec.headers.items()}
    origin, parts = origin_of(named), urlsplit(named)
    if parts.username:
        login = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
        headers.setdefault("Authorization", f"Basic {b64encode(login.encode()).decode()}")
    return Request(
        link.url if link.depth else named, max_bytes, headers, origin, link.guarded, link.depth > 0
    )


def _keyed(link: _Link, urls: list[str]) -> dict[str, str]:
    """Return the links in a download, by key."""
    if urls and link.depth >= DEEPEST:
        raise SourceError(f"It is a sitemap or feed nested over {DEEPEST} deep. Name it as a source.")
    secret_part = re.sub(r"^(\w+://[^/]*|\$\{\w+\}(?=/))", "", link.named)
    return _by_key(urls, lambda url: _key(credentials.scrubbed(url, secret_part)))


def _contents(
    link: _Link, download: Download, file: IO[bytes], found: dict[str, str], harvest: Harvest
) -> Contents:
    if found:
        # Links with credentials are not kept, so such a list must be fetched whole every time.
        is_kept = all(key == url for key, url in found.items())
        return Contents(download.stamp if is_kept else (), links=tuple(found), private=download.private)
    name = download.file_name or _name(credentials.scrubbed(download.url, link.named))
    file.flush()
    contents = harvest.unpacker.unpack(link.key, name, file.name, download.media_type)
    contents.stamp = download.stamp
    return contents


def _name(url: str) -> str:
    """Return a file's name for a URL. A script's extension says nothing about what the script sends."""
    path = re.sub(r"^\w+://[^/?]*|[?#].*", "", url)
    return _SCRIPT.sub("", unquote(path).rpartition("/")[2])
