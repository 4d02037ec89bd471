"""The Markdown report of a run."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from factloom.engine.views import drawing
from factloom.engine.views.record import RunRecord

MOST_ROWS, MOST_DRAWN = 1000, 200
MEANINGS = {
    "completed": "Every item is done.",
    "no_data": "There was no data: the input collections are empty.",
    "degraded": "Some items failed, and the rest are done. The next run tries the failed ones again.",
    "failed": "A stage failed, and those that need it were skipped.",
    "interrupted": "Its finished work is saved, and the same command carries on.",
    "stopped": "Its finished work is saved, and the same command carries on.",
}


def markdown(record: RunRecord) -> str:
    """Return the report."""
    return "\n\n".join(_sections(record)) + "\n"


def critical_path(record: RunRecord) -> list[str]:
    """Return the chain that set the run's length: the last stage to end, what it waited for, and so on."""
    ends = {name: one.started.timestamp() + one.seconds for name, one in record.stages.items() if one.started}
    earlier: dict[str, list[str]] = {}
    for before, after in record.graph:
        earlier.setdefault(after, []).append(before)
    path, rivals = [], list(reversed(ends))
    while rivals := [name for name in rivals if name in ends]:
        path.append(max(rivals, key=ends.__getitem__))
        rivals = earlier.get(path[-1], [])
    return path[::-1]


def duration(seconds: float) -> str:
    """Write a length of time for a person."""
    if seconds < 60:
        return f"{seconds:.2f} s" if seconds < 10 else f"{seconds:.0f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def _sections(record: RunRecord) -> Iterator[str]:
    yield f"# {_text(record.pipeline)}: {record.status}"
    yield f"{MEANINGS.get(record.status, '')} {_text(record.reason or '')}".strip()
    yield "\n".join(_summary(record))
    headings = ["Stage", "Status", "Items", "Computed", "Reused", "Errors", "Duration", "Memory", "Note"]
    yield from _table("Stages", headings, _stage_rows(record))
    errors = [(e.stage, e.item or "(the whole stage)", e.error, f"{e.time:%H:%M:%S}") for e in record.errors]
    yield from _table("Errors", ["Stage", "Item", "Error", "Time"], errors)
    yield from _table("Skipped", ["Item", "Reason"], [(skip.item, skip.reason) for skip in record.skipped])
    yield from _table("Warnings", ["Warning"], [(warning,) for warning in record.warnings])
    yield from _table(
        "Metrics", ["Metric", "Value"], [(k, f"{round(v, 6):,}") for k, v in record.metrics.items()]
    )
    if 0 < len(record.stages) <= MOST_DRAWN:
        path = critical_path(record)
        yield "## Graph"
        yield f"The critical path, drawn in bold: {' → '.join(map(_text, path)) or 'none'}."
        yield f"```mermaid\n{drawing.mermaid(list(record.stages), record.graph, set(pairwise(path)))}\n```"


def _summary(record: RunRecord) -> Iterator[str]:
    resumed = ", resuming an interrupted run" if record.resumed else ""
    yield f"- Started: {record.started:%Y-%m-%d %H:%M:%S} UTC{resumed}"
    yield f"- Duration: {duration(record.seconds)}"
    yield f"- Success rate: {int(record.success_rate * 10_000) / 100:g}%"
    if record.depth:
        yield f"- Depth: {record.depth.level} ({record.depth.reason}): {record.depth.strategy}"
    yield from (f"- {_text(name.capitalize())}: {_text(str(value))}" for name, value in record.fields.items())


def _stage_rows(record: RunRecord) -> list[Sequence[str]]:
    return [
        (
            name,
            one.status,
            *(f"{count:,}" for count in (one.items, one.computed, one.reused, one.failed)),
            duration(one.seconds),
            f"{one.memory >> 20:,} MiB" if one.memory else "",
            one.reason or "",
        )
        for name, one in record.stages.items()
    ]


def _table(title: str, headings: list[str], rows: Sequence[Iterable[str]]) -> Iterator[str]:
    if rows:
        lines = [headings, ["---"] * len(headings), *(map(_text, row) for row in rows[:MOST_ROWS])]
        yield f"## {title}"
        yield "\n".join(f"| {' | '.join(line)} |" for line in lines)
    if len(rows) > MOST_ROWS:
        yield f"And {len(rows) - MOST_ROWS:,} more, which stats.json lists."


def _text(text: str) -> str:
    """Keep a name or a message from being read as markup."""
    return re.sub(r"[\\`*\[\]<>|&~$]|\b_|_\b", r"\\\g<0>", " ".join(text.split()))
