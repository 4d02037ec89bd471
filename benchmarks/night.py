"""The 2 a.m. test: a long build meets a corrupt PDF, one that hangs its reader, and three kills.

python benchmarks/night.py [--size 50000] [--workers 2] [--timeout 5]

It must end with every other document in the graph, the two failures named, flat memory, and a total time
near that of an undisturbed build. Then one file is edited, as on the next morning.
"""

import argparse
import json
import random
import re
import sys
import tempfile
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import psutil
from harness import DATA, ROOT, mebibytes_held

from factloom import KnowledgeBase

sys.path.insert(0, str(ROOT / "tests"))
import samples

CORPORA = [DATA / name for name in ("corpus-sotu", "corpus-wikipedia")]
CORRUPT_AT, HANGING_AT = 42_351 / 50_000, 0.2
KILLS_AFTER = (0.2, 0.25, 0.3)  # each as a share of the undisturbed build's time
MOST_MIB, MOST_SLOWDOWN, MOST_GROWTH, MOST_UPDATE_SECONDS = 1024, 1.1, 1.5, 2


@dataclass
class Run:
    seconds: float = 0
    mebibytes: list[float] = field(default_factory=list)
    record: dict | None = None


def passages(count: int) -> list[str]:
    """Return different passages of two sentences each."""
    texts = (path.read_text("utf-8", "ignore") for folder in CORPORA for path in sorted(folder.glob("*.txt")))
    sentences = [part for text in texts for part in re.split(r"(?<=\.) (?=[A-Z])", " ".join(text.split()))]
    plain = [sentence.encode("cp1252", "ignore").decode("cp1252") for sentence in sentences]
    pairs = sorted({f"{a} {b}" for a, b in pairwise(plain) if 80 < len(a + b) < 700})
    return random.Random(0).sample(pairs, count)


def hanging_pdf() -> bytes:
    """Return a valid PDF whose page draws a long, empty form so often that reading it takes hours."""

    def stream(entries: bytes, content: bytes) -> bytes:
        packed = zlib.compress(content)
        return b"<<%s/Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream" % (entries, len(packed), packed)

    return samples.pdf_file(
        [
            b"<</Type/Catalog/Pages 2 0 R>>",
            b"<</Type/Pages/Count 1/Kids[3 0 R]>>",
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]/Resources<</XObject<</X 5 0 R>>>>/Contents 4 0 R>>",
            stream(b"", b"/X Do\n" * 100_000),
            stream(b"/Subtype/Form/BBox[0 0 9 9]", b"1 w\n" * 1_000_000),
        ]
    )


def name_of(number: int) -> str:
    return f"docs/{number // 1000:02}/{number:05}.pdf"


def build(home: Path, workspace: str, options: list[str], kill_after: float = float("inf")) -> Run:
    """Run one build to its end, or until it is killed, and sample the memory of all its processes."""
    command = [sys.executable, "-m", "factloom", "build", "docs", "-w", workspace, "--json", *options]
    run, started = Run(), time.monotonic()
    with tempfile.TemporaryFile() as output:
        process = psutil.Popen(command, cwd=home, stdout=output)
        while process.poll() is None:
            if time.monotonic() - started > kill_after:
                process.kill()
            with suppress(psutil.Error):
                run.mebibytes.append(mebibytes_held(process.pid))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.5)
        run.seconds = time.monotonic() - started
        output.seek(0)
        run.record = json.loads(output.read() or "null")
    return run


def night(home: Path, size: int, options: list[str]) -> dict[str, bool]:
    """Return each finding, and whether it meets its target."""
    *texts, edited = passages(size + 1)
    for number, text in enumerate(texts, 1):
        (home / name_of(number)).parent.mkdir(parents=True, exist_ok=True)
        (home / name_of(number)).write_bytes(samples.pdf([text]))
    calm = build(home, "calm", options)

    bad = {
        name_of(round(size * HANGING_AT)): hanging_pdf(),
        name_of(round(size * CORRUPT_AT)): samples.truncated_pdf(),
    }
    for name, data in bad.items():
        (home / name).write_bytes(data)
    killed = [build(home, "night", options, share * calm.seconds) for share in KILLS_AFTER]
    last = build(home, "night", options)
    with KnowledgeBase(home / "night") as kb:
        documents = len(kb.sources())

    (home / name_of(1)).write_bytes(samples.pdf([edited]))
    morning = build(home, "night", options)
    return judged(size, sorted(bad), documents, calm, [*killed, last], morning)


def judged(
    size: int, bad: list[str], documents: int, calm: Run, runs: list[Run], morning: Run
) -> dict[str, bool]:
    kills, total = sum(run.record is None for run in runs), sum(run.seconds for run in runs)
    failures = sorted(error["item"] for error in runs[-1].record["errors"])
    peak = max(sample for run in [calm, *runs] for sample in run.mebibytes)
    early, late = max(calm.mebibytes[: len(calm.mebibytes) // 4 + 1]), max(calm.mebibytes)
    extracted = morning.record["stages"]["extract"]["computed"]
    return {
        f"killed {kills} times": kills == len(KILLS_AFTER),
        f"{documents:,} of {size:,} documents in the graph": documents == size - 2,
        f"failures: {', '.join(failures)}": failures == bad,
        f"peak memory {peak:,.0f} MiB": peak < MOST_MIB,
        f"memory {early:,.0f} MiB after a quarter, {late:,.0f} MiB at most": late < MOST_GROWTH * early,
        f"{total:,.1f} s against {calm.seconds:,.1f} s undisturbed": total <= MOST_SLOWDOWN * calm.seconds,
        f"update of {extracted} file in {morning.seconds:.2f} s": extracted == 1
        and morning.seconds < MOST_UPDATE_SECONDS,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--size", type=int, default=50_000, help="how many PDFs")
    parser.add_argument("--workers", default="2")
    parser.add_argument("--timeout", default="5", help="seconds before a document counts as hanging")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        findings = night(Path(home), given.size, ["--workers", given.workers, "--timeout", given.timeout])
    for finding, is_met in findings.items():
        print("ok    " if is_met else "MISSED", finding)
    sys.exit(not all(findings.values()))


if __name__ == "__main__":
    main()
