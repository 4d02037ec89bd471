"""Word documents, with their text boxes, footnotes and comments. Tracked changes count as accepted."""

from __future__ import annotations

import re

from factloom.readers.blocks import Block, assemble, located
from factloom.readers.errors import UnreadableError
from factloom.readers.markup import Element, Role, blocks_of, role_table, tag_of
from factloom.readers.office.package import Package, attribute
from factloom.records import Document

ROLES = role_table(
    block="p tc",
    row="tr",
    aside="txbxContent",
    space="tab ptab",
    hyphen="noBreakHyphen",
    skip="pPr rPr trPr tcPr tblPrEx sdtPr sectPr del moveFrom instrText fldData rt Fallback positionH"
    " positionV sizeRelH sizeRelV binData tableStyleId",
) | {"br": Role.BREAK, "cr": Role.BREAK}
_STYLES = {
    Role.HEADING: re.compile(r"(?i)heading ?\d|title"),
    Role.CODE: re.compile(r"(?i)(source ?)?code( ?block)?|html ?preformatted"),
    Role.LISTING: re.compile(r"(?i)bibliography|toc ?\d"),
}
_EXTRAS = {"footnotes": "footnotes", "endnotes": "endnotes", "comments": "comments", "diagramData": "diagram"}


def read(package: Package) -> Document:
    """Return a Word document's text. Headers and footers are left out, unless they are all there is."""
    main = package.main_part()
    if package.related(main, "aFChunk"):
        raise UnreadableError("Part of it is embedded in another format. Open it in Word, and save it again.")
    styles = _styles(package, main)

    def role(element: Element) -> Role:
        tag = tag_of(element)
        if tag == "p":
            style = attribute(element.find("{*}pPr/{*}pStyle"), "val")
            return styles.get(style) or _role_by_name(style)
        return Role.SKIP if tag == "r" and _is_hidden(element) else ROLES.get(tag, Role.INLINE)

    def blocks(kind: str) -> list[Block]:
        parts = package.related(main, kind).values()
        return [block for part in parts if part in package for block in blocks_of(package.xml(part), role)]

    found = blocks_of(package.xml(main), role)
    for kind, location in _EXTRAS.items():
        found += located(blocks(kind), location)
    return assemble(found or blocks("header") + blocks("footer"))


def _styles(package: Package, main: str) -> dict[str, Role]:
    """Return the role of each style. Ids follow the language of Word, but built-in names are English."""
    roles = {}
    for part in package.related(main, "styles").values():
        for style in package.xml(part).iter("{*}style") if part in package else ():
            level = attribute(style.find("{*}pPr/{*}outlineLvl"), "val")
            named = _role_by_name(attribute(style.find("{*}name"), "val"))
            roles[attribute(style, "styleId")] = Role.HEADING if level not in ("", "9") else named
    return roles


def _role_by_name(style: str) -> Role:
    return next((role for role, pattern in _STYLES.items() if pattern.fullmatch(style)), Role.BLOCK)


def _is_hidden(run: Element) -> bool:
    vanish = next(run[0].iterchildren("{*}vanish"), None) if len(run) else None
    return vanish is not None and attribute(vanish, "val") not in ("0", "false")
