"""Stop inference that runs away. Work is counted, not timed, so a refusal does not depend on the machine."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from factloom.knowledge.errors import KnowledgeError

STEPS, STEPS_PER_FACT = 200_000_000, 5_000
"""The instructions of SQLite that are allowed, and how many more for each fact or axiom of the graph."""

CONCLUSIONS, CONCLUSIONS_PER_FACT = 1_000_000, 100
"""The same for conclusions, where one that is drawn twice counts twice."""

_TICK = 100_000
_NO_LIMIT = 2**62


class Budget:
    """What one inference may still do. `rule` is the name of the rule at work, for the refusal."""

    def __init__(self, facts: int, effort: float) -> None:
        self._steps = effort * (STEPS + STEPS_PER_FACT * facts)
        self.conclusions = int(min(effort * (CONCLUSIONS + CONCLUSIONS_PER_FACT * facts), _NO_LIMIT))
        self._look_ahead_at = self.conclusions * 0.9
        self.rule = ""

    def spend(self, conclusions: int) -> None:
        self.conclusions -= conclusions
        if self.conclusions < 0:
            raise self._refusal()

    def foresee(self, at_least: Callable[[], int]) -> None:
        """Once a tenth of the conclusions is spent, refuse at once if too many are sure to follow."""
        if self.conclusions < self._look_ahead_at:
            self._look_ahead_at = -1
            if at_least() > self.conclusions:
                raise self._refusal()

    @contextmanager
    def watching(self, db: sqlite3.Connection) -> Iterator[None]:
        """Count the steps of all queries inside."""
        db.set_progress_handler(self._tick, _TICK)
        try:
            yield
        except sqlite3.OperationalError:
            if self._steps < 0:
                raise self._refusal() from None
            raise
        finally:
            db.set_progress_handler(None, 0)

    def _tick(self) -> bool:
        self._steps -= _TICK
        return self._steps < 0

    def _refusal(self) -> KnowledgeError:
        return KnowledgeError(
            "Inference was stopped, as it grows far faster than the graph. "
            f"It was at the rule “{self.rule}”. Look for a key that very many things share, or a very "
            "long chain. Mend the data or the ontology, or raise `inference_effort`."
        )
