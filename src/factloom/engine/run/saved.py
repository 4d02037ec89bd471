"""One stage's saved results, and what it remembers of its latest run."""

from __future__ import annotations

from functools import cache, cached_property, partial
from typing import Any

from msgspec import Struct

from factloom.engine.reuse import bundles
from factloom.engine.reuse.checkpoints import pack, unpack
from factloom.engine.reuse.code import combine
from factloom.engine.run.context import RunContext
from factloom.engine.values import UNIQUE, Ref
from factloom.engine.work.tasks import Outcome

STRIKES = 2


class Latest(Struct):
    """What a dry run compares with, to say why a stage would run and for how long."""

    parts: dict[str, str]
    seconds: float | None = None
    """For one item."""


class Remarks(Struct, omit_defaults=True):
    """What is saved beside a result: the files that it rests on, and what is said again when it is reused."""

    files: dict[str, str] = {}
    fields: dict[str, Any] = {}
    warnings: list[str] = []


class SavedResults:
    """The results of a stage under one fingerprint, which is made of `parts`."""

    def __init__(self, run: RunContext, stage: str, parts: dict[str, str], typed: bool) -> None:
        self._run, self._store, self._names = run, run.store, (run.pipeline, stage)
        self._refused = bundles.UNSAFE if typed else ()
        self.parts = parts
        self.fingerprint = combine(*self._names, *(text for part in sorted(parts.items()) for text in part))
        self._scope = self._store.scope(*self._names, self.fingerprint)
        self.changed_files: set[str] = set()
        self.opened: set[tuple[str, str]] = set()
        """The files that the results rest on, with their hashes."""
        self.remarks: dict[str, Remarks] = {}
        """By input, for the results that warned or added to the record."""
        self._checked = cache(self._check)

    @cached_property
    def found(self) -> dict[str, Ref]:
        """The results that still hold, by input."""
        return self._safe(self._store.results(self._scope, self._still_holds))

    @cached_property
    def latest(self) -> Latest | None:
        return self._store.recall(*self._names, "latest", Latest)

    @cached_property
    def latest_outputs(self) -> dict[str, str]:
        """The digest of each item's result, when the stage last finished."""
        return self._store.recall(*self._names, "outputs", dict[str, str]) or {}

    @cached_property
    def by_output(self) -> dict[str, Ref]:
        return self._safe(self._store.by_output(*self._names))

    def last_good(self, key: str) -> Ref | None:
        digest = self.latest_outputs.get(key)
        return self.by_output.get(digest) if digest else None

    def save(self, key: str, input_: str, result: Ref | Outcome, findable: bool) -> Ref:
        """Save a result. One that is not `findable` is kept only to be read, or as a last good result."""
        store, scope = self._store, self._scope
        notes, number = None, store.new_id(scope)
        if isinstance(result, Outcome):
            findable = findable and not result.volatile
            if result.files or result.fields or result.warnings:
                self.opened.update(result.files.items())
                notes = pack(Remarks(result.files, result.fields, result.warnings))
            ref = result.ref or self._ref_of(result, number)
        else:
            ref = result
        if not findable and self.latest_outputs.get(key) == ref[0] and (same := self.last_good(key)):
            return same
        return store.save(scope, number, key, input_ if findable else "", notes, ref)

    def remember(self, outputs: dict[str, str], seconds: float | None) -> None:
        """Note which results the stage ended with. `seconds` is the time of one item, if any was computed."""
        before = self.latest
        if before is None or before.parts != self.parts or seconds is not None:
            seconds = before.seconds if before and seconds is None else seconds
            self._store.remember(*self._names, "latest", Latest(self.parts, seconds))
            self._store.remember(*self._names, "scope", self._scope)
        self._store.remember(*self._names, "outputs", outputs)

    @cached_property
    def strikes(self) -> dict[str, tuple[int, str]]:
        """For inputs that crashed or hung: in how many runs in a row, and with what error."""
        rows = self._store.rows("SELECT input, count, error FROM strikes WHERE scope = ?", self._scope)
        return {input_: (count, error) for input_, count, error in rows if type(count) is int}

    def strike(self, key: str, input_: str, error: str) -> None:
        count = self.strikes.get(input_, (0, ""))[0] + 1
        self._store.write(
            "INSERT OR REPLACE INTO strikes VALUES (?, ?, ?, ?, ?)", self._scope, input_, key, count, error
        )

    def pardon(self, input_: str) -> None:
        if self.strikes.pop(input_, None):
            self._store.write("DELETE FROM strikes WHERE scope = ? AND input = ?", self._scope, input_)

    def _ref_of(self, outcome: Outcome, number: int) -> Ref:
        if outcome.outputs is None:
            return bundles.skip_ref(outcome.skip or "")
        digest = bundles.bundle_digest(outcome.outputs)
        assert digest[0] != UNIQUE
        return digest, bundles.packed(outcome.outputs, partial(self._store.shelve, self._scope, number))

    def _safe(self, refs: dict[str, Ref]) -> dict[str, Ref]:
        if not self._refused:
            return refs
        return {name: ref for name, ref in refs.items() if not ref[0].startswith(self._refused)}

    def _still_holds(self, input_: str, notes: bytes) -> bool:
        remarks = self._checked(notes)
        if remarks and (remarks.fields or remarks.warnings):
            self.remarks[input_] = remarks
        return remarks is not None

    def _check(self, notes: bytes) -> Remarks | None:
        remarks, root = unpack(notes, Remarks), self._run.workspace.parent
        hashes = self._store.hashes()
        changed = {key for key, digest in remarks.files.items() if hashes.of_path(str(root / key)) != digest}
        self.changed_files |= changed
        self.opened.update(() if changed else remarks.files.items())
        return None if changed else remarks
