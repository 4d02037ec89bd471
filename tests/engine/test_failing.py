import ctypes
import math
import os
import re
import signal
import sqlite3
import time
from contextlib import closing

import pytest
from scripts import run, wait_until, write

from factloom import (
    FatalError,
    Items,
    RateLimitError,
    RetryPolicy,
    Skip,
    StopRun,
    fetch_with_backoff,
    files,
    resource,
    stage,
)

QUICK = RetryPolicy(max_retries=2, base_delay=0.01)


@stage
def total(value):
    return sum(value.values())


def test_five_kinds_of_bad_item_cost_five_items(execute):
    @stage(each=True, timeout=4, memory_limit="100MB")
    def value(number):
        hoard = []
        while number == 450:
            hoard.append(b"x" * (10 << 20))
        match number:
            case 50:
                raise ValueError("bad")
            case 150:
                ctypes.string_at(0)
            case 250:
                os._exit(7)
            case 350:
                re.match("(a*)*b", "a" * 60)
        return 1

    result = execute(value, total, number=Items(range(500)))
    causes = {
        "50": "ValueError",
        "150": "SIGSEGV",
        "250": "code 7",
        "350": "timed out",
        "450": "memory limit",
    }
    assert {error.item: causes[error.item] in error.error for error in result.errors} == dict.fromkeys(
        causes, True
    )
    assert (result.status, result.output, result.success_rate) == ("degraded", 495, 0.99)


def test_a_worker_that_is_killed_once_costs_nothing(execute, tmp_path):
    @stage(each=True)
    def value(number):
        if number == 7 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return 1

    result = execute(value, total, number=Items(range(20)))
    assert (result.status, result.output) == ("completed", 20)


def test_near_the_machines_memory_the_largest_is_tried_again_alone(execute, tally, monkeypatch):
    monkeypatch.setattr("factloom.engine.work.memory._machine_memory", lambda: 400 << 20)

    @stage(each=True)
    def value(size):
        tally.add(size)
        hoard = b"x" * (size << 20)
        wait_until(lambda: len(tally.read()) > 1)
        time.sleep(1.5)
        return len(hoard) >> 20

    result = execute(value, size=Items([200, 180, 500]), options={"max_workers": 2})
    assert result.output == {"0": 200, "1": 180}
    assert [(error.item, "short of memory" in error.error) for error in result.errors] == [("2", True)]


def test_an_item_that_crashes_in_two_runs_is_set_aside_until_asked(execute, tally):
    @stage(each=True)
    def value(number):
        tally.add(number)
        return number or os._exit(1)

    def tried(**options):
        result = execute(value, number=Items([0, 1]), options=options)
        assert [error.item for error in result.errors] == ["0"]
        return "0" in tally.take()

    assert [tried(), tried(), tried(), tried(retry_failed=True), tried()] == [True, True, False, True, False]


def test_a_whole_stage_is_killed_at_its_limit_and_other_branches_finish(execute):
    @stage(timeout=0.5)
    def value():
        re.match("(a*)*b", "a" * 60)

    result = execute(value, total, stage(lambda: 1, name="other"))
    statuses = {name: one.status for name, one in result.stages.items()}
    assert statuses == {"other": "completed", "value": "failed", "total": "skipped"}
    assert (result.status, result.success, dict(result.outputs)) == ("failed", False, {"other": 1})


def test_a_stage_with_no_result_fails_and_those_after_it_are_skipped(execute):
    first = stage(lambda number: 1 / 0, name="first", each=True)
    value = stage(lambda first: first, name="value", each=True)
    lenient = stage(lambda value: sorted(value.failed), name="lenient", allow_failed=True)
    result = execute(first, value, total, lenient, number=Items([1, 2]))
    assert [result.stages[name].status for name in ("first", "value", "total")] == [
        "failed",
        "skipped",
        "skipped",
    ]
    assert (result.success_rate, result.outputs["lenient"]) == (0, ["0", "1"])


@pytest.mark.parametrize(("error", "status"), [(FatalError, "failed"), (StopRun, "stopped")])
def test_a_stage_can_end_its_work_at_once(execute, tally, error, status):
    @stage(each=True)
    def value(number):
        tally.add(number)
        raise error("The key is wrong.")

    result = execute(value, total, number=Items(range(100)), options={"max_workers": 2})
    assert (result.status, result.stages["total"].status) == (status, "skipped")
    assert len(tally.read()) <= 2


def test_a_skipped_item_is_listed_in_every_run_and_is_no_failure(execute):
    @stage(each=True)
    def value(number):
        if not number:
            raise Skip("It is zero.")
        return number

    for _ in range(2):
        result = execute(value, total, number=Items([0, 4]))
        assert (result.status, result.output) == ("completed", 4)
        assert [(skip.item, skip.reason) for skip in result.skipped] == [("0", "It is zero.")]


@pytest.mark.parametrize(
    ("error", "policy", "calls"),
    [
        (ConnectionError, QUICK, 3),
        (KeyError, QUICK, 1),
        (KeyError, RetryPolicy(1, 0, retry_on=LookupError), 2),
    ],
)
def test_only_passing_faults_are_retried_unless_the_policy_names_others(execute, tally, error, policy, calls):
    @stage(retry=policy)
    def value():
        tally.add("call")
        raise error

    assert (execute(value).status, len(tally.read())) == ("failed", calls)


def test_a_backoff_holds_no_worker(execute, tally):
    @stage(each=True, retry=RetryPolicy(1, base_delay=2))
    def value(number):
        tally.add(number)
        if number == 0:
            raise TimeoutError

    execute(value, number=Items(range(4)), options={"max_workers": 1})
    assert tally.read() == ["0", "1", "2", "3", "0"]


def test_a_rate_limit_pauses_the_whole_stage(execute, tmp_path):
    @stage(each=True, retry=QUICK)
    def value(number):
        if number == 3 and not (tmp_path / "limited").exists():
            (tmp_path / "limited").touch()
            raise RateLimitError(retry_after=0.5)
        return time.monotonic()

    moments = execute(value, number=Items(range(6)), options={"max_workers": 1}).output
    assert min(moments["3"], moments["4"], moments["5"]) - moments["2"] >= 0.5


def test_fetch_with_backoff_waits_longer_each_time_within_its_bounds():
    errors, waits = [ConnectionError()] * 4 + [RateLimitError(retry_after=20)], []

    def fetch():
        if errors:
            raise errors.pop(0)
        return "page"

    assert fetch_with_backoff(fetch, RetryPolicy(5, base_delay=1, max_delay=4), sleep=waits.append) == "page"
    assert all(most / 2 <= wait <= most for wait, most in zip(waits, [1, 2, 4, 4], strict=False))
    assert waits[4] == 20


@pytest.mark.parametrize("where", ["item", "resource", "whole"])
def test_the_last_good_result_is_used_while_a_service_is_down(execute, tmp_path, where):
    def reach(place):
        if place == where and (tmp_path / "down").exists():
            raise ConnectionError("refused")

    @resource
    def service():
        yield reach("resource")

    @stage(retry=QUICK)
    def number():
        return reach("whole") or Items([1, 2])

    @stage(each=True, cache=False, retry=QUICK)
    def value(number, service):
        return reach("item") or number

    assert execute(number, value, total, service).status == "completed"
    (tmp_path / "down").touch()
    for _ in range(2):
        result = execute(number, value, total, service)
        assert (result.status, result.output) == ("degraded", 3)
        assert all(error.stale and "last good" in error.error for error in result.errors)


def test_a_missing_folder_keeps_its_results_and_a_deleted_file_does_not(execute, folder, tmp_path):
    value = stage(lambda file: int(file.read_text()), name="value", each=True)
    folder.write("a", "1"), folder.write("b", "2")
    execute(value, total, file=files(folder))
    folder.remove("b")
    assert execute(value, total, file=files(folder)).output == 1
    folder.path.rename(tmp_path / "away")
    result = execute(value, total, file=files(folder))
    assert (result.status, result.output, result.errors[0].item) == ("degraded", 1, "docs")
    assert execute(value, total, file=files(tmp_path / "never")).status == "failed"


def test_empty_inputs_are_no_data_even_for_a_stage_that_divides(execute, folder, workspace):
    value = stage(lambda file: 1, name="value", each=True)
    mean = stage(lambda value: sum(value.values()) / len(value), name="mean")
    result = execute(value, total, mean, file=files(folder))
    assert (result.status, result.success, result.output) == ("no_data", True, {"total": 0})
    assert "no data" in (workspace / "report.md").read_text()


def test_a_stage_that_yields_nothing_is_a_warning(execute):
    result = execute(stage(lambda: Items({}), name="value"), total)
    assert (result.status, result.output) == ("completed", 0)
    assert "yielded nothing" in result.warnings[0]


@pytest.mark.parametrize("damage", ["small row", "large row", "file", "page"])
def test_corrupt_checkpoints_are_set_aside_and_computed_again(execute, workspace, damage):
    value = stage(lambda size: "x" * size, name="value", each=True)
    execute(value, size=Items([1, 2, 9000]))
    path = workspace / "checkpoints.db"
    if "row" in damage:
        with closing(sqlite3.connect(path)) as db, db:
            db.execute(
                "UPDATE blobs SET value = x'00'"
                if "large" in damage
                else "UPDATE results SET value = 'x' WHERE item = '0'"
            )
    else:
        path.write_bytes(path.read_bytes()[: 4096 * (damage == "page")].ljust(path.stat().st_size, b"?"))
    result = execute(value, size=Items([1, 2, 9000]))
    assert list(map(len, result.output.values())) == [1, 2, 9000]
    assert result.stages["value"].computed == (1 if "row" in damage else 3)
    assert "corrupt" in result.warnings[0]


def test_a_full_disk_is_a_clear_error_and_loses_nothing(tmp_path):
    script = write(
        tmp_path / "fill.py",
        """
        import os, resource, sys
        from factloom import Items, Pipeline, stage

        if sys.argv[1:]:
            resource.setrlimit(resource.RLIMIT_FSIZE, (2 << 20, 2 << 20))

        @stage(each=True, checkpoint_interval=2)
        def noise(number):
            return os.urandom(100_000)

        result = Pipeline("fill", [noise]).execute({"number": Items(range(60))})
        print(result.status, result.stages["noise"].reused > 0, *(error.error for error in result.errors))
        """,
    )
    assert re.match("failed False .*disk is full", run(script, "limited"))
    assert run(script) == "completed True"


@pytest.mark.parametrize(("timeout", "failed"), [(None, ["1"]), (math.inf, [])])
def test_an_item_in_a_thread_has_the_default_time_limit_unless_it_is_lifted(
    execute, monkeypatch, timeout, failed
):
    monkeypatch.setattr("factloom.engine.run.stages.ITEM_SECONDS", 1)

    @stage(each=True, threads=True, timeout=timeout)
    def waited(number):
        time.sleep(2 * number)
        return os.getpid()

    result = execute(waited, number=Items([0, 1]))
    assert ([error.item for error in result.errors], result.output["0"]) == (failed, os.getpid())


def test_a_stage_can_terminate_a_process_that_it_forked(execute):
    @stage(each=True)
    def ended(number):
        import multiprocessing

        child = multiprocessing.get_context("fork").Process(target=time.sleep, args=(30,))
        child.start()
        time.sleep(0.1)
        child.terminate()
        child.join()
        return child.exitcode

    assert dict(execute(ended, number=Items({"a": 1})).output) == {"a": -signal.SIGTERM}


def test_a_stage_that_only_lifts_the_default_limit_is_told_to_raise_the_runs(execute):
    slow = stage(lambda number: time.sleep(2), name="slow", each=True, threads=True, timeout=math.inf)
    [error] = execute(slow, number=Items([1]), options={"timeout": 0.1}).errors
    assert error.error.endswith("raise --timeout.")
