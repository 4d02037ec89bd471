"""A real Dask scheduler and workers on loopback."""

import ctypes
import gzip
import json
import os
import re
import signal
import subprocess
import sys
import time

import pytest
from scripts import wait_until, write

from factloom import (
    Items,
    Pipeline,
    PipelineDefinitionError,
    RetryPolicy,
    files,
    read_status,
    resource,
    stage,
)
from factloom.build.config import Config
from factloom.build.ingest import ingest_stages

pytest.importorskip("distributed", reason="needs the cluster extra")


class Dask:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        self._start("scheduler", "--port=0", "--scheduler-file=scheduler.json")
        file = folder / "scheduler.json"
        self.address = json.loads(wait_until(lambda: file.exists() and file.read_text()))["address"]

    def add_worker(self):
        return self._start("worker", self.address, "--nthreads=1", "--no-nanny")

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()

    def _start(self, role, *arguments):
        local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *local, *arguments]
        self.processes.append(subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL))
        return self.processes[-1]


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    cluster = Dask(tmp_path_factory.mktemp("dask"))
    cluster.add_worker()
    yield cluster
    cluster.close()


def test_retries_timeouts_and_blame_are_as_on_one_machine(dask, execute, tally):
    @resource
    def unit():
        yield 1
        tally.add("released")

    @stage(each=True, timeout=2, retry=RetryPolicy(1, 0))
    def value(number, unit):
        tally.add(number)
        if number == 1 and tally.read().count("1") == 1:
            raise ConnectionError
        if number == 2:
            ctypes.string_at(0)
        if number == 3:
            re.match("(a*)*b", "a" * 60)
        return unit / number

    result = execute(value, number=Items(range(10)), options={"cluster": dask.address})
    causes = {"0": "ZeroDivisionError", "2": "SIGSEGV", "3": "timed out"}
    assert [(error.item, causes[error.item] in error.error) for error in result.errors] == [
        (k, True) for k in causes
    ]
    assert (len(result.output), result.output["1"], tally.read()[-1]) == (7, 1, "released")


def test_workers_need_neither_the_files_nor_the_modules(dask, execute, folder, tmp_path, monkeypatch):
    write(tmp_path / "only_here.py", "def shout(text):\n    return text.upper()")
    monkeypatch.syspath_prepend(tmp_path)
    only_here, home = __import__("only_here"), str(folder.path)
    loud = stage(
        lambda file: (only_here.shout(file.read_text()), home in file.location), name="loud", each=True
    )
    folder.write("a.txt", "hi")
    assert execute(loud, file=files(folder), options={"cluster": dask.address}).output == {
        "docs/a.txt": ("HI", False)
    }
    assert execute(loud, file=files(folder)).stages["loud"].reused == 1


def test_the_members_of_an_archive_travel_too(dask, folder, workspace):
    folder.write("a.txt.gz", gzip.compress(b"hi"))
    seen = stage(lambda content: (content.read_text(), "copies" in content.location), name="seen", each=True)
    pipeline = Pipeline("copies", [ingest_stages(Config())[0], seen])
    result = pipeline.execute({"sources": [folder.path]}, workspace=workspace, cluster=dask.address)
    assert result.output == {"docs/a.txt.gz": ("hi", False)}


def test_killing_a_worker_and_then_the_coordinator_gives_the_local_graph(
    dask, folder, cli, workspace, tmp_path
):
    for number in range(150):
        folder.write(
            f"{number}.txt", f"Marie Curie was born in Warsaw. She came to Paris in {1800 + number}.\n" * 9
        )

    def extracted(count):
        record = read_status(workspace)
        return record and record.stages["extract"].computed >= count

    doomed = dask.add_worker()
    command = [sys.executable, "-m", "factloom", "build", "docs", "-w", workspace, "--cluster", dask.address]
    coordinator = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL)
    wait_until(lambda: extracted(10), 120)
    doomed.kill()
    time.sleep(0.2)
    os.kill(coordinator.pid, signal.SIGKILL)
    coordinator.wait()
    record = json.loads(cli("build", "docs", "--cluster", dask.address, "--json").stdout)
    assert (record["status"], record["stages"]["extract"]["reused"] >= 10) == ("completed", True)
    cli("build", "docs", "-w", "local").check_returncode()
    assert cli("facts", "--json").stdout == cli("facts", "--json", "-w", "local").stdout != ""


def test_a_wrong_address_is_a_definition_error(execute):
    with pytest.raises(PipelineDefinitionError, match="no Dask scheduler"):
        execute(stage(lambda: 1, name="one"), options={"cluster": "carrier-pigeon://"})


@pytest.mark.filterwarnings("error:Sending large graph")
def test_a_large_file_and_a_large_whole_input_travel_without_complaint(dask, execute, folder):
    folder.write("large.bin", bytes(12 << 20))
    size = stage(lambda file, table: len(file.read_bytes()) + len(table), name="size", each=True)
    result = execute(size, file=files(folder), table=os.urandom(1 << 20), options={"cluster": dask.address})
    assert result.output == {"docs/large.bin": 13 << 20}


def test_a_run_says_that_it_waits_for_a_worker(tmp_path, workspace):
    empty = Dask(tmp_path)
    same = stage(lambda number: number, name="same", each=True)
    run = Pipeline("waits", [same]).start({"number": Items([1])}, workspace=workspace, cluster=empty.address)
    try:
        wait_until(lambda: (record := read_status(workspace)) and record.warnings)
        empty.add_worker()
        assert (run.result().output, "has no worker" in run.result().warnings[0]) == ({"0": 1}, True)
    finally:
        run.stop()
        empty.close()
