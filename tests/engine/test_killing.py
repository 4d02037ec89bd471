"""Runs that are killed or interrupted, as real processes."""

import signal
import sys
import threading

import psutil
import pytest
from scripts import is_gone, run, start, wait_until, write

from factloom import Items, Pipeline, read_status, stage

TICKS = """
    import os, re, sys, time
    from factloom import Items, Pipeline, stage

    @stage
    def number():
        print("fetched", flush=True)
        return Items(range(300))

    @stage(each=True)
    def tick(number):
        with open("tally", "a") as tally:
            tally.write(f"{number}\\n")
        if number == 0 and os.path.exists("spin"):
            re.match("(a*)*b", "a" * 60)
        time.sleep(0.01)
        return number

    result = Pipeline("ticks", [number, tick]).execute(workspace="kb", max_workers=4)
    print(sum(result.output.values()))
"""


@pytest.mark.parametrize("sign", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_killed_run_carries_on_and_leaves_no_worker(tmp_path, tally, workspace, sign):
    script = write(tmp_path / "ticks.py", TICKS)
    (tmp_path / "spin").touch()
    process = start(script)
    wait_until(lambda: len(tally.read()) > 150 and "0" in tally.read())
    workers = psutil.Process(process.pid).children()
    process.send_signal(sign)
    printed, complaints = process.communicate()
    assert (printed, "KeyboardInterrupt" in complaints) == ("fetched\n", sign != signal.SIGKILL)
    wait_until(lambda: all(map(is_gone, workers)))
    assert (len(workers), read_status(workspace).status) == (4, "interrupted")
    (tmp_path / "spin").unlink()
    assert run(script) == str(sum(range(300)))
    assert len(tally.read()) <= 300 + 50
    assert run(script).startswith("fetched")


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
@pytest.mark.parametrize("starter", ["subprocess.run(['sleep', '600'])", "os.fork(); time.sleep(600)"])
def test_the_programs_that_a_stage_started_die_with_a_killed_run(tmp_path, starter):
    source = f"""
        import os, subprocess, time
        from factloom import Items, Pipeline, stage

        @stage(each=True)
        def waited(number):
            {starter}

        Pipeline("waits", [waited]).execute({{"number": Items([1])}})
    """
    process = start(write(tmp_path / "waits.py", source))
    family = psutil.Process(process.pid).children
    left = wait_until(lambda: len(family(recursive=True)) == 3 and family(recursive=True))
    process.kill()
    wait_until(lambda: all(map(is_gone, left)), 20)
    process.communicate()


@pytest.mark.timeout(120)
def test_stopping_threads_that_are_reading_saved_results_never_hangs_the_run(workspace):
    reading = threading.Semaphore(0)
    large = stage(lambda number: bytes(1000 + number), name="large", each=True, threads=True)

    def read_for_ever(large):
        reading.release()
        while True:
            sum(map(len, large.values()))

    readers = [stage(read_for_ever, name=f"reader{number}", cache=False) for number in range(4)]
    for _ in range(15):
        run = Pipeline("reads", [large, *readers]).start({"number": Items(range(5))}, workspace=workspace)
        assert all(reading.acquire(timeout=60) for _ in readers)
        run.stop()
        assert run.result().status == "stopped"
