"""Progress bars for a terminal: a view of the run's record."""

from __future__ import annotations

import sys
from threading import Event, Thread
from time import monotonic
from typing import TYPE_CHECKING

from factloom.cli.common import plain
from factloom.engine import RunRecord
from factloom.engine.events import now
from factloom.engine.views.record import StageRecord
from factloom.engine.views.report import duration

if TYPE_CHECKING:
    from rich.table import Table

QUIET_SECONDS, FRAME_SECONDS, MOST_ROWS = 0.4, 0.2, 15


class ProgressBars:
    """Draws on standard error from a thread, once a run has lasted long enough to be worth watching."""

    def __init__(self, record: RunRecord) -> None:
        self._record, self._done = record, Event()
        self._thread = Thread(target=self._draw, daemon=True)

    def __enter__(self) -> None:
        self._thread.start()

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()

    def _draw(self) -> None:
        if self._done.wait(QUIET_SECONDS):
            return
        from rich.console import Console
        from rich.live import Live

        with Live(
            console=Console(file=sys.stderr), auto_refresh=False, transient=True, redirect_stdout=False
        ) as live:
            while not self._done.is_set():
                live.update(self._table(), refresh=True)
                self._done.wait(FRAME_SECONDS)

    def _table(self) -> Table:
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        table = Table.grid(padding=(0, 2))
        begun = [(name, one) for name, one in self._record.stages.items() if one.started]
        for name, stage in sorted(begun, key=lambda row: row[1].status == "running")[-MOST_ROWS:]:
            waiting = stage.status == "running" and stage.items <= 1
            bar = ProgressBar(
                stage.items or 1, stage.done, width=24, pulse=waiting, animation_time=monotonic()
            )
            table.add_row(Text(plain(name)), bar, Text(describe(stage)))
        if self._record.status == "paused":
            table.add_row("", "paused", "`factloom resume` carries on")
        if self._record.warnings:
            table.add_row("", "warning", Text(plain(self._record.warnings[-1])))
        return table


def describe(stage: StageRecord) -> str:
    """Write a stage's counts, its rate and the time left."""
    running = stage.status == "running"
    seconds = (now() - stage.started).total_seconds() if running and stage.started else stage.seconds
    parts = [f"{stage.done:,}/{stage.items:,}"] if stage.items > 1 else []
    parts += [f"{stage.failed:,} failed"] if stage.failed else []
    if running and stage.computed and seconds:
        rate = stage.computed / seconds
        parts += [f"{rate:,.1f}/s", f"{duration((stage.items - stage.done) / rate)} left"]
    else:
        parts.append(duration(seconds))
    return ", ".join(parts)
