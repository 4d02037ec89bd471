"""XML of any vocabulary, and the safe parsing that the office formats share."""

from __future__ import annotations

from lxml import etree

from factloom.readers.blocks import assemble
from factloom.readers.errors import damaged
from factloom.readers.markup import Element, Role, blocks_of, role_table, tag_of
from factloom.readers.options import Content
from factloom.records import Document

# The names that JATS, TEI, DocBook and DITA give to things.
_KNOWN = role_table(
    block="p para list list-item item td th",
    heading="title head article-title",
    code="preformat programlisting codeblock screen",
    listing="ref-list-entry element-citation mixed-citation biblStruct biblioentry disp-formula",
    row="tr",
    aside="fn footnote",
    skip="annotation tex-math",
)


def read(content: Content) -> Document:
    """Return the text of the elements. One that stands in running text is inline; any other is a block."""
    root = parse(content.data)
    running = _in_running_text(root)

    def role(element: Element) -> Role:
        return _KNOWN.get(tag_of(element)) or (Role.INLINE if element in running else Role.BLOCK)

    return assemble(blocks_of(root, role))


def parse(data: bytes) -> Element:
    """Return the root of an XML file. Nothing outside it is ever opened."""
    parser = etree.XMLParser(resolve_entities="internal", remove_comments=True, remove_pis=True)
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise damaged("XML", error.msg) from None


def _in_running_text(root: Element) -> set[Element]:
    running: set[Element] = set()
    for element in root.iter():
        texts = [element.text, *(child.tail for child in element)]
        if element in running or any(text and not text.isspace() for text in texts):
            running.update(element)
    return running
