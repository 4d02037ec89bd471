"""What a workspace remembers between builds: its sources, its options, and what it was told to forget."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from factloom.knowledge import database
from factloom.knowledge.draft import Draft
from factloom.knowledge.snapshot import Snapshot
from factloom.sources import Source, canonical, key_of, lineage, problem, was_reached

Named = Source | os.PathLike[str]


class Memory(Struct, frozen=True):
    """`named` sources came from a caller, and `listed` ones from the file `config`.

    `own_pipeline` says that the last build ran a pipeline made in Python, which no command can make again.
    """

    named: tuple[Source, ...] = ()
    listed: tuple[Source, ...] = ()
    forgotten: tuple[str, ...] = ()
    config: str | None = None
    own_pipeline: bool = False
    options: dict[str, Any] = {}


class Wanted(Struct, frozen=True):
    """A build's sources: those in `memory`, of which the keys in `untried` are new, and invalid ones."""

    memory: Memory
    invalid: dict[str, str]
    untried: frozenset[str] = frozenset()

    @property
    def sources(self) -> list[Source]:
        return _distinct([*self.memory.named, *self.memory.listed])

    @property
    def forgotten(self) -> tuple[str, ...]:
        return self.memory.forgotten

    @property
    def is_forgotten(self) -> Callable[[str], bool]:
        """The test of whether a key, or a folder around it, was forgotten and not named again since."""
        if not self.forgotten:
            return lambda key: False
        verdicts = dict.fromkeys(map(key_of, self.memory.named), False) | dict.fromkeys(self.forgotten, True)
        return lambda key: next((verdicts[outer] for outer in lineage(key) if outer in verdicts), False)


def recall(workspace: Path) -> Memory:
    """Return what a workspace remembers."""
    if not (workspace / database.FILE_NAME).exists():
        return Memory()
    with Snapshot(workspace) as snapshot:
        return msgspec.convert(snapshot.recall("memory") or {}, Memory)


def remember(draft: Draft, memory: Memory) -> None:
    """Keep a memory for later builds."""
    draft.remember("memory", memory)


def wanted(
    workspace: Path, sources: Wanted | Named | Iterable[Named], memory: Memory | None = None
) -> Wanted:
    """Add the sources that a caller names to those remembered. Naming a forgotten source brings it back."""
    if isinstance(sources, Wanted):
        return sources
    memory = memory or recall(workspace)
    valid, invalid = _sift(workspace, as_list(sources), Path.cwd(), memory)
    keys = {key_of(source) for source in valid}
    forgotten = tuple(key for key in memory.forgotten if key not in keys)
    everything = tuple(_distinct([*memory.named, *valid]))
    untried = frozenset(keys - {key_of(source) for source in memory.named})
    return Wanted(replace(memory, named=everything, forgotten=forgotten), invalid, untried)


def after_trying(wanted: Wanted, workspace: Path) -> Memory:
    """Return the memory without new sources that gave no answer: a mistyped URL must not stay for ever."""
    named = (s for s in wanted.memory.named if key_of(s) not in wanted.untried or was_reached(s, workspace))
    return replace(wanted.memory, named=tuple(named))


def as_list(sources: Named | Iterable[Named]) -> list[Named]:
    """Return one source, or several, as a list."""
    return [sources] if isinstance(sources, str) or not isinstance(sources, Iterable) else list(sources)


def with_listed(wanted: Wanted, workspace: Path, listed: Iterable[Source], base: Path) -> Wanted:
    """Put the sources that a configuration lists in place of those that it listed before."""
    valid, invalid = _sift(workspace, listed, base, wanted.memory)
    return replace(
        wanted, memory=replace(wanted.memory, listed=tuple(valid)), invalid=wanted.invalid | invalid
    )


def _sift(
    workspace: Path, sources: Iterable[Named], base: Path, memory: Memory
) -> tuple[list[Source], dict[str, str]]:
    """Part valid sources from invalid ones. One that was valid before stays so: it is only out of reach."""
    known = {key_of(source): source for source in (*memory.named, *memory.listed)}
    valid, invalid = [], {}
    seen: dict[str, object] = {}
    for written in sources:
        source = canonical(written, workspace, base)
        key, reason = key_of(source), problem(source, workspace)
        meaning = written if "***" in key else source
        if seen.setdefault(key, meaning) != meaning:
            invalid[key] = (
                "Several sources have this key, and only one was read. Give each query its own `name`, and "
                "put URLs that differ only in a token in a file, for --urls."
            )
        elif reason and key not in known:
            invalid[key] = reason
        else:
            valid.append(known[key] if reason else source)
    return valid, invalid


def _distinct(sources: Iterable[Source]) -> list[Source]:
    return list({key_of(source): source for source in sources}.values())
