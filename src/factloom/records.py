"""The values that pass between the layers: what is read, what it claims, and what the graph holds.

Those that come by the million have `gc=False`: they form no cycles, so the collector need not visit them.
"""

from __future__ import annotations

import zlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Literal

import msgspec
from msgspec import Struct

DATE, NUMBER = "Date", "Number"
VALUE_TYPES = frozenset({DATE, NUMBER})
"""Types of mention that are values, not things: they become literals and are never aligned."""


class Place(Struct, frozen=True, array_like=True):
    """Where a person finds the text from `start` up to the next place."""

    start: int
    page: int | None = None
    location: str | None = None


class Table(Struct, frozen=True, array_like=True):
    """A stretch of a document's text that is a table: a line per row, with tabs between cells.

    The first line is the header. `rows` gives each line's row number in the source. `decimal` is the mark to
    assume in a number such as 1.234, or None where the format leaves it open.
    """

    start: int
    end: int
    name: str | None = None
    rows: tuple[int, ...] = ()
    decimal: Literal[".", ","] | None = "."


class Document(Struct, frozen=True):
    """A source as text, without its path, so that a renamed or copied source is the same document.

    The text is NFC with `\\n` newlines. A blank line ends a block; a single newline reads as a space.
    `verbatim` lists the spans that are not prose, such as code and reference lists.
    """

    text: str
    kind: Literal["prose", "table", "rdf"] = "prose"
    places: tuple[Place, ...] = ()
    verbatim: tuple[tuple[int, int], ...] = ()
    tables: tuple[Table, ...] = ()

    def place_of(self, offset: int) -> Place:
        """Return the place that holds the character at `offset`."""
        index = bisect_right(self.places, offset, key=lambda place: place.start)
        return self.places[index - 1] if index else Place(0)


class Name(Struct, frozen=True, array_like=True, gc=False):
    """What one document calls a thing or a value. Within a document, equal names are one entity.

    A name with a `datatype` is a literal whose lexical form is `label`. A name with an `iri` is that
    resource; `_:x` is a blank node of its document. Any other is aligned by its label and type.
    """

    label: str
    type: str | None = None
    iri: str | None = None
    datatype: str | None = None
    language: str | None = None


class Predicate(Struct, frozen=True, gc=False):
    """A relation."""

    iri: str
    label: str


class Mention(Struct, frozen=True, array_like=True, tag=0, gc=False):
    """A span of a document that refers to `name`, perhaps in other words: "Curie" for "Marie Curie"."""

    name: Name
    start: int
    end: int


class Claim(Struct, frozen=True, array_like=True, tag=1, gc=False):
    """What one document says, in its own names. The span is the quote that states it.

    `location` is set where it is finer than the document's places, as for a table's cell.
    """

    subject: Name
    predicate: Predicate
    object: Name
    start: int
    end: int
    confidence: float = 1.0
    location: str | None = None


class Extraction(Struct, frozen=True):
    """The mentions and claims of one document.

    They are packed as they come and unpacked as they are read, so that a table of a million rows is
    never in memory as objects.
    """

    chunks: tuple[bytes, ...] = ()

    @classmethod
    def of(cls, findings: Iterable[Mention | Claim]) -> Extraction:
        """Pack mentions and claims, in any order."""
        stream = iter(findings)
        batches = iter(lambda: list(islice(stream, 10_000)), [])
        return cls(tuple(zlib.compress(msgspec.msgpack.encode(batch), 1) for batch in batches))

    def __iter__(self) -> Iterator[Mention | Claim]:
        for chunk in self.chunks:
            yield from _FINDINGS.decode(zlib.decompress(chunk))


_FINDINGS = msgspec.msgpack.Decoder(list[Mention | Claim])


class Node(Struct, frozen=True, gc=False):
    """One end of a fact: an entity, or a literal, which has no `iri`."""

    iri: str | None
    label: str
    type: str | None
    datatype: str | None = None
    language: str | None = None


class Evidence(Struct, frozen=True, gc=False):
    """Where a source states a fact: `quote` is `text[start:end]` of that source."""

    source: str
    page: int | None
    start: int
    end: int
    quote: str
    location: str | None = None


class Fact(Struct, frozen=True, gc=False):
    """A claim after alignment, with the evidence of every document that makes it."""

    id: str
    subject: Node
    predicate: Predicate
    object: Node
    confidence: float
    inferred: bool
    evidence: tuple[Evidence, ...]

    def __str__(self) -> str:
        return f"{self.subject.label} — {self.predicate.label} → {self.object.label}"


class Proof(Fact, frozen=True, omit_defaults=True):
    """A fact and, where it is inferred, the rule and the premises that it follows from."""

    rule: str | None = None
    premises: tuple[Proof, ...] = ()


class Sighting(Struct, frozen=True):
    """A mention of an entity, located in its source."""

    source: str
    start: int
    end: int
    text: str


class Alias(Struct, frozen=True):
    """One of an entity's names, and the reason that it belongs to that entity."""

    label: str
    reason: str


class Entity(Struct, frozen=True):
    """A thing that the sources speak of. Dates and numbers have no `iri`."""

    iri: str | None
    label: str
    type: str | None
    names: tuple[Alias, ...]
    mentions: tuple[Sighting, ...]


class Conflict(Struct, frozen=True):
    """Facts that cannot all be true. `preferred` is the id of the side that the policy favours."""

    subject: Node
    predicate: Predicate
    facts: tuple[Fact, ...]
    preferred: str | None
    reason: str


class Change(Struct, frozen=True):
    """A fact that one version has and another lacks."""

    change: Literal["added", "removed"]
    fact: Fact


class Version(Struct, frozen=True):
    """A published state of the graph: its size, and the facts added and removed since the one before."""

    id: int
    time: str
    sources: int
    entities: int
    facts: int
    added: int
    removed: int
