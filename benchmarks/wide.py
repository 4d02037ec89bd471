"""Time every command, call, route and tool on a workspace and on one ten times its size, in six shapes.

python benchmarks/wide.py [SHAPE...] [--size 1] [--only REGEX] [--all] [--keep DIR] [--page docs/scale.md]

An operation is flagged if its CPU time grows faster than its job. docs/scale.md describes the method.
"""

import argparse
import gc
import os
import re
import resource
import signal
import sys
import tempfile
import time
from contextlib import chdir, suppress
from pathlib import Path
from typing import NamedTuple

from wide_doors import Doors
from wide_operations import FIRST_BUILD, OPERATIONS, Operation, uncovered
from wide_shapes import SHAPES, write_core

MOST_IF_CONSTANT, MOST_IF_LINEAR, NOISE_SECONDS = 2.5, 16, 0.004
LONGEST_SECONDS = 60  # by the wall, since a timer on CPU time would make that clock tick coarsely
HEADER = (
    "| Operation | Shape | Job | CPU ms | at 10x | wall ms at 10x | Growth |",
    "|---|---|---|--:|--:|--:|--:|",
)
TABLE = re.compile(r"(?<=<!-- table -->\n).*(?=<!-- end -->)", re.DOTALL)


class TooSlow(BaseException):
    """Ends an operation, past any handler of its own."""


class Timing(NamedTuple):
    cpu: float
    wall: float


class Row(NamedTuple):
    shape: str
    operation: Operation
    small: Timing
    large: Timing

    @property
    def is_linear(self):
        return bool(self.operation.grows & SHAPES[self.shape].grows)

    @property
    def was_ended(self):
        return self.operation != FIRST_BUILD and self.large.wall >= LONGEST_SECONDS

    @property
    def is_flagged(self):
        most = MOST_IF_LINEAR if self.is_linear else MOST_IF_CONSTANT
        return self.was_ended or self.large.cpu > self.small.cpu * most + NOISE_SECONDS

    def __str__(self):
        growth = "ended" if self.was_ended else f"{self.large.cpu / self.small.cpu:.1f}"
        cells = [
            f"`{self.operation}`",
            self.shape,
            "linear" if self.is_linear else "constant",
            *(f"{seconds * 1000:,.0f}" for seconds in (self.small.cpu, self.large.cpu, self.large.wall)),
            f"{growth} **!**" if self.is_flagged else growth,
        ]
        return f"| {' | '.join(cells)} |"


def now():
    """Read the clocks. CPU time counts every thread, and the child processes that have ended."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Timing(time.process_time() + children.ru_utime + children.ru_stime, time.perf_counter())


def give_up(*_):
    raise TooSlow


def timed(doors, operation):
    with chdir(doors.home):
        if operation.before:
            getattr(doors, operation.before)()
        gc.collect()
        began = now()
        signal.setitimer(signal.ITIMER_REAL, 0 if operation == FIRST_BUILD else LONGEST_SECONDS)
        with suppress(TooSlow):
            getattr(doors, operation.door)(operation.text)
        signal.setitimer(signal.ITIMER_REAL, 0)
        return Timing(*(after - before for before, after in zip(began, now(), strict=True)))


def prepare(shape, size, home):
    """Make a workspace of a shape and size in `home`. Return its doors, and the time of its first build."""
    write_core(home / "docs")
    SHAPES[shape].write(home / "docs", size)
    doors = Doors(home)
    first_build = timed(doors, FIRST_BUILD)
    with chdir(home):
        SHAPES[shape].age(home / "docs", size)
        doors.open()
    return doors, first_build


def compare(shape, size, home, operations):
    """Time each operation at both sizes in a row, since a machine's speed drifts within minutes."""
    both, first_builds = zip(*(prepare(shape, size * n, home / f"{shape}-{n}") for n in (1, 10)), strict=True)
    rows = [Row(shape, operation, *(timed(doors, operation) for doors in both)) for operation in operations]
    return [Row(shape, FIRST_BUILD, *first_builds), *rows]


def warm_up(home, operations):
    """Do everything once, so that no timing pays for an import."""
    doors, _ = prepare("tiny", 0, home)
    for operation in operations:
        timed(doors, operation)
    gc.freeze()


def table(rows):
    return "\n".join([*HEADER, *map(str, rows)]) + "\n"


def worth_showing(rows):
    """Return the flagged rows, and of each shape the slowest constant job and the slowest linear one."""
    work = [row for row in rows if row.operation.door != "start"]  # those are all imports
    slowest = {(row.shape, row.is_linear): row for row in sorted(work, key=lambda row: row.large.cpu)}
    return [row for row in rows if row.is_flagged or row in slowest.values()]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=f"of {', '.join(SHAPES)}; by default all")
    parser.add_argument("--size", type=float, default=1, help="multiplies both sizes")
    parser.add_argument("--only", default="", metavar="REGEX", help="time only the operations that match")
    parser.add_argument("--all", action="store_true", help="print every operation")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the workspaces in this new folder")
    parser.add_argument("--page", type=Path, help="replace the table of this page")
    given = parser.parse_args()
    if unknown := set(given.shapes) - SHAPES.keys():
        parser.error(f"there is no shape {min(unknown)}")
    if missing := uncovered():
        sys.exit(f"No operation of wide_operations.py matches: {'  '.join(missing)}")
    for name in [name for name in os.environ if name.startswith("FACTLOOM_")]:
        del os.environ[name]  # they would name your own workspace, or a language model
    operations = [operation for operation in OPERATIONS if re.search(given.only, str(operation))]
    rows = []
    signal.signal(signal.SIGALRM, give_up)
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(given.keep or scratch).absolute()
        warm_up(Path(scratch, "warm"), operations)
        for shape in given.shapes or SHAPES:
            rows += (found := compare(shape, given.size, home, operations))
            print(table(found if given.all else worth_showing(found)), flush=True)
    print(f"{sum(row.is_flagged for row in rows)} of {len(rows)} timings grow faster than their job.")
    if given.page:
        given.page.write_text(TABLE.sub(lambda _: table(worth_showing(rows)), given.page.read_text()))


if __name__ == "__main__":
    main()
