"""What each site's robots.txt allows (RFC 9309)."""

from __future__ import annotations

import threading
from collections.abc import Callable

from protego import Protego

from factloom.sources.errors import SourceError, UnreachableError

AGENT = "factloom"
_WAY_OUT = "If the site is yours, set `web.robots: false`"


class Robots:
    """One site's rules. They are fetched once, by the first thread that asks."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._rules: Protego | SourceError | None = None

    def check(self, url: str, fetch: Callable[[], bytes]) -> None:
        """Refuse a URL that the site keeps robots from, and every URL if its rules are out of reach."""
        with self._lock:
            self._rules = self._rules or _rules(fetch)
        if isinstance(self._rules, SourceError):
            if not self._rules.status:  # the whole site is down, and its rules are not the cause
                raise UnreachableError(str(self._rules))
            raise UnreachableError(f"Its site's robots.txt cannot be read. {self._rules} {_WAY_OUT}.")
        if not self._rules.can_fetch(url, AGENT):
            raise UnreachableError(f"Its site's robots.txt forbids it. {_WAY_OUT}; if not, --exclude it.")


def _rules(fetch: Callable[[], bytes]) -> Protego | SourceError:
    try:
        return Protego.parse(fetch().decode("utf-8-sig", "replace"))
    except SourceError as error:
        has_none = 400 <= error.status < 500 and error.status != 429
        return Protego.parse("") if has_none else error
