"""Fuzzes the readers and the table extractor for a bounded time, and keeps each file that breaks them.

python benchmarks/readers_fuzz.py SECONDS OUT_FOLDER [FOLDER_OF_MORE_SAMPLES]
"""

import sys
import time
import traceback
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import fuzzing

SLOW_SECONDS = 2
LARGEST_SAMPLE = 40_000


def fault_in(name: str, data: bytes) -> str | None:
    start = time.process_time()
    try:
        fuzzing.check(name, data)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # a panic in Rust is no Exception
        frame = traceback.extract_tb(error.__traceback__)[-1]
        return f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
    return "slow" if time.process_time() - start > SLOW_SECONDS else None


def main(seconds: float, out: Path, folders: list[Path]) -> int:
    paths = [
        path for folder in folders for path in folder.rglob("*.*") if path.stat().st_size < LARGEST_SAMPLE
    ]
    files = fuzzing.seeds() | {path.name: path.read_bytes() for path in paths}
    out.mkdir(parents=True, exist_ok=True)
    seed, deadline, faults, runs = time.time_ns(), time.monotonic() + seconds, Counter[str](), 0
    for runs, (name, data) in enumerate(fuzzing.mutants(files, seed, sys.maxsize), 1):
        if fault := fault_in(name, data):
            faults[fault] += 1
            if faults[fault] == 1:
                (kept := out / f"{runs}-{name}").write_bytes(data)
                print(f"{fault}: {kept}", flush=True)
        if time.monotonic() > deadline:
            break
    print(f"{runs:,} files from {len(files)} samples, seed {seed}: {faults.total()} faults")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]), Path(sys.argv[2]), [Path(folder) for folder in sys.argv[3:]]))
