"""The JSON API that reads the graph. Each function is an endpoint, and its docstring describes it."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import Annotated, Generic, TypeVar

from msgspec import Meta, Struct

from factloom.knowledge import KnowledgeBase, NotFoundError
from factloom.knowledge.browse.excerpts import Excerpt
from factloom.knowledge.browse.overview import Overview
from factloom.knowledge.browse.profiles import Profile, Tie
from factloom.knowledge.search import Matches
from factloom.records import Change, Conflict, Entity, Fact, Node, Proof, Version
from factloom.server import pictures
from factloom.server.drawing import Picture
from factloom.server.endpoints import Endpoint

T = TypeVar("T")

Offset = Annotated[int, Meta(ge=0, le=1 << 40)]
Limit = Annotated[int, Meta(ge=1, le=500)]
Words = Annotated[str, Meta(max_length=1000)]
FactId = Annotated[str, Meta(pattern="^[0-9a-fA-F]{6,16}$")]

_MOST_MENTIONS = 200


class Page(Struct, Generic[T]):
    """Some items of a list. `next` is the `offset` of the page after, or null if there is none."""

    items: list[T]
    next: int | None


def _page(rest: Iterable[T], offset: int, limit: int) -> Page[T]:
    items = list(islice(rest, limit + 1))
    return Page(items[:limit], offset + limit if len(items) > limit else None)


def overview(kb: KnowledgeBase) -> Overview:
    """The graph's size, its best connected entities and its commonest relations."""
    return kb.overview()


def suggest(kb: KnowledgeBase, q: Words, limit: Limit = 10) -> list[Node]:
    """The entities whose names fit some words. The last word may be unfinished."""
    return kb.suggest(q, limit=limit)


def search(kb: KnowledgeBase, q: Words, limit: Limit = 10) -> Matches:
    """The best entities, facts and passages for some words."""
    return kb.search(q, limit=limit)


def entity(kb: KnowledgeBase, iri: str) -> Profile:
    """An entity's relations, each with its size and its first few facts."""
    return kb.profile(iri)


def related(
    kb: KnowledgeBase, iri: str, predicate: str, incoming: bool = False, offset: Offset = 0, limit: Limit = 25
) -> Page[Tie]:
    """The facts in one relation of an entity."""
    ties = kb.related(iri, predicate, incoming=incoming, offset=offset, limit=limit + 1)
    return _page(ties, offset, limit)


def names(kb: KnowledgeBase, iri: str) -> Entity:
    """An entity's names, each with the reason that it belongs, and its first 200 mentions."""
    return kb.entity(iri, max_mentions=_MOST_MENTIONS)


def fact(kb: KnowledgeBase, id: FactId, quotes: Limit | None = None) -> Proof:
    """A fact with its quotes or, if it is inferred, its proof. `quotes` is the most for each fact."""
    found = kb.why(id, max_evidence=quotes)
    if isinstance(found, Entity):
        raise NotFoundError(f"There is no fact {id!r}: that is the name of an entity.")
    return found


def path(kb: KnowledgeBase, start: str, end: str) -> list[Fact]:
    """A shortest chain of stated facts between two entities, given by IRI or name."""
    return kb.path(start, end)


def sources(kb: KnowledgeBase, q: Words = "", offset: Offset = 0, limit: Limit = 25) -> Page[str]:
    """The keys of the sources, or of those with `q` in them."""
    matching = (key for key in kb.sources() if q.casefold() in key.casefold())
    return _page(islice(matching, offset, None), offset, limit)


def excerpt(
    kb: KnowledgeBase,
    source: str,
    start: Offset,
    end: Offset,
    margin: Annotated[int, Meta(ge=0, le=50_000)] = 0,
) -> Excerpt:
    """A span of a source's text, of up to 50,000 characters, and a margin on each side."""
    return kb.excerpt(source, start, end, margin=margin)


def picture(kb: KnowledgeBase, source: str, start: Offset, end: Offset) -> Picture:
    """The page of a PDF on which a span starts, and the boxes that the span fills."""
    return pictures.draw(kb, source, start, end)


def conflicts(
    kb: KnowledgeBase, offset: Offset = 0, limit: Limit = 25, quotes: Limit | None = None
) -> Page[Conflict]:
    """The sets of facts that cannot all be true. `quotes` is the most for each fact."""
    return _page(kb.iter_conflicts(offset=offset, max_evidence=quotes), offset, limit)


def versions(kb: KnowledgeBase) -> list[Version]:
    """The published versions, oldest first."""
    return kb.versions()


def changes(
    kb: KnowledgeBase,
    base: Offset | None = None,
    target: Offset | None = None,
    offset: Offset = 0,
    limit: Limit = 25,
) -> Page[Change]:
    """The facts removed and added from one version to another: by default, the last two."""
    return _page(kb.iter_diff(base, target, offset=offset), offset, limit)


READING = (
    *(Endpoint(function, "quick") for function in (suggest, search, entity, names, excerpt)),
    *(Endpoint(function) for function in (related, fact, path, sources, picture, versions)),
    *(Endpoint(function, "whole") for function in (overview, conflicts, changes)),
)
