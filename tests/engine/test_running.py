import asyncio
import json
import os
import threading
import time

import pytest
from scripts import wait_until

from factloom import (
    Items,
    Pipeline,
    Stage,
    StageResult,
    WorkspaceBusyError,
    add_metrics,
    files,
    read_events,
    read_status,
    resource,
    stage,
)


def numbers(count):
    return Items(range(count))


def most_at_once(spans):
    return max(sum(start <= moment < end for start, end in spans) for moment, _ in spans)


def test_items_use_every_worker(execute, tally):
    @stage(each=True)
    def process(number):
        tally.add(os.getpid())
        wait_until(lambda: len(set(tally.read())) == 2)
        return os.getpid()

    result = execute(process, number=numbers(20), options={"max_workers": 2})
    assert len(set(result.output.values()) - {os.getpid()}) == 2


def test_nothing_waits_for_a_straggler(execute, tally):
    @stage(each=True)
    def first(number):
        return number or wait_until(lambda: {"second", "after"} <= set(tally.read()))

    @stage(each=True)
    def second(first):
        tally.add("second")

    @stage
    def quick():
        return 1

    @stage
    def after(quick):
        tally.add("after")

    assert execute(first, second, quick, after, number=Items([0, 2]), options={"max_workers": 2}).success


def test_with_one_worker_stages_go_by_priority(execute, tally):
    stages = [stage(lambda name=name: tally.add(name), name=name, priority=ord(name)) for name in "acb"]
    execute(*stages, options={"max_workers": 1})
    assert tally.read() == ["c", "b", "a"]


def test_a_stage_that_changes_its_input_affects_no_other(execute):
    @stage(priority=1)
    def spoiler(rows):
        rows.clear()

    @stage(each=True)
    def grown(number, rows):
        rows.append(number)
        return len(rows)

    rows = [1, 2]
    result = execute(spoiler, grown, rows=rows, number=numbers(3), options={"max_workers": 1})
    assert (list(result.outputs["grown"].values()), rows) == ([3, 3, 3], [1, 2])


@pytest.mark.parametrize("kind", ["threads", "async", "processes"])
def test_concurrency_is_reached_and_not_passed(execute, tally, kind):
    def span(number):
        start = time.monotonic()
        tally.add(number)
        wait_until(lambda: len(tally.read()) >= 2)
        time.sleep(0.02)
        return start, time.monotonic()

    async def awaited(number):
        return await asyncio.to_thread(span, number)

    limited = stage(awaited if kind == "async" else span, each=True, concurrency=2, threads=kind == "threads")
    result = execute(limited, number=numbers(8), options={"max_workers": 3})
    assert most_at_once(list(result.output.values())) == 2


def test_a_rate_spaces_the_calls(execute):
    @stage(each=True, rate="1200/min")
    def moment(number):
        return time.monotonic()

    moments = sorted(execute(moment, number=numbers(11)).output.values())
    assert moments[-1] - moments[0] > 0.4


def test_a_batch_comes_as_lists_and_one_bad_item_costs_only_itself(execute):
    @stage(each=True, batch=4)
    def share(number):
        return [(12 // one, len(number)) for one in number]

    result = execute(share, number=numbers(8), options={"max_workers": 1})
    assert [error.item for error in result.errors] == ["0"]
    assert (result.output["3"][0], result.output["6"][0], len(result.output)) == (4, 2, 7)
    assert max(size for _, size in result.output.values()) == 4


@pytest.mark.parametrize("ending", ["completed", "fail_fast", "timeout"])
@pytest.mark.parametrize("threads", [False, True])
def test_a_resource_is_set_up_once_for_a_worker_and_always_released(execute, tally, ending, threads):
    @resource
    def model(size):
        tally.add("set up")
        yield size
        tally.add("released")

    @stage(each=True, threads=threads)
    def scored(number, model):
        while number == 2 and ending == "timeout":
            time.sleep(0.01)
        return model / (number - 2 if ending == "fail_fast" else 1)

    options = {"max_workers": 1, "fail_fast": ending != "completed", "timeout": 1}
    result = execute(scored, number=numbers(5), size=8, options=options)
    assert result.status == ("completed" if ending == "completed" else "failed")
    assert tally.read() == ["set up", "released"]


def test_async_stages_share_an_async_resource_inside_a_running_loop(execute, tally):
    @resource
    async def client():
        yield asyncio.get_running_loop()
        tally.add("released")

    @stage(each=True, timeout=1)
    async def fetched(number, client):
        await asyncio.sleep(60 * (number == 0))
        return client is asyncio.get_running_loop()

    async def notebook():
        return execute(client, fetched, number=numbers(3))

    result = asyncio.run(notebook())
    assert (result.output, tally.read()) == ({"1": True, "2": True}, ["released"])
    assert "timed out" in result.errors[0].error
    assert "| fetched | degraded |" in result._repr_markdown_()


def test_fail_fast_cancels_what_is_in_flight(execute, tally):
    def for_ever(name):
        tally.add(name)
        try:
            while True:
                time.sleep(0.01)
        finally:
            tally.add("cancelled")

    @stage
    def broken():
        wait_until(lambda: len(tally.read()) == 2)
        raise ValueError("no")

    thread, process = (
        stage(lambda: for_ever("t"), name="t"),
        stage(lambda n: for_ever(n), name="p", each=True),
    )
    result = execute(broken, thread, process, n=numbers(1), options={"fail_fast": True})
    statuses = {name: one.status for name, one in result.stages.items()}
    assert (result.status, statuses) == (
        "failed",
        {"broken": "failed", "p": "interrupted", "t": "interrupted"},
    )
    wait_until(lambda: tally.read().count("cancelled") == 2)


@pytest.mark.parametrize("door", ["python", "terminal"])
def test_a_run_can_be_paused_resumed_and_stopped(workspace, tally, cli, door):
    @stage(each=True)
    def slow(number, workspace):
        tally.add(number)
        time.sleep(0 if (workspace / "hurry").exists() else 0.06)

    def steer(command):
        return getattr(run, command)() if door == "python" else cli(command).check_returncode()

    pipeline, inputs = Pipeline("slow", [slow]), {"number": numbers(2000)}
    run = pipeline.start(inputs, workspace=workspace, max_workers=1)
    wait_until(lambda: run.get_progress().done)
    with pytest.raises(WorkspaceBusyError, match=f"'slow'.*{os.getpid()}"):
        pipeline.execute(inputs, workspace=workspace)
    steer("pause")
    wait_until(lambda: read_status(workspace).status == "paused")
    time.sleep(0.3)
    paused = wait_until(lambda: run.get_progress().done == len(tally.read()) and len(tally.read()))
    time.sleep(0.2)
    assert (len(tally.read()), run.get_progress().items) == (paused, 2000)
    steer("resume")
    wait_until(lambda: len(tally.read()) > paused + 1)
    steer("stop")
    assert run.result().status == "stopped"
    (workspace / "hurry").touch()
    assert pipeline.execute(inputs, workspace=workspace).stages["slow"].reused > paused


def test_events_log_stats_and_report_tell_one_story(execute, workspace, tmp_path):
    @stage(each=True)
    def inverse(number):
        add_metrics(calls=1)
        return 1 / number

    @stage
    def total(inverse):
        return sum(inverse.values())

    seen, report = [], tmp_path / "new/folder/report.md"
    options = {"on_event": seen.append, "report": report}
    result = execute(inverse, total, number=Items({"a|<b>": 0, "c": 1}), options=options)
    logged, _ = read_events(workspace)
    story = [
        "run_started",
        "stage_started",
        "item_failed",
        "stage_finished",
        "stage_started",
        "stage_finished",
    ]
    assert [line["event"] for line in logged] == [*story, "run_finished"]
    assert [event.event for event in seen if event.event in story] == story
    assert "1 / number" in logged[2]["traceback"]
    stats = json.loads((workspace / "stats.json").read_text())
    assert (stats["success_rate"], stats["metrics"], result.metrics["calls"]) == (0.5, {"calls": 2}, 2)
    assert all(one["memory"] > 1 << 20 and one["seconds"] > 0 for one in stats["stages"].values())
    assert r"| inverse | a\|\<b\> | ZeroDivisionError" in report.read_text()
    assert "inverse ==> total" in report.read_text()
    assert (workspace.stat().st_mode & 0o077, (workspace / ".gitignore").read_text()) == (0, "*\n")


def test_a_listener_that_raises_costs_only_a_warning(execute):
    result = execute(stage(lambda: 1, name="one"), options={"on_event": lambda event: 1 / 0})
    assert (result.output, result.warnings) == (1, ["on_event raised ZeroDivisionError: division by zero"])


def test_a_value_that_cannot_be_saved_is_handed_on(execute):
    @stage
    def lock(seed):
        return threading.Lock()

    @stage
    def locked(lock):
        return lock.locked()

    result = execute(lock, locked, seed=1)
    assert (result.output, "cannot be saved" in result.warnings[0]) == (False, True)


def test_a_chain_of_five_thousand_stages_runs(execute):
    class Next(Stage):
        def __init__(self, number):
            self.name, self.before = f"s{number}", f"s{number - 1}"

        def inputs(self):
            return [self.before]

        def outputs(self):
            return [self.name]

        def run(self, context):
            return StageResult({self.name: context[self.before] + 1})

    assert execute(*map(Next, range(1, 5001)), s0=0).output == 5000


def test_large_values_that_cut_batches_short_all_arrive(execute):
    blob = stage(lambda number: bytes([number]) * 300_000, name="blob", each=True)
    last = stage(lambda blob: blob[-1], name="last", each=True)
    widths = stage(lambda blob: [len(blob)] * len(blob), name="widths", each=True, batch=20)
    result = execute(blob, last, widths, number=numbers(60))
    assert (list(result.output["last"].values()), set(result.output["widths"].values())) == (
        [*range(60)],
        {20},
    )


def test_large_files_start_first_and_the_output_keeps_its_order(execute, folder, tally):
    for name, size in {"a": 9, "b": 50_000, "c": 99, "d": 90_000}.items():
        folder.write(name, "x" * size)
    seen = stage(lambda file: tally.add(file.name), name="seen", each=True)
    result = execute(seen, file=files(folder), options={"max_workers": 1})
    assert (tally.read(), list(result.output)) == ([*"dbac"], [f"docs/{name}" for name in "abcd"])
