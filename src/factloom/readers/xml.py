"""XML of any vocabulary, and the safe parsing that the office formats share."""

from __future__ import annotations

from lxml import etree

from factloom.readers.blocks import Block, assemble
from factloom.readers.errors import UnreadableError, damaged, too_deep
from factloom.readers.markup import Element, Role, blocks_of, role_table, tag_of
from factloom.readers.nested import Value, as_tables
from factloom.readers.options import Content
from factloom.readers.text import decode
from factloom.records import Document

# The names that JATS, TEI, DocBook and DITA give to things.
_KNOWN = role_table(
    block="p para list list-item item td th",
    heading="title head article-title",
    code="preformat programlisting codeblock screen",
    listing="element-citation mixed-citation biblStruct biblioentry disp-formula",
    row="tr",
    aside="fn footnote",
    skip="annotation tex-math",
) | {"lb": Role.SPACE, "br": Role.BREAK, "break": Role.BREAK}


def read(content: Content) -> Document:
    """Return a list of records as a table, and anything else as the text of its elements."""
    root = parse(decode(content, is_markup=True).encode(errors="replace"), encoding="utf-8")
    running = _in_running_text(root)
    if not running and (table := _as_table(root)):
        return table

    def role(element: Element) -> Role:
        return _KNOWN.get(tag_of(element)) or (Role.INLINE if element in running else Role.BLOCK)

    return assemble(blocks_of(root, role) or map(_attributes, root.iter(etree.Element)))


def parse(data: bytes, *, keep_blanks: bool = True, encoding: str | None = None) -> Element:
    """Return the root of an XML file. Nothing outside it is opened, and libxml2 limits entities and depth."""
    parser = etree.XMLParser(
        encoding=encoding,
        resolve_entities="internal",
        remove_comments=True,
        remove_pis=True,
        remove_blank_text=not keep_blanks,
    )
    try:
        return etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        if "depth" in error.msg and "entit" not in error.msg.lower():
            raise too_deep() from None
        if "entit" in error.msg.lower():
            raise UnreadableError(
                "Its XML uses entities that are undefined, come from another file or expand past the limit "
                f"(line {error.lineno}). Save it with the entities written out."
            ) from None
        raise damaged("XML", error.msg) from None


def _in_running_text(root: Element) -> set[Element]:
    """Return the elements that have text beside them, and so are part of a sentence."""
    running: set[Element] = set()
    for element in root.iter():
        texts = [element.text, *(child.tail for child in element)]
        if element in running or any(text and not text.isspace() for text in texts):
            running.update(element)
    return running


def _as_table(root: Element) -> Document | None:
    while len(root) == 1:
        root = root[0]
    if len({child.tag for child in root}) != 1 or _KNOWN.get(tag_of(root[0])) is Role.ROW:
        return None
    return as_tables({tag_of(root[0]): [_value(child) for child in root]})


def _value(element: Element) -> Value:
    text = (element.text or "").strip()
    fields: dict[str, list[Value]] = {etree.QName(key).localname: [value] for key, value in element.items()}
    for child in element:
        fields.setdefault(tag_of(child), []).append(_value(child))
    if fields and text:
        fields[""] = [text]
    return {name: values[0] if len(values) == 1 else values for name, values in fields.items()} or text


def _attributes(element: Element) -> Block:
    pairs = (f"{etree.QName(key).localname}: {value}" for key, value in element.items())
    return Block(", ".join(pairs), verbatim=True)
