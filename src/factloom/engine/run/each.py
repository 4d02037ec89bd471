"""A stage that runs once for each item, as the items arrive."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from factloom.engine import events
from factloom.engine.items import Contents, Failure, nearest
from factloom.engine.reuse import bundles
from factloom.engine.reuse.code import combine
from factloom.engine.run.context import RunContext
from factloom.engine.run.saved import STRIKES
from factloom.engine.run.stages import StageRun
from factloom.engine.stage import Stage
from factloom.engine.values import UNIQUE, Ref, unique
from factloom.engine.work.tasks import Fault, Item, Outcome, Output

_COMPOUND = frozenset({bundles.BUNDLE, bundles.PICKLED_BUNDLE, bundles.SKIP})


class EachRun(StageRun):
    """Results are found by the digests of an item's inputs, so equal items are computed once."""

    def __init__(self, stage: Stage, run: RunContext, workers: int) -> None:
        super().__init__(stage, run, workers)
        self.contents = Contents()
        self.outputs = {stage.outputs()[0]: Output(contents=self.contents)}
        self.made: list[str] = []
        """The keys of `contents` in the order they came, for the stages after this one to read on from."""
        self.digests: dict[str, str] = {}
        """The digest of each item's result, before any fan-out."""
        self._read: dict[str, int] = {}
        self._joined: set[str] = set()
        self._twins: dict[str, list[str]] = {}
        self._failures: dict[str, Fault] = {}
        self._unreachable: Fault | None = None

    def streams_from(self, other: StageRun) -> bool:
        own = {*self.stage.inputs(), *self.stage.optional_inputs()}
        as_items = all(
            name in own for name, (stage, _) in self.wiring.produced.items() if stage == other.name
        )
        return (
            other.stage.each
            and as_items
            and other.name not in self.wiring.after
            and "depth" not in self.wiring.special
        )

    @cached_property
    def _sources(self) -> list[Contents]:
        return [contents for name in self.mapped if (contents := self.inputs[name].contents) is not None]

    @cached_property
    def _known(self) -> dict[str, Ref]:
        return self.saved.found if self.reusable and not self.forced else {}

    def _open(self) -> None:
        if not self.mapped and any(other.pretended or other.unknown for other in self.before.values()):
            self.unknown, self.outputs = True, {self.stage.outputs()[0]: Output(unique(None))}
            self.finish("completed")
        elif not self.mapped:
            names = ", ".join(self.inputs) or "it has none"
            self.fail_whole(
                Fault(message=f"It runs for each item, but no input is Items ({names}). Use Items(...).")
            )
        elif not all(self._producer(name) for name in self.mapped):
            named = zip(self.mapped, self._sources, strict=True)
            self._offer(next(source.refs for name, source in named if not self._producer(name)))
            if self.place == "processes":
                self.backlog.put_large_files_first()

    def _producer(self, name: str) -> EachRun | None:
        other = self.before[self.wiring.produced[name][0]] if name in self.wiring.produced else None
        return other if isinstance(other, EachRun) else None

    def advance(self) -> None:
        for name in self.mapped:
            if (other := self._producer(name)) and (done := self._read.get(name, 0)) < len(other.made):
                self._read[name] = len(other.made)
                self._offer(other.made[done:])
        if self._unreachable:
            for key, _ in self.backlog.clear():
                self._give_up(key, self._input_of(key), self._unreachable)
        if not (self.more_to_come or self.backlog or self.finished or self.run.stop_reason):
            self._conclude()

    def _offer(self, keys: Iterable[str]) -> None:
        """Take on the items whose inputs all exist: settle those with a saved result, and queue the rest."""
        inputs = self._inputs_of(keys)
        if not inputs:
            return
        self.start()
        known, remarks = self._known, self.saved.remarks
        found = {key: ref for key, input_ in inputs.items() if (ref := known.get(input_))}
        self.counts.items += len(inputs)
        self.counts.reused += self._settle(found)
        for key, input_ in inputs.items():
            if key not in found:
                self._queue(key, input_)
            elif input_ in remarks:
                self.repeat_remarks(key, input_)

    def _inputs_of(self, keys: Iterable[str]) -> dict[str, str]:
        sources = self._sources
        if len(sources) > 1:
            keys = [
                key for key in keys if key not in self._joined and all(key in one.refs for one in sources)
            ]
            self._joined.update(keys)
        elif self._by_content:
            refs = sources[0].refs
            return {key: refs[key][0] for key in keys}
        return {key: self._input_of(key) for key in keys}

    @cached_property
    def _by_content(self) -> bool:
        return self.reusable and "key" not in self.wiring.special

    def _cannot_send(self, item: Item) -> bool:
        is_unpicklable = UNIQUE in [digest[0] for digest, _ in item[1]]
        return is_unpicklable and self.place == "processes" and not self.run.dry_run

    def _input_of(self, key: str) -> str:
        if len(self._sources) == 1 and self._by_content:
            return self._sources[0].refs[key][0]
        return combine("" if self._by_content else key, *[source.refs[key][0] for source in self._sources])

    def _queue(self, key: str, input_: str) -> None:
        if input_ in self._twins:
            self._twins[input_].append(key)
            return
        item = key, tuple([source.refs[key] for source in self._sources])
        self._twins[input_] = []
        if fault := self._failures.get(input_) or (self.saved.strikes and self._set_aside(input_)):
            self._give_up(key, input_, fault)
        elif self._cannot_send(item):
            message = "It cannot be pickled, so no worker process can be sent it. Set threads=True."
            self._give_up(key, input_, Fault(message=message))
        else:
            self.backlog.fresh.append(item)

    def _set_aside(self, input_: str) -> Fault | None:
        count, error = self.saved.strikes.get(self._under_limits(input_), (0, ""))
        if count < STRIKES or self.forced or self.run.options.get("retry_failed"):
            return None
        return Fault(
            message=f"{error} It is set aside after {count} such runs in a row: --retry-failed tries again."
        )

    def _under_limits(self, input_: str) -> str:
        return f"{input_} {self.job.timeout} {self.job.memory_limit}"

    def pretend(self) -> None:
        keys = [key for key, _ in self.backlog.clear()]
        self.pretended += keys
        for key in keys:
            input_ = self._input_of(key)
            twins, self._known[input_] = self._twins.pop(input_), unique(None)
            self._settle(dict.fromkeys([key, *twins], self._known[input_]))
            self.counts.reused += len(twins)

    def succeed(self, items: list[Item], results: list[Ref | Outcome]) -> None:
        saved, computed, copies = self.saved, {}, {}
        for (key, _), result in zip(items, results, strict=True):
            input_ = self._input_of(key)
            computed[key] = self._known[input_] = ref = saved.save(key, input_, result, self.reusable)
            for twin in self._twins.pop(input_):
                copies[twin] = ref
            if saved.strikes:
                saved.pardon(self._under_limits(input_))
        self.counts.computed += self._settle(computed)
        self.counts.reused += self._settle(copies)

    def fail(self, item: Item, fault: Fault, strike: bool = False) -> None:
        key, input_ = item[0], self._input_of(item[0])
        if strike:
            self.saved.strike(key, self._under_limits(input_), fault.message)
        else:
            self.saved.pardon(self._under_limits(input_))
        self._give_up(key, input_, fault)

    def _give_up(self, first: str, input_: str, fault: Fault) -> None:
        self._failures[input_] = fault
        failure = Failure(fault.message, fault.passing)
        for key in (first, *self._twins.pop(input_)):
            stale = fault.passing and self._fall_back(key, failure)
            if not stale:
                self.contents.failed[key] = failure
            self.report_failure(key, fault, stale)

    def cannot_set_up(self, fault: Fault) -> None:
        """If a resource's service is down, each item falls back as if it had met the fault itself."""
        if not (fault.passing and self.saved.latest_outputs):
            self.fail_whole(fault)
            return
        self._unreachable = fault

    def _fall_back(self, key: str, failure: Failure) -> bool:
        ref = self.saved.last_good(key)
        if ref is not None:
            before = len(self.made)
            self._settle({key: ref})
            self.contents.stale |= dict.fromkeys(self.made[before:], failure)
        return ref is not None

    def _settle(self, results: dict[str, Ref]) -> int:
        """Put results in the output, and return how many were not skips."""
        self.digests |= {key: ref[0] for key, ref in results.items()}
        compound = [key for key, ref in results.items() if ref[0][0] in _COMPOUND]
        skips = [key for key in compound if results[key][0][0] == bundles.SKIP]
        refs = dict(results) if compound else results
        for key in compound:
            refs |= self._expanded(key, refs.pop(key))
        self.contents.refs |= refs
        self.made += refs
        return len(results) - len(skips)

    def _expanded(self, key: str, ref: Ref) -> dict[str, Ref]:
        if ref[0][0] == bundles.SKIP:
            children = Contents(skipped={key: bundles.skip_reason(ref)})
        else:
            inner = bundles.unpacked(ref, self.run.store)[""].contents or Contents()
            parts = (inner.refs, inner.failed, inner.skipped, inner.stale)
            children = Contents(*({f"{key}/{child}": one for child, one in part.items()} for part in parts))  # type: ignore[arg-type]
        self.report_troubles(children)
        self.contents.failed |= children.failed
        self.contents.skipped |= children.skipped
        self.contents.stale |= children.stale
        return children.refs

    def _conclude(self) -> None:
        self._inherit()
        self._skip_unmatched()
        contents, output = self.contents, self.outputs[self.stage.outputs()[0]]
        output.size, self.usable = len(contents.refs), True
        if contents.failed and not self.digests:
            self._conclude_with_nothing()
            return
        if self.counts.items and not (contents.refs or contents.failed):
            self.warn("It yielded nothing.")
        self.start()
        self.saved.remember(
            self.digests, self.work_seconds / self.counts.computed if self.counts.computed else None
        )
        self.finish("degraded" if self.counts.failed else "completed")

    def _conclude_with_nothing(self) -> None:
        broken = [other.name for other in self.before.values() if other.status in ("failed", "skipped")]
        if broken:
            self.finish("skipped", f"It needs {broken[0]}, which has no result.")
        else:
            self.start()
            self.finish("failed", "No item has a result.")

    def _inherit(self) -> None:
        """Carry on what failed or was skipped upstream. What is out of reach keeps its last good result."""
        contents = self.contents
        for source in self._sources:
            self._keep_what_is_out_of_reach(source)
            contents.failed |= {
                key: failure for key, failure in source.failed.items() if key not in self.digests
            }
            contents.skipped |= source.skipped
            if source.stale:
                contents.stale |= {
                    key: failure for key in contents.refs if (failure := nearest(source.stale, key))
                }

    def _keep_what_is_out_of_reach(self, source: Contents) -> None:
        passing = {key: failure for key, failure in source.failed.items() if failure.passing}
        if not passing:
            return
        for key in self.saved.latest_outputs:
            if key in self.digests or key in self.contents.failed:
                continue
            if (failure := nearest(passing, key)) and self._fall_back(key, failure):
                self.warn("Its last good results are used for the items that are out of reach.")

    def _skip_unmatched(self) -> None:
        """Account for the keys that some inputs have and others lack."""
        if len(self._sources) == 1:
            return
        accounted = self.contents.failed | self.contents.skipped
        offered = {key for source in self._sources for key in source.refs}
        for key in sorted(offered - self._joined - self.digests.keys()):
            if not nearest(accounted, key):
                missing = next(
                    name
                    for name, source in zip(self.mapped, self._sources, strict=True)
                    if key not in source.refs
                )
                self.contents.skipped[key] = reason = f"The input {missing!r} has no item with this key."
                self.counts.items += 1
                self.counts.skipped += 1
                self.run.emit(events.ItemSkipped(self.name, key, reason))
