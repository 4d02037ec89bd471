"""Whether reading takes time in proportion to size, in bounded memory: each main format at two sizes.

python benchmarks/readers_scale.py
"""

import json
import multiprocessing
import random
import sys
import tempfile
import time
from pathlib import Path

from harness import ROOT, peak_mebibytes, row

from factloom.extract import rdf, tables
from factloom.readers import read
from factloom.records import Extraction

sys.path.insert(0, str(ROOT / "tests"))
import samples

GREATEST_GROWTH = 1.5  # of the time for one page or row, at ten times the size
GREATEST_MIB = 500
WORDS = "the river port was founded by traders who came north and later built a mill near its old bridge"
COLUMNS = ("id", "name", "city", "opened", "revenue")


def paragraphs(count):
    rng, words = random.Random(count), WORDS.split()
    return [" ".join(rng.choices(words, k=100)).capitalize() + "." for _ in range(count)]


def records(count):
    rng, cities = random.Random(0), ["Oslo", "Zürich", "Lima", "Accra", "Osaka"]
    for n in range(count):
        city = rng.choice(cities)
        day = f"{rng.randint(1950, 2020)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
        yield f"{n:07}", f"Plant {n}", city, day, rng.randrange(10**7) / 100


def pdf(pages):
    def page(number, text):
        return [(72, 760, 9, "Annals of the port"), *samples.flowed(text), (300, 40, 9, str(number))]

    texts = paragraphs(5 * pages)
    return samples.drawn_pdf([page(n + 1, "\n\n".join(texts[n::pages])) for n in range(pages)])


def docx(count):
    return samples.docx(paragraphs(count))


def html(count):
    return f"<nav>Home</nav><article><p>{'</p><p>'.join(paragraphs(count))}</p></article>".encode()


def md(count):
    return "\n\n".join(paragraphs(count)).encode()


def csv(rows):
    return "".join(",".join(map(str, cells)) + "\n" for cells in [COLUMNS, *records(rows)]).encode()


def xlsx(rows):
    return samples.xlsx({"Plants": [COLUMNS, *records(rows)]})


def jsonl(rows):
    return "\n".join(json.dumps(dict(zip(COLUMNS, cells, strict=True))) for cells in records(rows)).encode()


def nt(count):
    return "".join(f'<urn:plant:{n // 4}> <urn:has:{n % 4}> "{n}" .\n' for n in range(count)).encode()


FILES = (
    (pdf, 2_000, "pages"),
    (docx, 20_000, "paragraphs"),
    (html, 20_000, "paragraphs"),
    (md, 20_000, "paragraphs"),
    (csv, 1_000_000, "rows"),
    (xlsx, 50_000, "rows"),
    (jsonl, 50_000, "rows"),
    (nt, 300_000, "statements"),
)


def write(path, make, size):
    path.write_bytes(make(size))


def measure(path, make):
    """Return the CPU seconds to read a file and to make its claims, and the peak memory in MiB."""
    read(make(2), path.name)  # imports are not the file's cost
    start = time.process_time()
    document = read(path.read_bytes(), path.name)
    middle = time.process_time()
    Extraction.of((rdf if document.kind == "rdf" else tables).extract(document))
    return middle - start, time.process_time() - middle, peak_mebibytes()


def main():
    met = True
    fresh = multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1)
    print(row("File", "Size", "Reading", "To claims", "Both, at a tenth", "Peak memory"))
    with fresh, tempfile.TemporaryDirectory() as folder:
        for make, size, unit in FILES:
            path, seconds = Path(folder, f"a.{make.__name__}"), []
            for count in (size // 10, size):
                fresh.apply(write, (path, make, count))
                reading, claiming, peak = fresh.apply(measure, (path, make))
                seconds.append(reading + claiming)
            met &= seconds[1] <= GREATEST_GROWTH * 10 * seconds[0] and peak <= GREATEST_MIB
            name, mebibytes = f"{make.__name__.upper()}, {size:,} {unit}", path.stat().st_size / 2**20
            times = (f"{one:.2g} s" if one > 0.005 else "" for one in (reading, claiming, seconds[0]))
            print(row(name, f"{mebibytes:.0f} MiB", *times, f"{peak:.0f} MiB"), flush=True)
    print(f"Growth of at most {GREATEST_GROWTH}x in {GREATEST_MIB} MiB: {'met' if met else 'MISSED'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
