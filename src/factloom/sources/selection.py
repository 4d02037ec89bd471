"""Which of the things found under a source are wanted."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator

_CLUTTER_STARTS = (".", "~$")
_CLUTTER_ENDS = ("~", ".lock", ".lck", ".laccdb", ".ldb", ".tmp", ".part", ".crdownload")
_CLUTTER_NAMES = frozenset(
    {"thumbs.db", "desktop.ini", "icon\r", "__macosx", "lost+found", "$recycle.bin"}
    | {"system volume information", "__pycache__", "node_modules", "factloom.yaml", "factloom.yml"}
)
_GLOB_TOKEN = re.compile(r"\*\*/|\*+|\?|\[!?[^]/]+\]|.", re.DOTALL)
_WILDCARDS = {"**/": "(?:[^/]*/)*", "*": "[^/]*", "**": ".*", "?": "[^/]"}


def is_clutter(name: str) -> bool:
    """Return whether a file or folder is hidden, a lock, or some program's own housekeeping."""
    name = name.lower()
    return (
        name.startswith(_CLUTTER_STARTS)
        or name.endswith(_CLUTTER_ENDS)
        or name in _CLUTTER_NAMES
        or name[:1] == name[-1:] == "#"
    )


def glob_regex(glob: str) -> str:
    """Return a regular expression for a glob, in which only `**` crosses a slash."""
    return "".join(map(_token_regex, _GLOB_TOKEN.findall(glob)))


def _token_regex(token: str) -> str:
    if token[0] == "[" and len(token) > 1:
        negation, members = re.fullmatch(r"\[(!?)(.+)\]", token, re.DOTALL).groups()  # type: ignore[union-attr]
        ranges = re.findall(r"(.)(?:-(.))?", members, re.DOTALL)
        spans = ("-".join(map(re.escape, sorted((low, high or low)))) for low, high in ranges)
        return f"[{'^/' * len(negation)}{''.join(spans)}]"
    return _WILDCARDS.get(token[:2] if token.startswith("***") else token) or re.escape(token)


def lineage(key: str, root: str = "") -> Iterator[str]:
    """Yield a key, then the key of each folder or archive that holds it, stopping short of `root`."""
    while len(key) > len(root):
        yield key
        key = key.rpartition("/")[0]


class Selection:
    """The user's `include` and `exclude` patterns, and the keys that were forgotten.

    A pattern matches the end of a key, so a bare name matches at any depth. What matches a folder or an
    archive matches all that is in it.
    """

    def __init__(
        self,
        include: Iterable[str] = (),
        exclude: Iterable[str] = (),
        forgotten: Iterable[str] = (),
        is_forgotten: Callable[[str], bool] = lambda key: False,
    ) -> None:
        self._include, self._exclude = _endings(include), _endings(exclude)
        self._is_forgotten = is_forgotten
        self._forgotten_under: dict[str, list[str]] = {}
        for key in sorted(forgotten):
            for outer in lineage(key):
                self._forgotten_under.setdefault(outer, []).append(key)

    @property
    def wants_all(self) -> bool:
        """Whether there is no pattern, and nothing is forgotten."""
        return not (self._include or self._exclude or self._forgotten_under)

    def refuses(self, key: str) -> bool:
        """Return whether a key is forgotten, or is itself excluded."""
        if self._forgotten_under and self._is_forgotten(key):
            return True
        return self._exclude is not None and self._exclude.search(key) is not None

    def refuses_under(self, root: str, key: str) -> bool:
        """Return whether a key is refused, or anything between it and `root`."""
        return any(map(self.refuses, lineage(key, root)))

    def includes(self, key: str) -> bool:
        """Return whether a key passes the `include` patterns."""
        return self._include is None or any(map(self._include.search, lineage(key)))

    def admits(self, key: str, root: str = "") -> bool:
        """Return whether a key found under `root` is wanted."""
        return not self.refuses_under(root, key) and self.includes(key)

    def signature(self, key: str) -> object:
        """Return all that decides which of the things under a key are wanted."""
        patterns = [pattern and pattern.pattern for pattern in (self._include, self._exclude)]
        return patterns, self._forgotten_under.get(key)


def _endings(globs: Iterable[str]) -> re.Pattern[str] | None:
    trimmed = (re.sub(r"^(\./|\*\*/)+|(/\*\*|/)+$", "", glob) for glob in globs)
    choices = "|".join(map(glob_regex, trimmed))
    return re.compile(f"(?:^|/)(?:{choices})$", re.IGNORECASE | re.DOTALL) if choices else None
