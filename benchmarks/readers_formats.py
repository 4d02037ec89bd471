"""Reads every sample document, and prints a Markdown table by format: read, skipped, failed and why, speed.

python benchmarks/readers_formats.py [DATA]
"""

import gzip
import sys
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from harness import DATA

from factloom.extract.tables import TableError, extract
from factloom.readers import NoTextError, ReadOptions, UnreadableError, read


@dataclass
class Tally:
    read: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    failed: Counter[str] = field(default_factory=Counter)
    words: int = 0
    seconds: float = 0

    def add(self, data: bytes, name: str) -> None:
        try:
            document = read(data, name)
            for _ in extract(document):
                pass
        except (NoTextError, UnreadableError, TableError) as error:
            (self.skipped if isinstance(error, NoTextError) else self.failed)[str(error).split(". ")[0]] += 1
            return
        self.read += 1
        self.words += len(document.text.split())

    def row(self, format: str) -> str:
        skipped, failed = (
            "; ".join(f"{n}: {why.rstrip('.')}" for why, n in c.items()) for c in (self.skipped, self.failed)
        )
        speed = float(f"{self.words / self.seconds:.2g}")
        return f"| {format} | {self.read} | {skipped} | {failed} | {speed:,.0f} |"


def main(data: Path) -> None:
    tallies: defaultdict[str, Tally] = defaultdict(Tally)
    for path in sorted(data.glob("docs-*/**/*.*")):
        content, name = path.read_bytes(), path.name
        if path.suffix == ".gz":
            content, name = gzip.decompress(content), path.stem
        is_scan = path.suffix == ".pdf" and _is_all_pictures(content)
        format = "PDF, pictures only" if is_scan else Path(name).suffix[1:].upper()
        if format not in tallies:
            Tally().add(content, name)  # a library's import is not the first file's cost
        start = time.process_time()
        tallies[format].add(content, name)
        tallies[format].seconds += time.process_time() - start
    print("| Format | Read | Skipped | Failed | Words a CPU-second |\n|---|--:|---|---|--:|")
    print("\n".join(tally.row(format) for format, tally in sorted(tallies.items())))


def _is_all_pictures(pdf: bytes) -> bool:
    try:
        read(pdf, "a.pdf", ReadOptions(ocr=False))
    except (NoTextError, UnreadableError) as error:
        return isinstance(error, NoTextError)
    return False


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else DATA)
