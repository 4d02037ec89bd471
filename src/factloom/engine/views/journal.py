"""The views that a run keeps in its workspace: the log, the live record and the report."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock

import msgspec

from factloom.engine import events
from factloom.engine.events import Event
from factloom.engine.views.record import RunRecord
from factloom.engine.views.report import markdown
from factloom.engine.workspace import LOG, REPORT, STATS, write_atomically

LARGEST_LOG = 20 << 20
MOST_WARNINGS = 1000
LIVE_SECONDS = 0.25


class Journal:
    """Takes each event to the record, the listener and, given a workspace, the files."""

    def __init__(
        self, workspace: Path | None, report: Path | None, listener: Callable[[Event], object] | None
    ) -> None:
        self.record = RunRecord()
        self._workspace, self._report, self._listener = workspace, report, listener
        self._lines: list[bytes] = []
        self._warned: set[tuple[str | None, str]] = set()
        self._due, self._unwritten = 0.0, False
        self._lock = Lock()
        if workspace and (workspace / LOG).exists() and (workspace / LOG).stat().st_size > LARGEST_LOG:
            (workspace / LOG).replace(workspace / f"{LOG}.1")

    def emit(self, event: Event) -> None:
        if isinstance(event, events.Warned):
            if (event.stage, event.message) in self._warned or len(self._warned) >= MOST_WARNINGS:
                return
            self._warned.add((event.stage, event.message))
        with self._lock:
            self.record.apply(event)
        self._unwritten = True
        if not isinstance(event, events.StageProgress | events.Noted):
            self._lines.append(msgspec.json.encode(event) + b"\n")
        if isinstance(event, events.RunFinished):
            self._conclude()
        self._tell(event)

    def snapshot(self) -> RunRecord:
        """Return a copy of the record, from any thread."""
        with self._lock:
            return RunRecord.from_dict(self.record.to_dict())

    def flush(self, at_once: bool = False) -> None:
        """Write the log's new lines, and now and then the record, for other terminals to see."""
        if self._workspace is None or not self._unwritten:
            return
        with self._writing(self._workspace):
            if self._lines:
                with (self._workspace / LOG).open("ab") as log:
                    log.writelines(self._lines)
                self._lines.clear()
            if at_once or time.monotonic() >= self._due:
                start, self._unwritten = time.monotonic(), False
                stats = msgspec.json.format(msgspec.json.encode(self.record.to_dict()))
                with suppress(PermissionError):  # on Windows, while another terminal reads it
                    write_atomically(self._workspace / STATS, stats + b"\n")
                self._due = start + max(LIVE_SECONDS, 20 * (time.monotonic() - start))

    def _conclude(self) -> None:
        if self._workspace is None:
            return
        report = markdown(self.record).encode()
        for path in filter(None, (self._report, self._workspace / REPORT)):
            with self._writing(path):
                write_atomically(path, report)
        self.flush(at_once=True)

    @contextmanager
    def _writing(self, path: Path) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.emit(events.Warned(None, f"Could not write to {path}: {error.strerror}."))

    def _tell(self, event: Event) -> None:
        if self._listener is None:
            return
        try:
            self._listener(event)
        except Exception as error:  # a broken progress display must not cost a night's work
            self.emit(events.Warned(None, f"on_event raised {type(error).__name__}: {error}"))
