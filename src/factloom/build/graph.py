"""The stages that write the graph: store, align and publish. They always run, and do only what changed."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from factloom.build import memory
from factloom.build.config import Config
from factloom.engine import Items, Stage, add_metrics, add_to_record, stage
from factloom.knowledge import check, corrections, store, versions
from factloom.knowledge.align.alignment import align
from factloom.knowledge.draft import Draft
from factloom.records import Claim, Document, Extraction, Mention, Version

COMMIT_SECONDS = 0.25


def store_stage(config: Config) -> Stage:
    """Return the stage that makes the draft's sources those of this build."""
    least = config.min_confidence

    @stage(name="store", cache=False, allow_failed=True)
    def stored(
        sources: Any, document: Items[Document], extraction: Items[Extraction], workspace: Path
    ) -> None:
        apart = corrections.load(workspace).set_apart()
        read = document.fingerprints
        outrun = extraction.stale.keys() - document.stale.keys()  # these may be of an older text
        found = {key: one for key, one in extraction.fingerprints.items() if key not in outrun}
        found |= dict.fromkeys(extraction.skipped.keys() & read, "")  # its text can still be searched
        wanted = {key: f"{store.REVISION} {read[key]} {found[key]} {least}" for key in found}
        wanted |= {key: f"{wanted[key]} {sorted(labels)}" for key, labels in apart.items() if key in wanted}
        with Draft(workspace) as draft:
            memory.remember(draft, memory.after_trying(memory.wanted(workspace, sources), workspace))
            for key in _committing(draft, _outdated(store.fingerprints(draft), wanted, extraction)):
                if key in wanted:
                    sure = _at_least(least, extraction[key] if found[key] else ())
                    store.put(draft, key, wanted[key], document[key], sure, apart.get(key, ()))
                else:
                    store.remove(draft, key)

    return stored


def _outdated(held: dict[str, str], wanted: dict[str, str], extraction: Items[Extraction]) -> list[str]:
    """Return the keys to store or remove. A source that is only out of reach stays as it is."""

    def out_of_reach(key: str) -> bool:
        failure = extraction.stale.get(key) or (key not in wanted and extraction.failure_of(key))
        return bool(failure and failure.passing)

    differing = {key for key, _ in held.items() ^ wanted.items()}
    return sorted(key for key in differing if not (key in held and out_of_reach(key)))


def _committing(draft: Draft, keys: list[str]) -> Iterator[str]:
    """Yield keys inside transactions short enough that a kill loses little."""
    waiting = iter(keys)
    for first in waiting:
        deadline = time.monotonic() + COMMIT_SECONDS
        with draft.transaction():
            yield first
            while time.monotonic() < deadline and (key := next(waiting, None)) is not None:
                yield key


def _at_least(confidence: float, findings: Iterable[Mention | Claim]) -> Iterator[Mention | Claim]:
    return (found for found in findings if isinstance(found, Mention) or found.confidence >= confidence)


def align_stage(config: Config) -> Stage:
    """Return the stage that joins names into entities, and claims into facts."""
    aliases = tuple((name, *others) for name, others in config.aliases.items())

    @stage(name="align", depends_on=["store"], cache=False)
    def aligned(workspace: Path) -> None:
        decided = corrections.load(workspace)
        with Draft(workspace) as draft:
            align(draft, replace(decided, same=decided.same + aliases))

    return aligned


@stage(depends_on=["check"], cache=False)
def publish(workspace: Path) -> Version:
    """Make the draft the version that readers see, if it changes anything."""
    with Draft(workspace) as draft:
        check.withdraw_stale(draft)
        latest = versions.publish(draft)
        changed = latest.id == draft.version
    add_to_record(version=latest.id)
    add_metrics(sources=latest.sources, entities=latest.entities, facts=latest.facts)
    if changed:
        add_metrics(facts_added=latest.added, facts_removed=latest.removed)
    return latest
