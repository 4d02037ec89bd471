"""Keyed collections: what an `each` stage maps over."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from msgspec import Struct

from factloom.engine.errors import PipelineDefinitionError
from factloom.engine.notes import storable
from factloom.engine.reuse.code import combine
from factloom.engine.values import FILE, Live, Ref, decode, encode

T = TypeVar("T")
_SHOWN = 10
_NUMBER = re.compile(r"/\d+/")


class Failure(Struct, frozen=True):
    """Why an item has no value. A `passing` failure may go away by itself, so nothing is retracted for it."""

    message: str
    passing: bool = False


class Changes(NamedTuple):
    """How a collection differs from what an outside store remembers. A failed key is not a removed one."""

    added: list[str]
    changed: list[str]
    removed: list[str]
    failed: list[str]


class Contents(Struct):
    """What a collection holds."""

    refs: dict[str, Ref] = {}
    failed: dict[str, Failure] = {}
    skipped: dict[str, str] = {}
    stale: dict[str, Failure] = {}

    def __or__(self, other: Contents) -> Contents:
        return Contents(*(getattr(self, name) | getattr(other, name) for name in self.__struct_fields__))

    def troubles(self) -> list[str]:
        """Return what a digest takes in of the items that failed, were skipped or are stale."""
        return [repr(sorted(part.items())) for part in (self.failed, self.skipped, self.stale)]

    def encoded(self, structs: tuple[type, ...] = ()) -> Contents:
        """Return these contents in the order of their keys, with a digest for each value."""
        refs = {
            key: ref if (ref := self.refs[key])[0] else _encoded(ref[1].value, structs)
            for key in in_order(self.refs)
        }
        stale = self.stale | {key: failure for key, failure in self.failed.items() if key in refs}
        failed = {key: failure for key, failure in self.failed.items() if key not in refs}
        return Contents(refs, failed, self.skipped, stale)


class Items(Mapping[str, T]):
    """A read-only mapping of keys to values, which also knows the keys that failed or were skipped.

    Make one from a mapping, or from rows with `key=`: a function of a row, or the name of one of its fields.
    A key that has a value and is `failed` too is stale. Values from a stage are loaded as they are asked for.
    """

    paths: Sequence[str] = ()
    """What `files` was given, if it made this collection."""

    def __init__(
        self,
        values: Mapping[Any, T] | Iterable[T] = (),
        key: Callable[[T], object] | str | None = None,
        *,
        failed: Mapping[str, Failure | str] | None = None,
        skipped: Mapping[str, str] | None = None,
    ) -> None:
        extra = Contents(
            failed={_text(name): _failure(why) for name, why in (failed or {}).items()},
            skipped={_text(name): _text(reason) for name, reason in (skipped or {}).items()},
        )
        if isinstance(values, Items) and key is None:
            self.look: Callable[[], Contents] = lambda: values.look() | extra
        else:
            extra.refs = _keyed(values, key)
            self.look = lambda: extra

    @classmethod
    def of(cls, look: Callable[[], Contents]) -> Items[Any]:
        """Return the collection that `look` finds. Each run that is given it looks again."""
        items: Items[Any] = cls.__new__(cls)
        items.look = look
        return items

    @cached_property
    def contents(self) -> Contents:
        return self.look()

    @property
    def failed(self) -> Mapping[str, Failure]:
        """The keys that have no value because they failed, here or upstream. One may be a whole folder."""
        return self.contents.failed

    @property
    def skipped(self) -> Mapping[str, str]:
        """The keys that were left out, with the reason."""
        return self.contents.skipped

    @property
    def stale(self) -> Mapping[str, Failure]:
        """The keys whose value is the last good one, with the fault that kept it from being renewed."""
        return self.contents.stale

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        """A digest of each value, by key, for an outside store to remember."""
        return {key: ref[0] or _encoded(ref[1].value)[0] for key, ref in self.contents.refs.items()}

    def failure_of(self, key: str) -> Failure | None:
        """Return the failure of a key, or of a folder or a parent item above it."""
        return nearest(self.failed, key)

    def changes(self, since: Mapping[str, str] | None = None) -> Changes:
        """Compare with the `fingerprints` of an earlier run."""
        now, since = self.fingerprints, since or {}
        gone = since.keys() - now.keys()
        unreachable = {key for key in gone if self.failure_of(key)}
        return Changes(
            added=[key for key in now if key not in since],
            changed=[key for key in now if since.get(key, now[key]) != now[key]],
            removed=sorted(gone - unreachable),
            failed=sorted(unreachable | self.failed.keys()),
        )

    def select(self, keys: Iterable[str]) -> Items[T]:
        """Return the items with these keys, without loading them. Failed keys stay failed, not removed."""
        refs = {key: self.contents.refs[key] for key in map(str, keys)}
        stale = {key: failure for key, failure in self.stale.items() if key in refs}
        return Items.of(lambda: Contents(refs, dict(self.failed), stale=stale))

    def __or__(self, other: Items[Any]) -> Items[Any]:
        return Items.of(lambda: self.look() | other.look())

    def __getitem__(self, key: str) -> T:
        value: T = decode(self.contents.refs[str(key)])
        return value

    def __contains__(self, key: object) -> bool:
        return str(key) in self.contents.refs

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Mapping):
            return NotImplemented
        return len(self) == len(other) and dict(self) == {str(key): value for key, value in other.items()}

    def __iter__(self) -> Iterator[str]:
        return iter(self.contents.refs)

    def __len__(self) -> int:
        return len(self.contents.refs)

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (dict(self), dict(self.failed), dict(self.skipped))

    def __fingerprint__(self) -> str:
        return combine(*self.fingerprints, *self.fingerprints.values(), *self.contents.troubles())

    def __repr__(self) -> str:
        shown = [f"{key!r}: {self[key]!r:.200}" for key in islice(self, _SHOWN)]
        more = [f"... {len(self) - _SHOWN:,} more"] if len(self) > _SHOWN else []
        return "{" + ", ".join(shown + more) + "}"


def nearest(by_key: Mapping[str, T], key: str) -> T | None:
    """Return the entry for a key, or else for the nearest folder or parent item above it."""
    if not by_key:
        return None
    inside = not key.startswith("/")
    while key and key not in by_key:
        key = key.rpartition("/")[0]
    return by_key.get(key or ("." if inside else "/"))


def in_order(keys: Collection[str]) -> list[str]:
    """Sort keys as text, but the parts that are numbers as numbers, so that rows keep their order."""
    if not _NUMBER.search("/".join(["", *keys, ""])):
        return sorted(keys)
    return sorted(sorted(keys), key=_padded)


def _padded(key: str) -> str:
    return "/".join([part.zfill(20) if part.isdecimal() else part for part in key.split("/")])


def _text(value: object) -> str:
    return storable(str(value))


def _failure(why: Failure | str) -> Failure:
    return Failure(_text(why.message), why.passing) if isinstance(why, Failure) else Failure(_text(why))


def _rebuilt(values: dict[str, T], failed: dict[str, Failure], skipped: dict[str, str]) -> Items[T]:
    return Items(values, failed=failed, skipped=skipped)


def _encoded(value: Any, structs: tuple[type, ...] = ()) -> Ref:
    return (
        (FILE + value.__fingerprint__(), value) if hasattr(value, "__file_item__") else encode(value, structs)
    )


def _keyed(values: Mapping[Any, T] | Iterable[T], key: Callable[[T], object] | str | None) -> dict[str, Ref]:
    pairs: Iterable[tuple[object, T]]
    if key is None:
        pairs = values.items() if isinstance(values, Mapping) else enumerate(values)
    else:
        rows = values.values() if isinstance(values, Mapping) else values
        pairs = ((key(row) if callable(key) else _field(row, key), row) for row in rows)
    refs: dict[str, Ref] = {}
    for name, value in pairs:
        if (text := _text(name)) in refs:
            raise PipelineDefinitionError(f"Two items have the key {name!r}. Each needs one of its own.")
        refs[text] = "", Live(value)
    return refs


def _field(row: Any, name: str) -> object:
    return row[name] if isinstance(row, Mapping) else getattr(row, name)
