"""The links in a sitemap, a feed or a list of URLs."""

from __future__ import annotations

import gzip
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any
from urllib.parse import urljoin

import webencodings

from factloom.sources.errors import SourceError, UnreachableError
from factloom.sources.options import MIB
from factloom.sources.streams import at_most, blaming_damage, chunks_of

LARGEST_LIST = 64 * MIB  # the sitemap protocol allows 50 MB
_ROOT = re.compile(
    r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*+(?:\[.*?\]\s*)?>)*+"
    r"<(?:\w+:)?(?:urlset|sitemapindex|rss|feed|RDF(?=[^>]*purl\.org/rss/1\.0/['\"]))[\s>/]",
    re.DOTALL,
)
_PATHS = {
    "urlset": "{*}url",
    "sitemapindex": "{*}sitemap",
    "rss": "{*}channel/{*}item",
    "RDF": "{*}item",
    "feed": "{*}entry",
}


def listed(data: bytes) -> list[str]:
    """Return the lines of a list of URLs, without comments and empty ones."""
    lines = (line.strip().strip('"') for line in _text(data).splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def _text(data: bytes) -> str:
    text: str = webencodings.decode(data, webencodings.UTF8)[0]
    return text


def links_in(file: IO[bytes], base: str, media_type: str | None) -> list[str] | None:
    """Return what a download links to, if it is a sitemap, a feed or a list of URLs."""
    if (media_type or "").startswith("text/uri-list"):
        return listed(_whole(file))
    try:
        with blaming_damage():
            head = _plain(file).read(8192)
    except SourceError:
        return None
    return list(_xml_links(_whole(file), base)) if _ROOT.match(_text(head)) else None


def _plain(file: IO[bytes]) -> Any:
    file.seek(0)
    is_compressed = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    return gzip.open(file) if is_compressed else file


def _whole(file: IO[bytes]) -> bytes:
    try:
        with blaming_damage():
            return b"".join(at_most(LARGEST_LIST, chunks_of(_plain(file))))
    except SourceError:
        raise UnreachableError(
            f"This sitemap or feed is cut short, or over the limit of {LARGEST_LIST // MIB} MiB for one."
        ) from None


def _xml_links(data: bytes, base: str) -> Iterator[str]:
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True)
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        # To go on with the links before the fault would retract every page after it.
        raise UnreachableError(f"This sitemap or feed is damaged ({error.msg}). Tell its owner.") from None
    for entry in root.iterfind(_PATHS[etree.QName(root).localname]):
        if link := next(filter(None, map(str.strip, _candidates(entry))), None):
            yield _joined(base, entry.base or "", link)


def _candidates(entry: Any) -> Iterable[str]:
    """Yield where an entry may name its page, the likeliest first."""
    yield entry.findtext("{*}loc") or ""
    for link in entry.iterfind("{*}link"):
        if link.get("rel", "alternate") == "alternate":
            yield link.get("href") or link.text or ""
    for guid in entry.iterfind("{*}guid"):
        if guid.get("isPermaLink") != "false" and (guid.text or "").strip().startswith("http"):
            yield guid.text
    for enclosure in entry.iterfind("{*}enclosure"):
        yield enclosure.get("url", "")


def _joined(base: str, inner_base: str, link: str) -> str:
    try:
        return urljoin(urljoin(base, inner_base), link)
    except ValueError:
        return link  # it is reported, as no URL, when its turn comes
