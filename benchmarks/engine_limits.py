"""The engine at its edges: stragglers, both cores, a long chain and a large stream.

python benchmarks/engine_limits.py [stragglers] [cores] [chain] [stream]
"""

import os
import sys
import tempfile
import time

from harness import timed

from factloom import Items, Pipeline, stage


def stragglers():
    """Twenty sleeping stages in four layers, with another chain slow in each. The critical path is 2.6 s."""
    stages = [
        stage(
            lambda seconds=2 if chain == layer else 0.2: time.sleep(seconds),
            name=f"{chain}-{layer}",
            depends_on=[f"{chain}-{layer - 1}"] * bool(layer),
        )
        for chain in range(5)
        for layer in range(4)
    ]
    return Pipeline("stragglers", stages).execute()


def cores():
    """Twenty items of half a second of CPU each."""

    @stage(each=True)
    def spun(number):
        start = time.process_time()
        while time.process_time() < start + 0.5:
            pass

    return Pipeline("cores", [spun]).execute({"number": Items(range(20))})


def chain():
    """5,000 stages in one chain."""
    stages = [stage(lambda: 1, name=f"s{n}", depends_on=[f"s{n - 1}"] * bool(n)) for n in range(5000)]
    return Pipeline("chain", stages).execute()


def stream():
    """100,000 items of 100 KB, made, measured and totalled."""
    blob = stage(lambda number: os.urandom(100) * 1000, name="blob", each=True)
    size = stage(lambda blob: len(blob), name="size", each=True)
    total = stage(
        lambda blob, size: sum(map(len, blob.values())) == sum(size.values()) or 1 / 0, name="total"
    )
    return Pipeline("stream", [blob, size, total]).execute({"number": Items(range(100_000))})


if __name__ == "__main__":
    parts = {part.__name__: part for part in (stragglers, cores, chain, stream)}
    if sys.argv[1:2] == ["--inside"]:
        start = time.perf_counter()
        print(parts[sys.argv[2]]().status, f"in {time.perf_counter() - start:.3f} s")
        sys.exit()
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            timing = timed([sys.executable, __file__, "--inside", name], scratch)
        print(f"{parts[name].__doc__}\n  {timing.printed}, at most {timing.mebibytes} MiB in all processes")
