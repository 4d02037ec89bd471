"""OpenDocument text, presentations and drawings."""

from __future__ import annotations

from factloom.readers.blocks import assemble, located
from factloom.readers.errors import damaged
from factloom.readers.markup import Element, Role, blocks_of, role_table, tag_of
from factloom.readers.office.package import Package, attribute
from factloom.records import Document

_ROLES = role_table(
    block="p table-cell",
    heading="h",
    row="table-row",
    aside="note-body text-box annotation",
    space="s tab",
    skip="tracked-changes note-citation binary-data creator date creator-initials title desc ruby-text forms"
    " table-of-content-source covered-table-cell",
) | {"line-break": Role.BREAK}
_RUNNING = frozenset({"page-number", "header", "footer", "date-time"})


def read(package: Package) -> Document:
    """Return the text under its headings, or slide by slide."""
    body = package.xml("content.xml", keep_blanks=True).find("{*}body")
    if body is None:
        raise damaged("OpenDocument file", "it has no body")
    slides = body.findall("*/{*}page")
    if not slides:
        return assemble(blocks_of(body, _role))
    return assemble(
        block
        for number, slide in enumerate(slides, 1)
        for block in located(blocks_of(slide, _role), f"slide {number}")
    )


def _role(element: Element) -> Role:
    tag = tag_of(element)
    if tag == "frame" and attribute(element, "class") in _RUNNING:
        return Role.SKIP
    return _ROLES.get(tag, Role.INLINE)
