"""Write the summary. An update redoes its outline only once enough has changed to move it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import msgspec

from factloom.knowledge import caches, check, versions
from factloom.knowledge.analysis import pictures
from factloom.knowledge.analysis.network import SCOPES
from factloom.knowledge.analysis.outline import Outline, outline
from factloom.knowledge.analysis.silent import silent_sources, silent_sources_since
from factloom.knowledge.snapshot import Snapshot

FOLDER = "analysis"

_LARGE_UPDATE, _STALE, _VERY_STALE = 0.01, 0.05, 0.5  # as shares of the facts
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class _State(msgspec.Struct):
    """What the summary on disk was made from. Its outline may be of an earlier version."""

    version: int
    stamp: str
    outline: Outline
    silent: list[str]


def analyze(snapshot: Snapshot, level: str) -> Path:
    """Bring `analysis/summary.md` up to date at a level of depth, and return its path."""
    folder = snapshot.workspace / FOLDER
    summary, last = folder / "summary.md", _recalled(snapshot, folder / "state.json")
    state = _next_state(snapshot, level, last)
    if state == last and summary.exists():
        return summary
    kept = state.outline
    folder.mkdir(exist_ok=True)
    _save(folder / "relations.svg", pictures.relation_bars(kept.relations) if kept.relations else None)
    _save(folder / "communities.svg", pictures.community_ring(kept.sketch) if kept.groups else None)
    _save(summary, "\n\n".join(_blocks(snapshot, state)) + "\n")
    _save(folder / "state.json", msgspec.json.encode(state).decode())
    return summary


def _recalled(snapshot: Snapshot, path: Path) -> _State | None:
    """Return the last state, if it is of this graph's past."""
    try:
        state = msgspec.json.decode(path.read_bytes(), type=_State)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
    is_past = state.version <= snapshot.version and state.stamp == caches.stamp(snapshot, state.version)
    return state if is_past else None


def _next_state(snapshot: Snapshot, level: str, last: _State | None) -> _State:
    stamp = caches.stamp(snapshot, snapshot.version)
    if last and last.outline.level == level and not _is_due(snapshot, last):
        silent = silent_sources_since(snapshot, last.version, last.silent)
        return _State(snapshot.version, stamp, last.outline, silent)
    return _State(snapshot.version, stamp, outline(snapshot, level), silent_sources(snapshot))


def _is_due(snapshot: Snapshot, last: _State) -> bool:
    """Say whether to redo the outline. A small update of a large graph leaves that to a larger one."""
    facts, changed = versions.current(snapshot).facts, caches.churn(snapshot, last.outline.version)
    can_afford = (
        facts <= SCOPES["shallow"].facts or caches.churn(snapshot, last.version) >= _LARGE_UPDATE * facts
    )
    return changed > 0 and changed >= (_STALE if can_afford else _VERY_STALE) * facts


def _save(path: Path, text: str | None) -> None:
    if text is None:
        path.unlink(missing_ok=True)
    else:
        unfinished = path.with_suffix(".new")
        unfinished.write_text(text, "utf-8")
        unfinished.replace(path)


def _blocks(snapshot: Snapshot, state: _State) -> Iterator[str]:
    kept = state.outline
    version, rows = versions.current(snapshot), SCOPES[kept.level].rows
    yield "# The graph at a glance"
    yield (
        f"Version {version.id} has {_many(version.facts, 'fact')} about {_many(version.entities, 'entity')}, "
        f"from {_many(version.sources, 'source')}. The depth of this summary is `{kept.level}`."
    )
    if kept.version != version.id:
        yield (
            f"Key entities, relations and communities are those of version {kept.version}: "
            f"only {_many(caches.churn(snapshot, kept.version), 'fact')} came or went since."
        )
    yield from chain(_key_entities(kept), _relations(kept), _communities(kept))
    yield from chain(_conflicts(snapshot, rows), _silent_sources(state.silent, rows))


def _key_entities(kept: Outline) -> Iterator[str]:
    yield "## Key entities"
    if not kept.key_entities:
        yield "No stated fact links two named entities."
        return
    if kept.share < 1:
        yield f"Found in a sample of {kept.share:.1%} of the facts. Their neighbours are counted in full."
    yield _table(
        ("Entity", "Type", "Neighbours"), ((n.label, n.type or "", count) for n, count in kept.key_entities)
    )


def _relations(kept: Outline) -> Iterator[str]:
    if kept.relations:
        yield f"## Relations\n\n{_leading(len(kept.relations), kept.relation_count, 'relation')}"
        yield "![Facts by relation](relations.svg)"
        yield _table(("Relation", "Stated", "Inferred"), map(msgspec.structs.astuple, kept.relations))


def _communities(kept: Outline) -> Iterator[str]:
    yield "## Communities"
    if not kept.groups:
        yield "There are too few links between entities to form any."
        return
    sampled = " They, and their sizes, are those of the sample." if kept.share < 1 else ""
    yield _leading(len(kept.groups), kept.group_count, "community") + sampled
    yield "![The largest communities](communities.svg)"
    yield _table(("Best connected members", "Entities"), (("; ".join(g.labels), g.size) for g in kept.groups))


def _conflicts(snapshot: Snapshot, rows: int) -> Iterator[str]:
    yield "## Conflicts"
    listed = [
        (found.subject.label, found.predicate.label, "; ".join(f.object.label for f in found.facts[:6]))
        for found in islice(check.conflicts(snapshot, max_evidence=0), rows)
    ]
    if not listed:
        yield "None."
        return
    total = check.count_conflicts(snapshot)
    yield f"{_leading(len(listed), total, 'conflict')} `factloom conflicts` shows the evidence."
    yield _table(("Subject", "Relation", "Sides"), listed)


def _silent_sources(keys: list[str], rows: int) -> Iterator[str]:
    yield "## Sources that gave no facts"
    if not keys:
        yield "None."
        return
    yield f"{_leading(min(rows, len(keys)), len(keys), 'source')} `factloom text SOURCE` shows what was read."
    yield _table(("Source",), zip(keys[:rows]))


def _leading(shown: int, total: int, noun: str) -> str:
    return f"{_many(total, noun)}." if shown == total else f"{shown} of {_many(total, noun)}."


def _many(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else re.sub('y$', 'ie', noun) + 's'}"


def _table(header: Sequence[str], rows: Iterable[Sequence[str | int]]) -> str:
    body = list(rows)
    rule = ["--:" if isinstance(cell, int) else "---" for cell in body[0]]
    return "\n".join(f"| {' | '.join(line)} |" for line in (header, rule, *(map(_cell, row) for row in body)))


def _cell(value: str | int) -> str:
    """Write a number, or text in which nothing is markup."""
    if isinstance(value, int):
        return f"{value:,}"
    return _MARKUP.sub(r"\\\g<0>", _CONTROLS.sub(" ", value if len(value) <= 300 else value[:299] + "…"))
