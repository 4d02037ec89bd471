"""Run factloom beside its peers, and write the tables and the chart of docs/benchmarks.md. It needs Linux.

python benchmarks/compare.py [PART...]

Results are kept beside the page as each part ends, so a part can run alone. `page` measures nothing.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

from comparison import engines, footprint, graphs, page, results
from comparison.corpora import CORPORA
from comparison.environments import Environments
from harness import DATA, ROOT, has_left_the_network, leave_the_network

CORES = 2


def engine(environments, scratch, options):
    return engines.race(environments, scratch, options.files, engines.PEERS)


def rerun(environments, scratch, options):
    return engines.race(environments, scratch, 10 * options.files, engines.FLOOR)


def graph(environments, scratch, options):
    return {
        corpus: graphs.side_by_side(environments, scratch / corpus, options.data / corpus, every)
        for corpus, every in zip(CORPORA, options.every, strict=True)
    }


def whole(environments, scratch, options):
    return {corpus: graphs.alone(environments, scratch / corpus, options.data / corpus) for corpus in CORPORA}


def start(environments, scratch, options):
    return footprint.start(environments, scratch)


def install(environments, scratch, options):
    return {system: footprint.install(environments, system) for system in footprint.WEIGHED}


PARTS = {part.__name__: part for part in (start, install, engine, rerun, whole, graph)}
NEEDS = {"install": footprint.WEIGHED, "engine": engines.PEERS.values(), "graph": graphs.BUILDERS}


def parse_options():
    def path(text):
        return Path(text).resolve()

    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("parts", nargs="*", default=list(PARTS), metavar="PART", help=f"{', '.join(PARTS)} or page")
    add("--environments", type=path, default=ROOT / "build" / "peers", help="where to install each system")
    add("--data", type=path, default=DATA, help=f"the folder that holds {' and '.join(CORPORA)}")
    add("--page", type=path, default=ROOT / "docs" / "benchmarks.md", help="the page to write in")
    add("--files", type=int, default=10_000, help="how many small files; `rerun` has ten times as many")
    add("--every", type=int, nargs=2, default=[7, 2], metavar="N", help="sample every Nth speech and article")
    options = parser.parse_args()
    if unknown := set(options.parts) - {*PARTS, "page"}:
        parser.error(f"there is no part called {min(unknown)}")
    missing = [corpus for corpus in CORPORA if not any((options.data / corpus).glob("*.txt"))]
    if missing and {"graph", "whole"} & set(options.parts):
        parser.error(f"{options.data / missing[0]} has no .txt files. Name the corpora's folder with --data.")
    return options


def measure(parts, options):
    environments, stored = Environments(options.environments), options.page.with_suffix(".json")
    if not has_left_the_network():
        for system in sorted({"factloom"}.union(*(NEEDS.get(part, ()) for part in parts))):
            environments.install(system)
    leave_the_network()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    for part in parts:
        started, found = time.monotonic(), results.load(stored)
        with tempfile.TemporaryDirectory() as scratch:
            setattr(found, part, PARTS[part](environments, Path(scratch), options))
        results.save(found, stored)
        print(f"Measured `{part}` in {time.monotonic() - started:.0f} s", flush=True)


def main():
    options = parse_options()
    if parts := [part for part in options.parts if part != "page"]:
        measure(parts, options)
    page.write(results.load(options.page.with_suffix(".json")), options.page)
    print(f"Wrote {options.page}")


if __name__ == "__main__":
    main()
