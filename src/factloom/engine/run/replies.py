"""Taking in a stage's replies: what is kept, what is tried again, and which item is to blame."""

from __future__ import annotations

from typing import TYPE_CHECKING

from factloom.engine import events
from factloom.engine.run.backlog import Again
from factloom.engine.stage import sets_timeout
from factloom.engine.work.tasks import Fault, Item, Loss, Outcome, Reply, Task

if TYPE_CHECKING:
    from factloom.engine.run.stages import StageRun

SET_UP_TRIES = 3


class Replies:
    """The replies of one stage in one run."""

    def __init__(self, stage: StageRun) -> None:
        self._stage, self._backlog = stage, stage.backlog
        self._retries: dict[str, int] = {}
        self._set_up_failures = 0

    def take(self, task: Task, reply: Reply) -> None:
        """Take in what came of a task, and put back what was not tried."""
        self._backlog.in_flight -= 1
        self._stage.work_seconds += reply.seconds
        if reply.loss and reply.loss.index >= 0:
            self._take_loss(task, reply.loss)
            return
        self._take_outcomes(task, reply)
        if reply.fault or reply.loss:
            self._take_set_up_failure(reply)
        if not self._stage.finished:
            self._put_back(task, untried=task.items[len(reply.outcomes) :])

    def _put_back(self, task: Task, untried: list[Item]) -> None:
        if task.suspect:
            for item in untried:
                self._backlog.put_back(Again(item, suspect=True, alone=task.alone))
        else:
            self._backlog.fresh.extendleft(reversed(untried))

    def _take_outcomes(self, task: Task, reply: Reply) -> None:
        items, results = [], []
        for item, result in zip(task.items, reply.outcomes, strict=False):
            if type(result) is Outcome:
                self._stage.take_notes(item[0], result)
                if result.fault:
                    self._take_fault(item, result.fault)
                    continue
            items.append(item)
            results.append(result)
        if items:
            self._set_up_failures = 0
            self._backlog.succeeded(len(items), reply.seconds)
            self._stage.succeed(items, results)

    def _take_fault(self, item: Item, fault: Fault) -> None:
        retries = self._retries.get(item[0], 0)
        if self._stage.finished or self._halts(fault):
            return
        delay = self._stage.policy.delay(retries, fault.wait) if fault.retry else None
        if delay is None:
            self._stage.fail(item, fault)
            return
        self._retries[item[0]] = retries + 1
        self._stage.run.emit(
            events.ItemRetried(self._stage.name, item[0] or None, fault.message, round(delay, 3))
        )
        if fault.wait is not None:
            self._backlog.slow_down(delay)
        self._backlog.put_back(Again(item, retries + 1), delay)

    def _halts(self, fault: Fault) -> bool:
        if fault.stop:
            self._stage.run.stop_reason = self._stage.run.stop_reason or fault.message
        elif fault.fatal:
            self._stage.fail_whole(fault)
        return fault.stop or fault.fatal

    def _take_loss(self, task: Task, loss: Loss) -> None:
        """Blame a crash on an item only when it happens again, with the item by itself in a fresh worker."""
        if self._stage.finished:
            return
        suspects = task.items if self._stage.stage.batch else task.items[loss.index : loss.index + 1]
        proven = len(suspects) == 1 and (loss.certain or (task.suspect and task.alone >= loss.alone))
        keys = {key for key, _ in suspects}
        for item in task.items:
            if item[0] not in keys:
                self._backlog.fresh.appendleft(item)
            elif not proven:
                self._backlog.put_back(Again(item, suspect=True, alone=loss.alone))
            elif loss.certain and "TimeoutError" in self._stage.policy.names:
                self._take_fault(item, Fault(message=loss.message, retry=True))
            else:
                advice = f" {self._more_time()}" if loss.certain else ""
                self._stage.fail(item, Fault(message=loss.message + advice), strike=True)

    def _more_time(self) -> str:
        option = "the stage's timeout" if sets_timeout(self._stage.stage) else "--timeout"
        return f"If it is only slow, raise {option}."

    def _take_set_up_failure(self, reply: Reply) -> None:
        fault = reply.fault or Fault(
            message=f"A worker died before any item began. {reply.loss and reply.loss.message}"
        )
        if self._stage.finished or self._halts(fault):
            return
        failures, self._set_up_failures = self._set_up_failures, self._set_up_failures + 1
        if reply.loss and not reply.loss.certain:
            delay: float | None = 0 if failures < SET_UP_TRIES + self._backlog.in_flight else None
        else:
            delay = self._stage.policy.delay(failures, fault.wait) if fault.retry else None
        if delay is None:
            self._stage.cannot_set_up(fault)
        else:
            self._backlog.slow_down(delay)
