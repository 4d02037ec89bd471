"""Engines on small files: a first run, a run with no change, and a run after one edit."""

import os
import random
import shutil
import sys
from statistics import median

from comparison.results import Race, Runs

# Each job of jobs/engines, and the environment that it runs in.
PEERS = {
    "factloom": "factloom",
    "cocoindex": "cocoindex",
    "cocoindex_map": "cocoindex",
    "pipefunc": "pipefunc",
    "joblib": "joblib",
}
FLOOR = {"factloom": "factloom", "sqlite": "factloom"}
ROUNDS = 3


def race(environments, scratch, count, engines):
    """Return each engine's medians. They take turns, so that a slow minute does not fall on one alone."""
    total = write_files(scratch / "files", count)
    rounds = {engine: [] for engine in engines}
    for _ in range(ROUNDS):
        for engine, system in engines.items():
            rounds[engine].append(three_runs(environments, system, engine, scratch, total))
    return Race(count, {engine: medians(runs) for engine, runs in rounds.items()})


def write_files(folder, count):
    """Write files of about 300 bytes, and return the total that every engine must find in them."""
    folder.mkdir()
    chance, total = random.Random(0), 0
    for number in range(count):
        words = [chance.randbytes(chance.randint(1, 4)).hex() for _ in range(50)]
        (folder / f"{number}.txt").write_text(" ".join(words))
        total += sum(map(len, words))
    return total


def three_runs(environments, system, engine, scratch, total):
    def run(*allowed):
        os.sync()  # or an engine that flushes its own file pays for what the one before it wrote
        timing = environments.run(system, f"engines/with_{engine}", scratch)
        if int(timing.printed) not in allowed:
            sys.exit(f"{engine} printed {timing.printed}, but the total is {allowed[0]}.")
        return timing

    (scratch / "state").mkdir()
    first, unchanged = run(total), run(total)
    file = scratch / "files" / "0.txt"
    original = file.read_text()
    file.write_text(original + " a")
    edited = run(total + 1, total)
    file.write_text(original)
    shutil.rmtree(scratch / "state")
    return Runs(first.seconds, unchanged.seconds, edited.seconds if int(edited.printed) > total else None)


def medians(rounds):
    edited = [runs.edited for runs in rounds]
    return Runs(
        first=median(runs.first for runs in rounds),
        unchanged=median(runs.unchanged for runs in rounds),
        edited=None if None in edited else median(edited),
    )
