"""What search, SPARQL, export and analysis cost on a large graph, and on a tenth of it.

python benchmarks/query_export.py [FACTS]
"""

import math
import random
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from timeit import timeit

from harness import FACTLOOM, timed

from factloom import KnowledgeBase, build_knowledge_base

EX = "http://example.org/"
FILE_FACTS = 2_000
SYLLABLES = [consonant + vowel for consonant in "bcdfhklmnprstv" for vowel in "aeiou"]
LOOKUP = f"SELECT * {{ <{EX}n7> ?p ?o }}"


def label_of(n):
    """Make up a name of two words. One name in four ends in the same third word."""
    rng = random.Random(n)
    given, family = ("".join(rng.choices(SYLLABLES, k=length)).title() for length in (2, 3))
    return f"{given} {family}" + " Company" * (n % 4 == 0)


def write_file(folder, number, seed=0):
    """Write facts about 400 things: a label, a number, and three links that favour the early things."""
    rng = random.Random(f"{number} {seed}")
    with (folder / f"{number}.nt").open("w") as file:
        for n in range(number * FILE_FACTS // 5, (number + 1) * FILE_FACTS // 5):
            file.write(f'<{EX}n{n}> <http://www.w3.org/2000/01/rdf-schema#label> "{label_of(n)}" .\n')
            file.write(f'<{EX}n{n}> <{EX}size> "{n % 999}"^^<http://www.w3.org/2001/XMLSchema#integer> .\n')
            file.writelines(
                f"<{EX}n{n}> <{EX}p{p}> <{EX}n{int(n * rng.random() ** 3)}> .\n" for p in range(3)
            )


def command(home, *arguments):
    """Run factloom, and return its seconds and its peak memory in MiB."""
    timing = timed([FACTLOOM, *arguments, "-w", "kb"], home)
    return timing.seconds, timing.mebibytes or math.nan  # it ended before the first sample


def build(home):
    """Return the seconds of a build, and of its analysis."""
    start = time.perf_counter()
    result = build_knowledge_base([home / "docs"], workspace=home / "kb")
    return time.perf_counter() - start, result.stages["analyze"].seconds


def searches(home, things):
    """Time `search` after each key of 100 names, then `ask` and `path`, in milliseconds."""
    rng = random.Random(0)
    names = [label_of(rng.randrange(things)) for _ in range(97)]
    names += ["company", "example", label_of(0) + " size"]
    calls = {
        "search": [(name[:length],) for name in names for length in range(1, len(name) + 1)],
        "ask": [(f"What is the size of {name}?",) for name in names],
        "path": [[f"{EX}n{rng.randrange(things)}" for _ in "ab"] for _ in range(20)],
    }
    figures = {}
    with KnowledgeBase(home / "kb") as kb:
        for method, cases in calls.items():
            times = [timeit(partial(getattr(kb, method), *case), number=1) * 1000 for case in cases]
            figures[f"{method}, median ms"] = median(times)
            figures[f"{method}, 95th percentile ms"] = quantiles(times, n=20, method="inclusive")[-1]
            figures[f"{method}, slowest ms"] = max(times)
    return figures


def measure(home, facts):
    (home / "docs").mkdir(parents=True)
    for number in range(facts // FILE_FACTS):
        write_file(home / "docs", number)
    whole, analysis = build(home)
    figures = {"first build, s": whole, "share of it in analyze": analysis / whole}
    figures["analyze with no change, s"] = median(build(home)[1] for _ in range(3))
    figures["first query, s"], figures["first query, MiB"] = command(home, "query", LOOKUP)
    figures["lookup, s"] = median(command(home, "query", LOOKUP)[0] for _ in range(5))
    figures |= searches(home, facts // 5)
    updates = []
    for seed in (1, 2, 3):
        write_file(home / "docs", 9, seed)
        updates.append((build(home)[1], command(home, "query", LOOKUP)[0]))
    figures["analyze after one file, s"], figures["query after one file, s"] = map(
        median, zip(*updates, strict=True)
    )
    for name in ("g.nt", "g.ttl", "g.csv", "g.graphml"):
        figures[f"export {name}, s"], figures[f"export {name}, MiB"] = command(home, "export", name)
        (home / name).unlink()
    return figures


def main(facts):
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (measure(Path(scratch, str(size)), size) for size in (facts // 10, facts))
    print(f"{'facts':32}{facts // 10:>12,}{facts:>12,}")
    for name in large:
        print(f"{name:32}{small[name]:12.3f}{large[name]:12.3f}")
    targets = {
        "search as you type in under 100 ms": large["search, 95th percentile ms"] < 100,
        "the first query in under 250 MiB": large["first query, MiB"] < 250,
        "a lookup in under 0.3 s": large["lookup, s"] < 0.3,
        "the query after one file within 1.5x of that on a tenth": large["query after one file, s"]
        < 1.5 * small["query after one file, s"],
        "analyze under 5% of a first build": large["share of it in analyze"] < 0.05,
        "analyze under 50 ms after one file": large["analyze after one file, s"] < 0.05,
        "each export in under 100 MiB": all(
            large[name] < 100 for name in large if name.startswith("export") and name.endswith("MiB")
        ),
    }
    for target, met in targets.items():
        print(f"Target, {target}: {'met' if met else 'MISSED'}")
    return not all(targets.values())


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000))
