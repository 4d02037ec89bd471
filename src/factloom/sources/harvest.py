"""What the sources of one build gave, and why the rest gave nothing."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from factloom.engine import Failure
from factloom.sources.contents import Contents, Copy
from factloom.sources.copies import Copies
from factloom.sources.credentials import scrubbed
from factloom.sources.errors import SourceError
from factloom.sources.rules import Rules
from factloom.sources.selection import lineage

if TYPE_CHECKING:
    from factloom.sources.unpacking import Unpacker


class Harvest:
    """The copies, failures and skips of one build, by key. Threads may add to it, each under its own keys."""

    def __init__(self, workspace: Path, rules: Rules, copies: Copies) -> None:
        self.workspace, self.rules, self.copies = workspace, rules, copies
        self.found: dict[str, Copy] = {}
        self.failed: dict[str, Failure] = {}
        self.skipped: dict[str, str] = {}
        self.visited: set[str] = set()
        self.known = copies.known  # loaded now, before any thread asks
        self._unpacker: Unpacker | None = None
        self._lock = Lock()

    @property
    def unpacker(self) -> Unpacker:
        """What opens containers. It is loaded only by a build that has something to look into."""
        from factloom.sources.unpacking import Unpacker

        with self._lock:
            self._unpacker = self._unpacker or Unpacker(self.copies.new, self.rules)
            return self._unpacker

    def close(self) -> None:
        """Let go of the worker and the index."""
        if self._unpacker:
            self._unpacker.close()
        self.copies.close()

    def take(
        self, key: str, obtain: Callable[[Contents | None], Contents], *templates: str
    ) -> Contents | None:
        """Add what one thing gives. `obtain` is handed what it gave before, and may hand that back.

        Returns None if it gives nothing new. No message holds a value of the variables in `templates`.
        """
        signature = self.rules.signature(key)
        before = self.copies.get(key, signature)
        self.visited.add(key)
        try:
            contents = obtain(before)
        except OSError as error:
            self.fail(key, f"It cannot be read or copied: {error.strerror or error}.", True, *templates)
        except SourceError as error:
            self.fail(key, str(error), error.passing, *templates)
            if not error.passing and key in self.known:
                self.copies.put(key, Contents())
        except Exception as error:  # one source's fault, of whatever kind, must not cost the others
            self.fail(key, f"{type(error).__name__}: {error}", True, *templates)
        else:
            contents.rules = signature
            self.copies.put(key, contents)
            self._add(contents)
            return contents
        return None

    def fail(self, key: str, message: str, passing: bool, *templates: str) -> None:
        """Note why a key gives nothing."""
        self.failed[key] = Failure(scrubbed(message, *templates), passing=passing)

    def _add(self, contents: Contents) -> None:
        self.found.update(contents.copies)
        self.skipped.update(contents.skipped)
        self.failed.update({key: Failure(message) for key, message in contents.failed.items()})

    def is_out_of_reach(self, key: str) -> bool:
        """Return whether the nearest failure at or around a key is a passing one."""
        nearest = next((self.failed[outer] for outer in lineage(key) if outer in self.failed), None)
        return nearest is not None and nearest.passing

    def add_last_good(self) -> None:
        """Add the last good copies of what is out of reach."""
        if not any(failure.passing for failure in self.failed.values()):
            return
        for key in list(filter(self.is_out_of_reach, self.known)):
            if key not in self.visited or key in self.failed:
                self.visited.add(key)
                contents = self.copies.get(key, self.rules.signature(key))
                if contents and not self.rules.selection.refuses(key):
                    self.found.update(contents.copies)
