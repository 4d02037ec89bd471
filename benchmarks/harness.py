"""What every benchmark shares: where things are, and timing whole processes with no network but loopback."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread
from typing import NamedTuple

import psutil

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT.parent / "shared" / "data"
FACTLOOM = Path(sys.executable).with_name("factloom")
QUIET = {
    "COCOINDEX_DISABLE_USAGE_TRACKING": "1",
    "DO_NOT_TRACK": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "SEMANTICA_DISABLE_PROGRESS": "1",
}


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float  # of the command, and of every process that it waited for
    mebibytes: int  # the most that its processes held together, sampled twice a second
    printed: str  # its standard output


def leave_the_network():
    """Start this program again in a network namespace that has loopback alone, with telemetry off."""
    if not has_left_the_network():
        shell = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh", sys.executable, *sys.argv]
        environment = os.environ | QUIET | {"BENCHMARK_ISOLATED": "1"}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        sys.stdout.flush()
        os.execvpe("unshare", ["unshare", "--net", "--map-root-user", *shell], environment)


def has_left_the_network():
    return "BENCHMARK_ISOLATED" in os.environ


def timed(command, folder, cores=None):
    """Run a command in a folder, on at most so many cores. If it fails, the benchmark ends with its words."""
    command = [*_pinned_to(cores), *map(str, command)]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        done, samples, start = Event(), [0], time.perf_counter()
        with subprocess.Popen(command, cwd=folder, stdout=output, stderr=errors) as process:
            Thread(target=_sample_memory, args=(process.pid, done, samples), daemon=True).start()
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        done.set()
        output.seek(0)
        errors.seek(0)
        if status:
            sys.exit(f"{subprocess.list2cmdline(command)} failed:\n{(output.read() + errors.read())[-3000:]}")
        return Timing(seconds, usage.ru_utime + usage.ru_stime, round(max(samples)), output.read().strip())


def median(timings):
    ordered = sorted(timings)
    return ordered[len(ordered) // 2]


def mebibytes_held(pid):
    """Return the memory of a process and its descendants. A page that they share counts once."""
    process = psutil.Process(pid)
    family = [process, *process.children(recursive=True)]
    return sum(member.memory_full_info().pss for member in family) / (1 << 20)


def peak_mebibytes(whose=resource.RUSAGE_SELF):
    """Return the most memory that this process has held, or the largest of its children that have ended."""
    return resource.getrusage(whose).ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))


def row(*cells):
    """Return one row of a Markdown table."""
    return f"| {' | '.join(map(str, cells))} |"


def _pinned_to(cores):
    if cores is None:
        return []
    return ["taskset", "--cpu-list", ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))]


def _sample_memory(pid, done, samples):
    while not done.wait(0.5):
        with suppress(psutil.Error):
            samples.append(mebibytes_held(pid))
