"""A gold file, and the spellings under which its names meet those of a graph."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from msgspec import Struct

from factloom.build.handwritten import read_file, rows
from factloom.engine import PipelineDefinitionError
from factloom.extract import values
from factloom.extract.language.prompt import plain
from factloom.knowledge import KnowledgeBase, NotFoundError, sources
from factloom.knowledge.align.keys import key
from factloom.knowledge.terms import local_name
from factloom.records import DATE, NUMBER, Name, Predicate

_COLUMNS = {
    "subject": ("entity", "head"),
    "predicate": ("relation", "property"),
    "object": ("value", "tail"),
    "source": ("file", "document"),
    "type": (),
}


class Gold(Struct, frozen=True, omit_defaults=True):
    """A row of a gold file: a fact or, with a subject alone, an entity."""

    subject: str
    predicate: str | None = None
    object: str | None = None
    source: str | None = None
    type: str | None = None


def read_gold(path: Path, kb: KnowledgeBase) -> list[Gold]:
    """Return the distinct rows of a gold file, with each source under its key in the graph."""
    key_of = cache(lambda source: sources.find(kb.snapshot, source.replace("\\", "/"))[1])
    found: dict[object, Gold] = {}
    for cells, place in rows(read_file(path, "gold file"), _COLUMNS, str(path)):
        if "subject" not in cells or ("predicate" in cells) != ("object" in cells):
            raise PipelineDefinitionError(
                f"{place} is not complete. Give a subject, a predicate and an object, or a subject alone."
            )
        try:
            row = Gold(**cells | ({"source": key_of(cells["source"])} if "source" in cells else {}))
        except NotFoundError as error:
            raise PipelineDefinitionError(f"{place}: {error}") from None
        said = spellings(row.subject), predicate_spellings(row.predicate or ""), spellings(row.object or "")
        found.setdefault((said, row.source), row)
    if not found:
        raise PipelineDefinitionError(
            f"{path} has no rows. Write a subject, a predicate and an object on each."
        )
    return list(found.values())


def spellings(written: str) -> frozenset[str]:
    """Return what a cell may be in the graph. A bar parts the names that will do: "IBM | Big Blue"."""
    return frozenset(spelling for name in _choices(written) for spelling in _spellings(name))


def _spellings(name: str) -> Iterable[str]:
    literals = (values.typed(Name(name, kind)) for kind in (DATE, NUMBER))
    typed = [literal.label for literal in literals if literal.datatype != values.XSD + "string"]
    return [f"={label}" for label in typed] or [key(name, "")]


def predicate_spellings(written: str) -> frozenset[str]:
    """Return what a cell may be among the graph's predicates."""
    return frozenset(map(plain, _choices(written)))


def names_of(predicate: Predicate) -> set[str]:
    """Return the ways in which a gold file may write a predicate: its label, its IRI, or the end of that."""
    return {plain(name) for name in (predicate.label, predicate.iri, local_name(predicate.iri))}


def _choices(written: str) -> list[str]:
    return [name.strip() for name in written.split("|") if name.strip()]
