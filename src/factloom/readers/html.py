"""HTML: the article on a page from a site, or the whole of a page that is only a document."""

from __future__ import annotations

import re
import warnings
from typing import cast

import lxml.html
from lxml import etree

from factloom.readers.blocks import Block, assemble, raised
from factloom.readers.errors import damaged, too_deep
from factloom.readers.markup import Element, Role, blocks_of, role_table, tag_of
from factloom.readers.options import Content
from factloom.readers.text import decode
from factloom.records import Document

_HTML = role_table(
    block="address article aside blockquote body caption center dd details div dl dt fieldset figcaption"
    " figure footer form header hr legend li main ol p section summary table td th ul",
    heading="h1 h2 h3 h4 h5 h6",
    code="pre",
    row="tr",
    skip="audio button canvas head iframe nav noscript object rp rt script select style svg template textarea"
    " title video annotation ix:header",
) | {"br": Role.BREAK}
_ARTICLE = role_table(block="body div item list p quote cell table", heading="head", row="row") | {
    "lb": Role.BREAK
}
# To an HTML parser, XHTML's <title/> never ends, and holds the rest of the page.
_EMPTY_RAW_ELEMENT = re.compile(r"<(?:title|script|style|textarea|iframe)\b[^<>]{0,500}/>")
_HIDDEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_FOOTNOTE_MARK = re.compile(r"\[[\w ?]{1,25}\]")
_EXPONENT = re.compile(r"[-−]?\d{1,3}")
_SITE_FURNITURE = etree.XPath("boolean(//nav | //aside | //footer | //form | //*[@role='navigation'])")
_FEW_LINKS = 10


def read(content: Content) -> Document:
    """Return a page's text, without menus, banners and comments."""
    page = parse(decode(content, is_markup=True))
    return assemble((_is_from_a_site(page) and _article(page)) or blocks_of(page, _html_role))


def html_blocks(markup: str) -> list[Block]:
    """Return all the blocks of HTML that is known to be a document: a message, a chapter."""
    return blocks_of(parse(markup), _html_role)


def parse(markup: str) -> Element:
    """Return the tree of a page, less its footnote marks, which would stick to the words before them."""
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    markup = _EMPTY_RAW_ELEMENT.sub("", markup)
    page = etree.fromstring(markup.encode(errors="replace") or b" ", parser)
    for error in parser.error_log.filter_from_fatals():
        raise too_deep() if "depth" in error.message else damaged("HTML", error.message)
    if page is None:
        return lxml.html.Element("html")
    for mark in list(page.iter("sup")):
        if _FOOTNOTE_MARK.fullmatch("".join(mark.itertext()).strip()):
            mark.clear(keep_tail=True)
        elif mark.text and _EXPONENT.fullmatch(mark.text):
            mark.text = raised(mark.text)
    return page


def _html_role(element: Element) -> Role:
    if element.get("hidden") is not None or _HIDDEN.search(element.get("style", "")):
        return Role.SKIP
    return _HTML.get(tag_of(element), Role.INLINE)


def _is_from_a_site(page: Element) -> bool:
    """Return whether there is anything to strip. Looking for the article in a report would lose parts."""
    if _SITE_FURNITURE(page):
        return True
    links = [link for link in page.iter("a") if not link.get("href", "#").startswith("#")]
    return len(links) > _FEW_LINKS and 10 * sum(map(_size, links)) > sum(map(_size, page.iter("p")))


def _size(element: Element) -> int:
    return sum(len(text.strip()) for text in element.itertext())


def _article(page: Element) -> list[Block]:
    with warnings.catch_warnings(action="ignore"):  # of a proxy library that only its downloader wants
        import trafilatura

    found = trafilatura.bare_extraction(
        cast("lxml.html.HtmlElement", page), fast=True, include_comments=False, output_format="xml"
    )
    blocks = [] if found is None or isinstance(found, dict) else blocks_of(found.body, _article_role)
    if blocks and len(titles := page.findall(".//h1")) == 1:  # the headline often stands outside the article
        seen = {block.text for block in blocks[:5]}
        blocks[:0] = (title for title in blocks_of(titles[0], _html_role) if title.text not in seen)
    return blocks


def _article_role(element: Element) -> Role:
    if element.tag == "code" and "\n" in "".join(element.itertext()).strip():
        return Role.CODE
    return _ARTICLE.get(tag_of(element), Role.INLINE)
