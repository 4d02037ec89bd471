"""Installing peers, and timing whole processes with no network but loopback."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread
from typing import NamedTuple

import psutil

ROOT = Path(__file__).parents[1]
DATA = ROOT.parent / "shared" / "data"
JOBS = Path(__file__).with_name("jobs")
FACTLOOM = Path(sys.executable).with_name("factloom")
PEERS = {
    "cocoindex": ["cocoindex==1.0.26"],
    "pipefunc": ["pipefunc==0.93.2", "joblib==1.6.0"],
    "semantica": ["semantica==0.7.0", "spacy==3.8.*"],
}
QUIET = {"COCOINDEX_DISABLE_USAGE_TRACKING": "1", "SEMANTICA_DISABLE_PROGRESS": "1", "DO_NOT_TRACK": "1"}


class Timing(NamedTuple):
    seconds: float
    mebibytes: int
    printed: str


def peer_python(name, home):
    """Return the interpreter of a peer's own environment, which is made on first use."""
    python = home / name / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", home / name], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PEERS[name]], check=True)
        if name == "semantica":
            subprocess.run([python, "-m", "spacy", "download", "en_core_web_sm"], check=True)
    return python


def leave_the_network():
    """Start this program again in a network namespace that has loopback alone."""
    if "BENCHMARK_ISOLATED" not in os.environ:
        shell = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh", sys.executable, *sys.argv]
        environment = os.environ | QUIET | {"BENCHMARK_ISOLATED": "1"}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        os.execvpe("unshare", ["unshare", "--net", "--map-root-user", *shell], environment)


def timed(command, folder, cores=None):
    """Run a command, and return its time, the most memory that all its processes held, and its output."""
    pinned = ["taskset", "--cpu-list", f"0-{cores - 1}"] if cores else []
    with tempfile.TemporaryFile("w+") as printed:
        done, peak, start = Event(), [0], time.perf_counter()
        process = subprocess.Popen([*pinned, *map(str, command)], cwd=folder, stdout=printed, stderr=printed)
        Thread(target=_watch_memory, args=(psutil.Process(process.pid), done, peak), daemon=True).start()
        code = process.wait()
        seconds = time.perf_counter() - start
        done.set()
        printed.seek(0)
        output = printed.read().strip()
    if code:
        sys.exit(f"{command} failed:\n{output[-3000:]}")
    return Timing(seconds, peak[0] >> 20, output)


def median(timings):
    ordered = sorted(timings)
    return ordered[len(ordered) // 2]


def _watch_memory(process, done, peak):
    while not done.wait(0.5):
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak[0] = max(peak[0], sum(member.memory_info().rss for member in family))
