"""Calling a stage on a batch of items. The same code runs in a thread, a worker process or a cluster."""

from __future__ import annotations

import os
from collections.abc import AsyncIterator, Callable, Mapping, Sequence, Set, Sized
from time import monotonic
from types import AsyncGeneratorType, CoroutineType
from typing import Any

from factloom.engine.errors import FatalError, flag
from factloom.engine.files import File, file_key
from factloom.engine.items import Items
from factloom.engine.notes import Notes, add_up, current, only_call
from factloom.engine.reuse.hashes import FileHashes, Stamp
from factloom.engine.reuse.opened import dependencies, was_edited, watch_opens
from factloom.engine.stage import FunctionStage, PipelineContext, Resource, Stage
from factloom.engine.values import Ref, decode, encode
from factloom.engine.work.outputs import (
    fault_of,
    named_values,
    output_of,
    settled,
    shared_output_of,
    value_of,
)
from factloom.engine.work.resources import Resources
from factloom.engine.work.tasks import PARCEL_BYTES, Item, Job, Outcome, Output, Reply, weight_of

LARGEST_COPIED = 16_384
"""A whole input up to this size is copied for each item, and a larger one for each worker."""
MOST_SHARED_FILES = 16


class Cancelled(BaseException):
    """Raised inside a stage whose result is no longer wanted."""


class Caller:
    """A job, set up and ready for batches. `sole` says that its process makes one call at a time."""

    def __init__(self, job: Job, resources: Resources, hashes: Callable[[], FileHashes], sole: bool) -> None:
        self._job, self._resources, self._hashes, self._sole = job, resources, hashes, sole
        self._stage = stage = job.stage
        if job.reusable:
            watch_opens()
        names = [name for name in self._available(stage) if name not in job.mapped]
        self._keyed = "key" in job.special
        self._copied = {
            name: job.whole[name] for name in names if name in job.whole and _is_small(job.whole[name])
        }
        notes = self._begin()
        self._fixed = {name: self._argument(name) for name in names if name not in self._copied}
        self._note_in(None)
        self._at_setup, self._volatile = [notes], notes.volatile
        self._shared_files = self._dependencies(notes)

    def perform(self, items: Sequence[Item], begin: Callable[[int], object] = int) -> Reply:
        """Call the stage on items in turn, telling `begin` of each, until a batch's time or weight is up."""
        start = monotonic()
        if self._stage.batch and (together := self._together(items, begin)):
            return Reply(together, monotonic() - start)
        outcomes: list[Ref | Outcome] = []
        deadline, weight = start + self._job.seconds, 0
        for index, item in enumerate(items):
            begin(index)
            outcomes += self._attempt([item])
            last = outcomes[-1]
            weight += _weight(last)
            if monotonic() > deadline or weight > PARCEL_BYTES or (type(last) is Outcome and _halts(last)):
                break
        return Reply(outcomes, monotonic() - start)

    def _together(self, items: Sequence[Item], begin: Callable[[int], object]) -> list[Ref | Outcome] | None:
        """Make one call with lists. If some item in them may be at fault, return None."""
        begin(0)
        outcomes = self._attempt(items)
        first = outcomes[0]
        if len(items) == 1 or type(first) is not Outcome or not (first.fault or first.skip):
            return outcomes
        return outcomes if first.fault and (first.fault.retry or _halts(first)) else None

    def _attempt(self, items: Sequence[Item]) -> list[Ref | Outcome]:
        notes = self._begin()
        given = [data for _, refs in items for _, data in refs if isinstance(data, File)]
        notes.volatile, notes.given = self._volatile, [file.location for file in given]

        try:
            results: list[Ref | Outcome] = [self._encoded(value) for value in self._call(items)]
        except Cancelled:
            raise
        except BaseException as error:  # even exit() and KeyboardInterrupt are the item's own doing here
            results = [self._failed(error) for _ in items]
        finally:
            self._note_in(None)
        for file in given:
            notes.read.pop(file.location, None)
            notes.volatile = notes.volatile or file.has_changed()
        return self._with_notes(results, items, notes)

    def _call(self, items: Sequence[Item]) -> Sequence[Any]:
        stage, mapped = self._stage, self._job.mapped
        arguments = self._fixed | {name: value_of(output) for name, output in self._copied.items()}
        if stage.batch:
            arguments |= {
                name: [decode(refs[place]) for _, refs in items] for place, name in enumerate(mapped)
            }
        else:
            arguments.update(zip(mapped, map(decode, items[0][1]), strict=True))
        if self._keyed:
            arguments["key"] = [key for key, _ in items] if stage.batch else items[0][0]
        value = self._returned(arguments)
        if stage.batch and (isinstance(value, Mapping | Set | str) or not isinstance(value, Sized)):
            raise FatalError(f"A batch must return a list, not a {type(value).__name__}.")
        if stage.batch and len(value) != len(items):
            raise FatalError(f"It was given a batch of {len(items)} items, and returned {len(value)} values.")
        return value if stage.batch else [value]

    def _returned(self, arguments: dict[str, Any]) -> Any:
        """Return an `each` stage's one value, or a whole stage's values by name."""
        stage = self._stage
        plain = isinstance(stage, FunctionStage)
        value = stage.call(arguments) if plain else stage.run(PipelineContext(arguments))  # type: ignore[attr-defined]
        if type(value) is AsyncGeneratorType:
            value = _listed(value)
        if type(value) is CoroutineType:
            value = self._resources.wait_for(value)
        if plain:
            return settled(value) if stage.each else {stage.outputs()[0]: settled(value)}
        values = {name: settled(one) for name, one in named_values(stage, value).items()}
        return values[stage.outputs()[0]] if stage.each else values

    def _encoded(self, value: Any) -> Ref | Outcome:
        structs = self._job.structs
        if not self._stage.each:
            convert = (lambda _, one, structs: output_of(one, structs)) if self._sole else shared_output_of
            return Outcome(outputs={name: convert(name, one, structs) for name, one in value.items()})
        if Items in type(value).__mro__:  # isinstance is slow for a Mapping
            return Outcome(outputs={"": output_of(value, structs)})
        return encode(value, structs)

    def _failed(self, error: BaseException) -> Outcome:
        if self._stage.each and flag(error, "skip"):
            return Outcome(skip=str(error) or "The stage skipped it.")
        return Outcome(fault=fault_of(error, self._job.policy))

    def _with_notes(
        self, results: list[Ref | Outcome], items: Sequence[Item], notes: Notes
    ) -> list[Ref | Outcome]:
        """Add what the call noted, which is seldom anything."""
        spoken = [one for one in (*self._at_setup, notes) if one.metrics or one.fields or one.warnings]
        if not (spoken or notes.volatile or notes.read or notes.tracked or notes.held or self._shared_files):
            return results
        outcomes = [result if isinstance(result, Outcome) else Outcome(result) for result in results]
        files = self._opened(notes, items) if self._job.reusable else {}
        for outcome in outcomes:
            outcome.files, outcome.volatile = files, notes.volatile
        for one in spoken:
            add_up(outcomes[0].metrics, one.metrics)
            outcomes[0].fields |= one.fields
            outcomes[0].warnings += one.warnings
        self._at_setup = []
        return list(outcomes)

    def _opened(self, notes: Notes, items: Sequence[Item]) -> dict[str, str]:
        """Return the hash of each file that a result rests on, by key."""
        read = self._shared_files | self._dependencies(notes)
        paths = read.keys() - (() if self._stage.each else self._given_files())
        # A helper may read a prompt for the first item and keep it for the rest. So a file counts for later
        # items too, unless it is named after this one.
        for path in sorted(paths):
            has_room = len(self._shared_files) < MOST_SHARED_FILES
            if path in self._shared_files or (has_room and not any(_names(item, path) for item in items)):
                self._shared_files = self._shared_files | {path: read[path]}
        hashes = self._hashes() if paths or notes.held else FileHashes()
        found = {file_key(path, self._job.workspace): hashes.of_path(path) for path in sorted(paths)}
        notes.volatile = notes.volatile or any(was_edited(path, read[path]) for path in paths)
        return found | ({notes.held: hashes.of_path(notes.held)} if notes.held else {})

    def _dependencies(self, notes: Notes) -> dict[str, Stamp | None]:
        return dependencies(notes, keeps_state="workspace" in self._job.special)

    def _given_files(self) -> set[str]:
        collections = [
            output.contents.refs.values() for output in self._job.whole.values() if output.contents
        ]
        given = [data for refs in collections for _, data in refs if isinstance(data, File)]
        return {file.location for file in given if not file.has_changed()}

    def _available(self, user: Stage | Resource) -> list[str]:
        job = self._job
        known = {*job.mapped, *job.whole, *job.resources, *job.special}
        return [name for name in (*user.inputs(), *user.optional_inputs()) if name in known]

    def _argument(self, name: str) -> Any:
        job = self._job
        if name in job.resources:
            wanted = self._available(job.resources[name])
            return self._resources.get(
                job.resources[name], lambda: {one: self._argument(one) for one in wanted}
            )
        return value_of(job.whole[name]) if name in job.whole else job.special[name]

    def _begin(self) -> Notes:
        notes = Notes(self._job.workspace, self._hashes, self._job.dry_run)
        self._note_in(notes)
        return notes

    def _note_in(self, notes: Notes | None) -> None:
        if self._sole:
            only_call[0] = notes
        else:
            current.set(notes)


async def _listed(values: AsyncIterator[Any]) -> list[Any]:
    return [value async for value in values]


def _weight(result: Ref | Outcome) -> int:
    if not isinstance(result, Outcome):
        return weight_of(result)
    fanned_out = [one.contents.refs.values() for one in (result.outputs or {}).values() if one.contents]
    return weight_of(result.ref) if result.ref else sum(weight_of(ref) for refs in fanned_out for ref in refs)


def _halts(outcome: Outcome) -> bool:
    fault = outcome.fault
    return fault is not None and (fault.fatal or fault.stop or fault.wait is not None)


def _is_small(output: Output) -> bool:
    return output.ref is not None and type(output.ref[1]) is bytes and len(output.ref[1]) <= LARGEST_COPIED


def _names(item: Item, path: str) -> bool:
    stem = os.path.splitext(os.path.basename(path))[0]
    return stem in item[0] or any(type(data) is bytes and os.fsencode(stem) in data for _, data in item[1])
