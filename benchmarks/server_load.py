"""How fast search and entity pages answer 20 clients, on a million facts, while a build changes the graph.

python benchmarks/server_load.py [--facts N] [--clients N] [--seconds S] [--home DIR]

Each client types a name, searches for it and opens its entity, again and again. Names are drawn as links are,
so hubs come up more often. Clients ask first at a brisk person's pace, and then with no pause at all.
"""

import argparse
import asyncio
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from statistics import quantiles
from urllib.parse import urlencode, urlsplit

from harness import FACTLOOM
from query_export import EX, FILE_FACTS, label_of, write_file

TARGET_MS = 100
PAUSES = (0.25, 0)
FILES_PER_BUILD = 5


def build(home):
    subprocess.run([FACTLOOM, "build", "docs", "-w", "kb"], cwd=home, capture_output=True, check=True)


@contextmanager
def building(home, files):
    """Keep a build running, each with other links in some files. Yields the list of those that ended."""
    done, ended = threading.Event(), []

    def again():
        while not done.is_set():
            for number in random.sample(range(files), min(FILES_PER_BUILD, files)):
                write_file(home / "docs", number, seed=time.time())
            build(home)
            ended.append(time.monotonic())

    builder = threading.Thread(target=again)
    builder.start()
    yield ended
    assert builder.is_alive(), "a build failed"
    done.set()
    builder.join()


@contextmanager
def serving(home):
    command = [FACTLOOM, "serve", "-w", "kb", "--port", "0"]
    with subprocess.Popen(command, cwd=home, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield urlsplit(server.stdout.readline().decode()).port
        finally:
            server.terminate()


def visits(things, seed):
    rng = random.Random(seed)
    while True:
        n = int(things * rng.random() ** 3)
        name = label_of(n)
        yield "suggest", {"q": name[: rng.randint(1, len(name))], "limit": 8}
        yield "search", {"q": name}
        yield "entity", {"iri": f"{EX}n{n}"}


async def client(port, requests, pause, deadline, times):
    """Speak HTTP by hand, since a client library would take more of the machine than the server does."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    for name, parameters in requests:
        await asyncio.sleep(random.uniform(0, 2 * pause))
        if (began := time.monotonic()) > deadline:
            break
        writer.write(f"GET /api/{name}?{urlencode(parameters)} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
        answered = head.startswith(b"HTTP/1.1 200") and EX.encode() in body
        times[name if answered else "errors"].append((time.monotonic() - began) * 1000)
    writer.close()


async def load(port, options, pause):
    times, deadline = defaultdict(list), time.monotonic() + options.seconds
    people = (visits(options.facts // 5, f"{pause} {seed}") for seed in range(options.clients))
    await asyncio.gather(*(client(port, requests, pause, deadline, times) for requests in people))
    return times


def report(times, pause, seconds):
    """Print a round's figures, and say whether it met the target."""
    errors = len(times.pop("errors", []))
    rate = sum(map(len, times.values())) / seconds
    print(f"mean pause {pause} s: {rate:.0f} requests a second, {errors} errors")
    cuts = {name: quantiles(taken, n=100) for name, taken in times.items()}
    for name, cut in cuts.items():
        print(f"  {name:8} median {cut[49]:5.1f} ms   p95 {cut[94]:5.1f} ms   p99 {cut[98]:5.1f} ms")
    return not errors and all(cut[94] < TARGET_MS for cut in cuts.values())


def main(home, options):
    files = options.facts // FILE_FACTS
    if not (home / "kb").exists():
        (home / "docs").mkdir(parents=True, exist_ok=True)
        for number in range(files):
            write_file(home / "docs", number)
        build(home)
    with serving(home) as port, building(home, files) as ended:
        asyncio.run(client(port, [("suggest", {"q": "a"})], 0, float("inf"), defaultdict(list)))
        met = [report(asyncio.run(load(port, options, pause)), pause, options.seconds) for pause in PAUSES]
        print(f"{len(ended)} versions were published meanwhile")
    return all(met)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, default=1_000_000)
    parser.add_argument("--clients", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--home", type=Path, help="keep the graph here, and use it again")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(arguments.home or Path(scratch), arguments))
