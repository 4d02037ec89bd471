"""A stage that runs once."""

from __future__ import annotations

from factloom.engine.reuse import bundles
from factloom.engine.run.context import is_empty
from factloom.engine.run.stages import StageRun
from factloom.engine.values import FILE, UNIQUE, Ref, encode, unique
from factloom.engine.work.tasks import Fault, Item, Outcome, Output

_NONE = encode(None)[0]


class WholeRun(StageRun):
    """Its one item has the key ""."""

    @property
    def reads_the_world(self) -> bool:
        return not self.inputs and self.stage.version is None

    @property
    def _input(self) -> str:
        return self.run.token if self.reads_the_world else "whole"

    def _open(self) -> None:
        self.counts.items = 1
        ref = self.saved.found.get(self._input) if self.reusable and not self.forced else None
        if ref is None:
            self.backlog.fresh.append(("", ()))
        else:
            self.counts.reused = 1
            self.start()
            self.repeat_remarks("", self._input)
            self._conclude(self._restored(ref), ref[0])

    def _restored(self, ref: Ref) -> bundles.Bundle:
        """Files that it handed on are taken as this run found them: they may have been moved or touched."""
        outputs = bundles.unpacked(ref, self.run.store)
        for refs in [output.contents.refs for output in outputs.values() if output.contents]:
            if kept := {key: digest for key, (digest, _) in refs.items() if digest[0] == FILE}:
                given = [one.contents.refs.values() for one in self.inputs.values() if one.contents]
                now = {found[0]: found for values in given for found in values}
                refs.update({key: now[digest] for key, digest in kept.items() if digest in now})
        return outputs

    def advance(self) -> None:
        """A whole stage has all its inputs from the start, and finishes with its one reply."""

    def pretend(self) -> None:
        self.pretended = [key for key, _ in self.backlog.clear()]
        self.outputs = {name: Output(unique(None)) for name in self.stage.outputs()}
        self.finish("completed")

    def succeed(self, items: list[Item], results: list[Ref | Outcome]) -> None:
        [outcome] = results
        assert isinstance(outcome, Outcome) and outcome.outputs is not None  # noqa: PT018
        outputs, digest = outcome.outputs, None
        if not (outcome.volatile or self.run.dry_run) and bundles.bundle_digest(outputs)[0] != UNIQUE:
            ref = self.saved.save("", self._input, outcome, self.reusable)
            outputs, digest = self._restored(ref), ref[0]
        self.counts.computed = 1
        self._conclude(outputs, digest)

    def fail(self, item: Item, fault: Fault, strike: bool = False) -> None:
        collections = [output for output in self.inputs.values() if output.size is not None]
        if fault.passing and (ref := self.saved.last_good("")):
            self.report_failure(None, fault, stale=True)
            self._conclude(self._restored(ref), ref[0])
        elif (
            fault.for_want_of_data
            and self.run.has_no_data
            and collections
            and all(map(is_empty, collections))
        ):
            self.abort("skipped", f"There is no data, and it cannot do without ({fault.message}).")
        else:
            self.fail_whole(fault)

    def cannot_set_up(self, fault: Fault) -> None:
        self.fail(("", ()), fault)

    def _conclude(self, outputs: bundles.Bundle, digest: str | None) -> None:
        if self.finished:
            return
        self.outputs = outputs
        given = [output.contents for output in self.inputs.values() if output.contents]
        known = {key for contents in given for key in (*contents.failed, *contents.skipped, *contents.stale)}
        for name, output in outputs.items():
            if output.contents:
                self.report_troubles(output.contents, known)
            if is_empty(output) and not (self.run.has_no_data or self.stage.preview):
                self.warn(f"It yielded nothing: {name!r} is empty.")
        self.saved.remember(
            {"": digest} if digest else {}, self.work_seconds if self.counts.computed else None
        )
        self.usable = True
        self.finish("degraded" if self.counts.failed else "completed")

    def _side_effects(self) -> str:
        """A stage that runs again and returns nothing is there for its effects, which no output shows."""
        if any(output.ref is None or output.ref[0] != _NONE for output in self.outputs.values()):
            return ""
        return self.run.token if self.reusable and self.reads_the_world else super()._side_effects()
