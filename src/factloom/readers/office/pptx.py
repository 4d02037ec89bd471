"""PowerPoint presentations, slide by slide, with the speaker's notes."""

from __future__ import annotations

from collections.abc import Iterator

from factloom.readers.blocks import Block, assemble, located
from factloom.readers.errors import damaged
from factloom.readers.markup import Element, Role, blocks_of, tag_of
from factloom.readers.office.docx import ROLES
from factloom.readers.office.package import Package, attribute
from factloom.records import Document

_ROLES = ROLES | dict.fromkeys(("timing", "extLst"), Role.SKIP)
_RUNNING = frozenset({"sldNum", "ftr", "hdr", "dt"})


def read(package: Package) -> Document:
    """Return the text of the slides, in the order in which they are shown."""
    return assemble(_blocks(package))


def _blocks(package: Package) -> Iterator[Block]:
    main = package.main_part()
    slides = package.related(main, "slide")
    for number, entry in enumerate(package.xml(main).iterfind("{*}sldIdLst/{*}sldId"), 1):
        slide = slides.get(attribute(entry, "id"))
        if slide is None:
            raise damaged("presentation", f"slide {number} is missing")
        for part in (slide, *package.related(slide, "diagramData").values()):
            yield from located(blocks_of(package.xml(part), _role), f"slide {number}")
        for part in package.related(slide, "notesSlide").values():
            yield from located(blocks_of(package.xml(part), _role), f"slide {number}, notes")


def _role(element: Element) -> Role:
    tag = tag_of(element)
    if tag == "sp" and (placeholder := element.find("{*}nvSpPr/{*}nvPr/{*}ph")) is not None:
        kind = placeholder.get("type")
        return (
            Role.SKIP if kind in _RUNNING else Role.HEADING if kind in ("title", "ctrTitle") else Role.BLOCK
        )
    return _ROLES.get(tag, Role.INLINE)
