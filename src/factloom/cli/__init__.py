"""The command line. Each command parses, calls the library and prints; its module loads on first use."""

import gc
import sys

from factloom.cli.overview import overview


def main() -> None:
    """Run the command that the program's arguments name."""
    if sys.argv[1:] in (["--help"], ["-h"]):
        print(overview())
        return
    from factloom.cli.group import commands

    try:
        commands(prog_name="factloom")
    finally:
        gc.freeze()  # so that Python does not take a large run's state apart, only to exit
