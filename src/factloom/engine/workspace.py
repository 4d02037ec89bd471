"""The workspace folder: its lock, and seeing and steering its run from another process."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from time import monotonic, sleep
from typing import Any, Literal

import msgspec

from factloom.engine.errors import WorkspaceBusyError, WorkspaceError
from factloom.engine.events import now
from factloom.engine.files import StrPath
from factloom.engine.views.record import LIVE, RunRecord

LOG, STATS, REPORT = "log.jsonl", "stats.json", "report.md"
_LOCK, _OWNER, _CONTROL = "lock", "lock.owner", "control"
STEER_SECONDS = 10
Command = Literal["pause", "resume", "stop"]

_held: ContextVar[frozenset[Path]] = ContextVar("held", default=frozenset())


def acquire(workspace: Path, what: str) -> ExitStack:
    """Make a workspace if need be, and lock it until what is returned is closed, from any thread."""
    release = ExitStack()
    if workspace in _held.get():
        return release
    try:
        _create(workspace)
        # Long enough to outlast a reader that is only asking whether the lock is held.
        lock = _try_lock(workspace, patience=0.1)
        if lock is None:
            raise WorkspaceBusyError(
                f"{workspace} is in use by {_owner(workspace)}. Wait for it, or stop it."
            )
        release.callback(lock.close)
        (workspace / _CONTROL).unlink(missing_ok=True)
        (workspace / _OWNER).write_text(
            f"{what} (process {os.getpid()}, since {now():%Y-%m-%d %H:%M:%S} UTC)", "utf-8"
        )
    except (OSError, sqlite3.Error) as error:
        release.close()
        raise WorkspaceError(
            f"The workspace {workspace} cannot be used: {getattr(error, 'strerror', error)}."
        ) from error
    return release


@contextmanager
def lock_workspace(workspace: StrPath, what: str) -> Iterator[Path]:
    """Hold a workspace for `what`, which anyone who is refused is told. Runs in the block may use it."""
    folder = Path(workspace).resolve()
    with acquire(folder, what):
        token = _held.set(_held.get() | {folder})
        try:
            yield folder
        finally:
            _held.reset(token)


def read_status(workspace: StrPath) -> RunRecord | None:
    """Return the live run, or the last one. A run that was killed reads as interrupted."""
    folder = Path(workspace)
    record = _read_record(folder)
    if record is None or not record.live:
        return record
    if _is_locked(folder):
        return record.as_of(now())
    record = _read_record(folder) or record  # it may have just ended
    if record.live:
        record.status, record.reason = "interrupted", "Its process was killed."
        for stage in record.stages.values():
            stage.status = "interrupted" if stage.status == "running" else stage.status
    return record


def read_events(workspace: StrPath, offset: int = 0) -> tuple[list[dict[str, Any]], int]:
    """Return the log's events from a byte offset on, and the offset to ask with next."""
    try:
        with (Path(workspace) / LOG).open("rb") as log:
            offset = log.seek(offset if offset <= log.seek(0, os.SEEK_END) else 0)
            data = log.read()
    except FileNotFoundError:
        return [], 0
    found = []
    for line in data.split(b"\n")[:-1]:
        with suppress(msgspec.DecodeError):  # a line that a kill cut short
            found.append(msgspec.json.decode(line))
    return found, offset + data.rfind(b"\n") + 1


def steer(workspace: StrPath, command: Command) -> None:
    """Ask the live run to pause, resume or stop, and wait a while for it to do so."""
    before = {"pause": ("pending", "running"), "resume": ("paused",), "stop": LIVE}[command]
    record = read_status(workspace)
    if record is None or not record.live:
        raise WorkspaceError(f"No run is live in {workspace}.")
    write_atomically(Path(workspace) / _CONTROL, command.encode())
    deadline = monotonic() + STEER_SECONDS
    while record and record.status in before and monotonic() < deadline:
        sleep(0.02)
        record = read_status(workspace)
    if record and record.status in before:
        raise WorkspaceError(f"The run is busy, and will {command} as soon as it can. See `factloom status`.")


def take_command(workspace: Path) -> str | None:
    """Return what another process has asked of the run, once."""
    taken = workspace / f"{_CONTROL}.taken"
    try:
        (workspace / _CONTROL).replace(taken)
    except OSError:
        return None
    command = taken.read_text()
    taken.unlink()
    return command


def write_atomically(path: Path, data: bytes) -> None:
    """Write a file so that a reader sees the old one or the new, and never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except OSError:
        partial.unlink(missing_ok=True)
        raise


def _create(workspace: Path) -> None:
    workspace.mkdir(0o700, parents=True, exist_ok=True)
    if not any(workspace.iterdir()):  # a folder that holds the user's own files is theirs to hide or share
        workspace.chmod(0o700)
        (workspace / ".gitignore").write_text("*\n")


def _try_lock(workspace: Path, patience: float) -> sqlite3.Connection | None:
    """SQLite's lock holds between threads as between processes, on every system, and dies with its holder."""
    lock = sqlite3.connect(workspace / _LOCK, timeout=patience, isolation_level=None, check_same_thread=False)
    try:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.DatabaseError as error:
        lock.close()
        if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
            (workspace / _LOCK).write_bytes(b"")
            return _try_lock(workspace, patience)
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return None
    return lock


def _is_locked(workspace: Path) -> bool:
    lock = _try_lock(workspace, patience=0.02)
    if lock is not None:
        lock.close()
    return lock is None


def _owner(workspace: Path) -> str:
    with suppress(OSError):
        return (workspace / _OWNER).read_text("utf-8", "replace") or "another run"
    return "another run"


def _read_record(workspace: Path) -> RunRecord | None:
    try:
        return RunRecord.from_dict(msgspec.json.decode((workspace / STATS).read_bytes(), type=dict[str, Any]))
    except (OSError, msgspec.DecodeError):
        return None
