"""Run factloom beside its peers, and print the tables of docs/benchmarks.md. It needs Linux.

python benchmarks/compare.py PEERS_FOLDER [engine] [rerun] [graph] [start]
"""

import argparse
import random
import shutil
import sys
import tempfile
from pathlib import Path

from harness import DATA, FACTLOOM, JOBS, PEERS, leave_the_network, median, peer_python, timed

ENGINES = {"factloom": None, "cocoindex": "cocoindex", "pipefunc": "pipefunc", "joblib": "pipefunc"}


def write_file(folder, number, edition=0):
    chance = random.Random(f"{number} {edition}")
    words = (chance.randbytes(chance.randint(1, 4)).hex() for _ in range(50))
    (folder / "files" / f"{number}.txt").write_text(" ".join(words))


def small_files(scratch, count):
    (scratch / "files").mkdir()
    for number in range(count):
        write_file(scratch, number)


def job(name, python, scratch):
    home = scratch / name
    if not home.exists():
        home.mkdir()
        (home / "files").symlink_to(scratch / "files")
    return timed([python, JOBS / f"with_{name}.py"], home)


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def engine(options, scratch):
    """Three durable stages and a total. Only the engines that notice an edit are timed on one."""
    small_files(scratch, options.files)
    expected, ours = job("sqlite", sys.executable, scratch).printed, None
    row("Engine", "First run", "No change", "One file edited")
    for name, peer in ENGINES.items():
        python = peer_python(peer, options.peers) if peer else sys.executable
        runs = [
            job(name, python, scratch),
            median(job(name, python, scratch) for _ in range(1 if peer else 3)),
        ]
        assert [run.printed.splitlines()[-1] for run in runs] == [expected] * 2, runs
        write_file(scratch, 0, edition=1)
        edited = job(name, python, scratch)
        runs += [edited] * edited.printed.endswith(job("sqlite", sys.executable, scratch).printed)
        write_file(scratch, 0)
        ours = ours or runs
        cells = [
            f"{run.seconds:.2f} s ({run.seconds / own.seconds:.1f}x)"
            for run, own in zip(runs, ours, strict=False)
        ]
        row(name, *cells, *["stale"] * (3 - len(cells)))


def rerun(options, scratch):
    """Ten times as many files with no change, against a bare loop."""
    small_files(scratch, 10 * options.files)
    for name in ("sqlite", "factloom"):
        first = job(name, sys.executable, scratch)
        again = median(job(name, sys.executable, scratch) for _ in range(3))
        row(name, f"first run {first.seconds:.2f} s", f"no change {again.seconds:.2f} s", again.printed)


def graph(options, scratch):
    """Documents to a graph. The peer may read only every Nth file, since it is slow; rates are compared."""
    for corpus in options.corpora:
        texts = sorted((DATA / corpus).rglob("*.txt"))
        words = {}
        for name, chosen in {"all": texts, "sample": texts[options.every // 2 :: options.every]}.items():
            (scratch / corpus / name).mkdir(parents=True)
            words[name] = sum(
                len(Path(shutil.copy(file, scratch / corpus / name)).read_bytes().split()) for file in chosen
            )
        home, build = scratch / corpus, [FACTLOOM, "build", "all", "--workers", "2"]
        ours = timed(build, home)
        row(
            corpus,
            "factloom",
            f"{words['all']:,} words",
            f"{words['all'] / ours.seconds:,.0f} a second",
            f"{ours.mebibytes} MiB",
        )
        row(corpus, "no change", f"{median(timed(build, home) for _ in range(5)).seconds:.2f} s")
        with (home / "all" / texts[0].name).open("a") as file:
            file.write("\n\nMarie Curie was born in Warsaw.\n")
        row(corpus, "one file edited", f"{timed(build, home).seconds:.2f} s")
        theirs = timed([peer_python("semantica", options.peers), JOBS / "with_semantica.py", "sample"], home)
        rate = words["sample"] / theirs.seconds
        row(
            corpus,
            "Semantica",
            f"{words['sample']:,} words",
            f"{rate:,.0f} a second",
            f"{theirs.mebibytes} MiB",
        )
        row(corpus, "ratio", f"{words['all'] / ours.seconds / rate:.1f}x", theirs.printed.splitlines()[-1])


def start(options, scratch):
    """Start-up, against a bare interpreter."""
    python = [sys.executable, "-c"]
    for command in ([*python, "pass"], [*python, "import factloom"], [FACTLOOM, "--help"]):
        row(command[-1], f"{median(timed(command, scratch) for _ in range(21)).seconds * 1000:.0f} ms")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (engine, rerun, graph, start)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=lambda path: Path(path).resolve(), help="where the peers are installed")
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--files", type=int, default=10_000)
    parser.add_argument("--corpora", nargs="+", default=["corpus-sotu", "corpus-wikipedia"])
    parser.add_argument("--every", type=int, default=1, metavar="N", help="give Semantica every Nth file")
    options = parser.parse_args()
    for peer in PEERS:
        peer_python(peer, options.peers)
    leave_the_network()
    for part in options.parts:
        print(f"\n{parts[part].__doc__}")
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](options, Path(scratch))
