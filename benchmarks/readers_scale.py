"""Whether reading takes time in proportion to size, in bounded memory: a PDF and a CSV, each at two sizes.

python benchmarks/readers_scale.py
"""

import multiprocessing
import random
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from factloom.extract.tables import extract
from factloom.readers import read
from factloom.records import Extraction

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import samples

GREATEST_GROWTH = 1.3  # of the time for one page or row, at ten times the size
GREATEST_MIB = 500
RSS_UNITS_IN_MIB = 1 << (20 if sys.platform == "darwin" else 10)
WORDS = "the river port was founded by traders who came north and later built a mill near its old bridge"


def long_pdf(pages: int) -> bytes:
    rng, words = random.Random(0), WORDS.split()

    def page(number: int) -> list[tuple[float, float, float, str]]:
        text = "\n\n".join(" ".join(rng.choices(words, k=100)).capitalize() + "." for _ in range(5))
        return [(72, 760, 9, "Annals of the port"), *samples.flowed(text), (300, 40, 9, str(number))]

    return samples.drawn_pdf([page(number) for number in range(1, pages + 1)])


def long_csv(rows: int) -> bytes:
    rng, cities = random.Random(0), ["Oslo", "Zürich", "Lima", "Accra", "Osaka"]
    lines = (
        f"{n:07},Plant {n},{rng.choice(cities)},{rng.randint(1950, 2020)}-{rng.randint(1, 12):02}-"
        f"{rng.randint(1, 28):02},{rng.randrange(10**7) / 100}\n"
        for n in range(rows)
    )
    return ("id,name,city,opened,revenue\n" + "".join(lines)).encode()


def write(path: Path, make: Callable[[int], bytes], size: int) -> None:
    path.write_bytes(make(size))


def measure(path: Path) -> tuple[float, float, float]:
    """Return the CPU seconds to read a file and to extract its tables, and the peak memory in MiB."""
    read(long_pdf(1) if path.suffix == ".pdf" else long_csv(1), path.name)  # imports are not the file's cost
    start = time.process_time()
    document = read(path.read_bytes(), path.name)
    middle = time.process_time()
    Extraction.of(extract(document))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / RSS_UNITS_IN_MIB
    return middle - start, time.process_time() - middle, peak


def main() -> int:
    met = True
    fresh = multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1)
    with fresh, tempfile.TemporaryDirectory() as folder:
        for name, unit, make, size in (
            ("a.pdf", "pages", long_pdf, 2000),
            ("a.csv", "rows", long_csv, 10**6),
        ):
            path, costs = Path(folder, name), []
            for count in (size // 10, size):
                fresh.apply(write, (path, make, count))
                reading, extracting, peak = fresh.apply(measure, (path,))
                costs.append((reading + extracting) / count)
                print(
                    f"{count:>9,} {unit} ({path.stat().st_size / 2**20:.0f} MiB): read {reading:.2f} s, "
                    f"table facts {extracting:.2f} s, peak {peak:.0f} MiB"
                )
            is_met = costs[1] <= GREATEST_GROWTH * costs[0] and peak <= GREATEST_MIB
            met &= is_met
            print(
                f"  time for each grows {costs[1] / costs[0]:.2f}x; target at most {GREATEST_GROWTH}x "
                f"in {GREATEST_MIB} MiB {'met' if is_met else 'MISSED'}"
            )
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
