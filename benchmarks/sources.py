"""What the `ingest` stage costs: at two sizes of each kind of source, and on archives past its limits.

python benchmarks/sources.py

Each figure is the processor time and peak memory of a fresh process that runs that stage alone.
"""

import gzip
import multiprocessing
import os
import resource
import sqlite3
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from harness import peak_mebibytes

from factloom import Pipeline
from factloom.build.config import Config
from factloom.build.ingest import ingest_stages

GREATEST_GROWTH = 1.3  # of the time for one item, at ten times the size
MESSAGE = """From - Tue Jan  2 10:00:00 2024
Subject: Report {0}
Content-Type: multipart/mixed; boundary=b

--b

See the note.
--b
Content-Disposition: attachment; filename=note.txt

Note {0}.
--b--

"""


def folder(path: Path, count: int) -> str:
    for number in range(count):
        (path / str(number // 1000)).mkdir(parents=True, exist_ok=True)
        (path / str(number // 1000) / f"{number}.txt").write_text(f"Note {number}.")
    time.sleep(3)  # the hash of a file that was written a moment ago is not trusted
    return str(path)


def archive(path: Path, count: int) -> str:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        for number in range(count):
            file.writestr(f"{number}.txt", f"Note {number}.")
    return str(path)


def mailbox(path: Path, count: int) -> str:
    path.write_text("".join(map(MESSAGE.format, range(count))))
    return str(path)


def table(path: Path, count: int) -> str:
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE notes (id INTEGER PRIMARY KEY, title, weight)")
        db.executemany("INSERT INTO notes VALUES (?, ?, ?)", ((n, f"Note {n}", n / 8) for n in range(count)))
    return f"sqlite:///{path}"


def gzip_bomb(path: Path, mebibytes: int) -> str:
    path.write_bytes(gzip.compress(bytes(16 << 20)) * (mebibytes // 16))
    return str(path)


def zip_bomb(path: Path, levels: int) -> str:
    data, name = bytes(16 << 20), "txt"
    for _ in range(levels):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
            for number in range(16):
                file.writestr(f"{number}.{name}", data)
        data, name = path.read_bytes(), "zip"
    return str(path)


def ingest(source: str, workspace: Path) -> tuple[float, float, int]:
    pipeline, started = Pipeline("ingest", ingest_stages(Config())[:1]), sum(os.times()[:4])
    result = pipeline.execute({"sources": [source]}, workspace=workspace)
    peak = peak_mebibytes() + peak_mebibytes(resource.RUSAGE_CHILDREN)  # a worker unpacks
    return sum(os.times()[:4]) - started, peak, len(result.errors)


def measured(make: Callable[[Path, int], str], size: int) -> tuple[float, int]:
    """Print the cost of a first run, of one with no change, and of a container with one member more.

    Return the first's time and errors.
    """
    context = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as home, context.Pool(1, maxtasksperchild=1) as pool:
        path, workspace = Path(home, "source"), Path(home, "kb")
        source = pool.apply(make, (path, size))
        (first, peak, errors), (again, _, _) = (pool.apply(ingest, (source, workspace)) for _ in range(2))
        line = f"{make.__name__:<10}{size:>10,}{first:8.2f} s{again:8.2f} s again{peak:6.0f} MiB"
        if make in (archive, mailbox):
            pool.apply(make, (path, size + 1))
            line += f"{pool.apply(ingest, (source, workspace))[0]:8.2f} s with one more"
    print(f"{line}  {errors} failed", flush=True)
    return first, errors


def main() -> None:
    is_met = True
    for make, size in ((folder, 10_000), (archive, 2_000), (mailbox, 1_000), (table, 100_000)):
        (small, _), (large, errors) = measured(make, size), measured(make, 10 * size)
        is_met &= large <= GREATEST_GROWTH * 10 * small and not errors
    for make, size in ((gzip_bomb, 4096), (zip_bomb, 5)):
        is_met &= measured(make, size)[1] == 1
    sys.exit(not is_met)


if __name__ == "__main__":
    main()
