"""How many documents a second a cluster's coordinator can pass, and so how many workers it can feed.

python benchmarks/cluster.py [--documents 400] [--words 1000]

It builds a graph on a real Dask scheduler and worker, on loopback. They share this machine's cores, so each
process is measured by its CPU time.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
from harness import DATA, leave_the_network, row

from factloom import build_knowledge_base

LOCAL = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]


def write_documents(folder, count, length):
    speeches = sorted((DATA / "corpus-sotu").glob("*.txt"), reverse=True)
    words = " ".join(path.read_text("utf-8") for path in speeches).split()
    folder.mkdir()
    for start in range(0, count * length, length):
        (folder / f"{start}.txt").write_text(" ".join(words[start : start + length]), "utf-8")


def start_dask(stack, home, role, *arguments):
    command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *LOCAL, *arguments]
    process = psutil.Popen(command, cwd=home, stderr=subprocess.DEVNULL)
    stack.callback(process.wait)
    stack.callback(process.kill)
    return process


def cpu_seconds(*processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def measure(home, stack):
    """Return the CPU seconds of each role for the stages that run for each document, and for those after."""
    file = home / "scheduler.json"
    scheduler = start_dask(stack, home, "scheduler", "--port=0", f"--scheduler-file={file}")
    while not (file.exists() and file.read_text()):
        time.sleep(0.1)
    address = json.loads(file.read_text())["address"]
    worker = start_dask(stack, home, "worker", address, "--nthreads=2", "--no-nanny")
    marks = {}

    def mark(event):
        if event.event in ("stage_started", "run_finished"):
            marks[getattr(event, "stage", "end")] = {
                "coordinator": time.process_time(),
                "Dask's scheduler": cpu_seconds(scheduler),
                "workers": cpu_seconds(worker, *worker.children()),
            }

    result = build_knowledge_base(home / "docs", home / "kb", cluster=address, on_event=mark)
    assert result.success, result
    spread = {role: marks["store"][role] - before for role, before in marks["extract"].items()}
    return spread, marks["end"]["coordinator"] - marks["store"]["coordinator"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--documents", type=int, default=400)
    parser.add_argument("--words", type=int, default=1000, help="in each document")
    given = parser.parse_args()
    leave_the_network()
    with tempfile.TemporaryDirectory() as home, ExitStack() as stack:
        write_documents(Path(home, "docs"), given.documents, given.words)
        spread, after = measure(Path(home), stack)
    print(row("Who", "CPU for a document", "Documents a second, on one core"))
    for role, seconds in (spread | {"coordinator, from `store` on": after}).items():
        print(row(role, f"{seconds / given.documents * 1000:.1f} ms", f"{given.documents / seconds:,.0f}"))
    workers = spread.pop("workers")
    print(f"It can feed {workers / max(spread.values()):.0f} worker cores.")


if __name__ == "__main__":
    main()
