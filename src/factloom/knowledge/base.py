"""The door through which programs, the command line and the server read a graph."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from factloom.knowledge import database, facts, listing, lookup, sources, versions
from factloom.knowledge.browse import excerpts, profiles
from factloom.knowledge.errors import KnowledgeError, NotFoundError
from factloom.knowledge.snapshot import Snapshot
from factloom.records import Change, Conflict, Entity, Fact, Node, Proof, Version

if TYPE_CHECKING:
    from factloom.knowledge.browse.overview import Overview
    from factloom.knowledge.search import Answer, Chat, Matches
    from factloom.knowledge.sparql import QueryResult

QUERY_SECONDS = 30.0


class KnowledgeBase:
    """A workspace's graph: its last published version, even while a build runs, or the one given as `at`."""

    def __init__(self, workspace: str | os.PathLike[str] = ".factloom", at: int | None = None) -> None:
        self.workspace = Path(workspace).absolute()
        self._pinned = at is not None
        self._snapshot = Snapshot(Path(workspace), at)

    @property
    def snapshot(self) -> Snapshot:
        """The version that a call made now reads."""
        if not self._pinned and database.latest_version(self._snapshot.db) != self._snapshot.version:
            self._snapshot = Snapshot(self.workspace)  # the old one lives on in any iterator that reads it
        return self._snapshot

    @property
    def version(self) -> Version:
        """The number, time and size of the version that is read."""
        return versions.current(self.snapshot)

    def facts(
        self,
        term: str | None = None,
        *,
        min_confidence: float = 0.0,
        inferred: bool | None = None,
        limit: int | None = None,
    ) -> list[Fact]:
        """Return the facts about a name, some words of one, or an IRI; with no term, all facts."""
        return list(islice(self.iter_facts(term, min_confidence=min_confidence, inferred=inferred), limit))

    def iter_facts(
        self, term: str | None = None, *, min_confidence: float = 0.0, inferred: bool | None = None
    ) -> Iterator[Fact]:
        """Yield what `facts` returns, one at a time."""
        snapshot = self.snapshot
        return facts.load(snapshot, listing.triples(snapshot, term, min_confidence, inferred))

    def entities(self, term: str | None = None, *, limit: int | None = None) -> list[Entity]:
        """Return the entities that a name, some words of one, or an IRI refers to; with no term, all."""
        return list(islice(self.iter_entities(term), limit))

    def iter_entities(self, term: str | None = None) -> Iterator[Entity]:
        """Yield what `entities` returns, one at a time."""
        snapshot = self.snapshot
        if term is None:
            return (lookup.entity(snapshot, found) for found in lookup.all_entities(snapshot))
        listed = (found for found in lookup.search(snapshot, term) if lookup.is_listed(snapshot, found))
        return (lookup.entity(snapshot, found) for found in listed)

    def why(self, id: str, *, max_evidence: int | None = None) -> Proof | Entity:
        """Return the proof of the fact with this id, or the entity of an IRI or name, with its reasons."""
        snapshot = self.snapshot
        if triple := facts.by_id(snapshot, id):
            from factloom.knowledge.infer import prove

            if proof := prove(snapshot, triple, max_evidence):
                return proof
        found = [lookup.entity(snapshot, term) for term in lookup.named(snapshot, id)]
        if not found:
            nearest = lookup.search(snapshot, id)[:3]
            alike = ", ".join(repr(facts.node(snapshot, term).label) for term in nearest)
            way_out = f"Names like it: {alike}." if alike else "`factloom facts` lists ids."
            raise NotFoundError(f"Version {snapshot.version} has no fact or entity {id!r}. {way_out}")
        if len(found) > 1:
            choices = "".join(f"\n  {entity.iri or entity.label}" for entity in found[:10])
            raise KnowledgeError(f"{len(found)} entities are named {id!r}. Give one by its IRI:{choices}")
        return found[0]

    def sources(self) -> list[str]:
        """Return the key of every source in the graph."""
        return sources.keys(self.snapshot)

    def text(self, source: str | os.PathLike[str]) -> str:
        """Return a source's text, which the `start` and `end` of evidence and mentions index."""
        return sources.text(self.snapshot, os.fspath(source))

    def conflicts(self) -> list[Conflict]:
        """Return the sets of facts that cannot all be true."""
        return list(self.iter_conflicts())

    def iter_conflicts(self, *, offset: int = 0, max_evidence: int | None = None) -> Iterator[Conflict]:
        """Yield what `conflicts` returns, one at a time, from `offset` on."""
        from factloom.knowledge.check import conflicts

        return conflicts(self.snapshot, offset, max_evidence)

    def versions(self) -> list[Version]:
        """Return the published versions, oldest first."""
        return versions.history(self.snapshot)

    def diff(self, base: int | None = None, target: int | None = None) -> list[Change]:
        """Return the facts removed and added from one version to another: by default, the last two."""
        return list(self.iter_diff(base, target))

    def iter_diff(
        self, base: int | None = None, target: int | None = None, *, offset: int = 0
    ) -> Iterator[Change]:
        """Yield what `diff` returns, one at a time, from `offset` on. Version 0 is the empty graph."""
        target = self.snapshot.version if target is None else target
        base = max(target - 1, 0) if base is None else base
        with Snapshot(self.workspace, target) as after, Snapshot(self.workspace, base) as before:
            yield from versions.diff(before, after, offset)

    def search(self, words: str, *, limit: int = 10) -> Matches:
        """Return the best entities, facts and passages for some words. The last may be unfinished."""
        from factloom.knowledge.search import search

        return search(self.snapshot, words, limit)

    def suggest(self, words: str, *, limit: int = 10) -> list[Node]:
        """Return just the entities of `search`."""
        from factloom.knowledge.search import entities

        return entities(self.snapshot, words, limit)

    def overview(self) -> Overview:
        """Return the graph's size, its best connected entities and its commonest relations."""
        from factloom.knowledge.browse.overview import overview

        return overview(self.snapshot)

    def entity(self, iri: str, *, max_mentions: int | None = None) -> Entity:
        """Return the entity of an IRI, with its names and mentions."""
        snapshot = self.snapshot
        return lookup.entity(snapshot, profiles.find(snapshot, iri), max_mentions)

    def profile(self, iri: str) -> profiles.Profile:
        """Return an entity's relations, each with its size and its first few facts."""
        return profiles.profile(self.snapshot, iri)

    def related(
        self, iri: str, predicate: str, *, incoming: bool = False, offset: int = 0, limit: int = 25
    ) -> list[profiles.Tie]:
        """Return a page of the facts in one relation of a `profile`."""
        return profiles.related(self.snapshot, iri, predicate, incoming, offset, limit)

    def excerpt(self, source: str, start: int, end: int, *, margin: int = 0) -> excerpts.Excerpt:
        """Return a span of the source with this key, and `margin` characters on each side of it."""
        return excerpts.excerpt(self.snapshot, source, start, end, margin)

    def path(self, start: str, end: str, *, max_length: int = 6) -> list[Fact]:
        """Return a shortest chain of stated facts between two entities, or none if they have none."""
        from factloom.knowledge.search import path

        return path(self.snapshot, start, end, max_length)

    def ask(
        self, question: str, *, chat: Chat | None = None, limit: int = 8, overview: bool | None = None
    ) -> Answer:
        """Return ranked evidence and, given a `chat` model, an answer that cites it.

        An `overview` is about the whole corpus. By default the question's words decide that.
        """
        from factloom.knowledge.search import ask

        return ask(self.snapshot, question, chat, limit, overview)

    def query(self, sparql: str, *, timeout: float = QUERY_SECONDS) -> QueryResult:
        """Answer a SPARQL 1.1 query, or stop it after `timeout` seconds."""
        from factloom.knowledge.sparql import query

        return query(self.snapshot, sparql, timeout=timeout)

    def export(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Write the graph to a file, in the format that its extension names."""
        from factloom.knowledge.export import export

        export(self.snapshot, Path(path), format)

    def to_networkx(self) -> Any:
        """Return the graph as a `networkx.MultiDiGraph`."""
        from factloom.knowledge.export import to_networkx

        return to_networkx(self.snapshot)

    def to_dataframe(self) -> Any:
        """Return the facts as a `pandas.DataFrame`."""
        from factloom.knowledge.export import to_dataframe

        return to_dataframe(self.snapshot)

    def close(self) -> None:
        self._snapshot.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        version = self.version
        return f"<KnowledgeBase {self.workspace}: version {version.id}, {version.facts:,} facts>"
