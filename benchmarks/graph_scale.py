"""Time a lookup, a rerun and a one-file update from the command line, on a graph and on a tenth of it.

python benchmarks/graph_scale.py make SCRATCH [FACTS]   # builds both graphs, which takes minutes
python benchmarks/graph_scale.py time SCRATCH
"""

import random
import statistics
import sys
import time
from pathlib import Path

from harness import FACTLOOM, timed

ROWS, FACTS_IN_A_ROW = 250, 4


def write(docs, number, edition=0):
    """Write a table of people. Towns and employers are shared between files, and one country is a hub."""
    rng = random.Random(f"{number} {edition}")
    rows = (
        f"Given{number} Family{row},Town {rng.randrange(5000)},Firm {rng.randrange(20000)},Norway,"
        f"{rng.randrange(1900, 2000)}-03-{rng.randrange(13, 29)}\n"
        for row in range(ROWS)
    )
    (docs / f"{number}.csv").write_text("name,city,company,country,born\n" + "".join(rows))


def run(home, *arguments):
    return timed([FACTLOOM, *arguments], home).seconds


def make(home, facts):
    (home / "docs").mkdir(parents=True)
    for number in range(facts // (ROWS * FACTS_IN_A_ROW)):
        write(home / "docs", number)
    print(f"{home.name}: built {facts:,} facts in {run(home, 'build', 'docs'):.0f} s")


def measure(home):
    def update():
        write(home / "docs", 1, time.time())
        return run(home, "build")

    jobs = {
        "lookup": lambda: run(home, "facts", "Given7 Family7"),
        "first 20 of a hub": lambda: run(home, "facts", "Norway", "--limit", "20"),
        "one-file update": update,
        "no change": lambda: run(home, "build"),
    }
    for name, job in jobs.items():
        print(f"{home.name}, {name}: {statistics.median(job() for _ in range(5)):.2f} s")


if __name__ == "__main__":
    action, scratch, *size = sys.argv[1:]
    for name, share in (("tenth", 10), ("whole", 1)):
        if action == "make":
            make(Path(scratch, name), int(size[0] if size else 1_000_000) // share)
        else:
            measure(Path(scratch, name))
