"""What it costs to have factloom at all: the time to start, and the room on disk."""

from statistics import median

from harness import timed

from comparison.results import Install, Start

STARTS = 41
WEIGHED = ("factloom", "graphrag")


def start(environments, scratch):
    python, factloom = environments.program("factloom"), environments.program("factloom", "factloom")
    commands = [[python, "-c", "pass"], [python, "-c", "import factloom"], [factloom, "--help"]]
    rounds = [[timed(command, scratch).seconds for command in commands] for _ in range(STARTS)]
    return Start(*map(median, zip(*rounds, strict=True)))


def install(environments, system):
    """Return the size of the packages in a system's environment, without what it downloads besides."""
    sizes = {
        file: file.stat().st_size
        for file in (environments.home / system / "lib").rglob("*")
        if file.is_file()
    }
    bytecode = sum(size for file, size in sizes.items() if file.suffix == ".pyc")
    return Install(megabytes=(sum(sizes.values()) - bytecode) / 1e6, with_bytecode=sum(sizes.values()) / 1e6)
