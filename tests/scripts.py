"""Running pipelines as users do: as scripts in processes of their own, which tests can kill."""

import subprocess
import sys
import textwrap
import time
from contextlib import suppress

import psutil


def write(path, source):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(source))
    return path


def start(path, *arguments):
    command = [sys.executable, "-B", path.name, *map(str, arguments)]
    return subprocess.Popen(
        command, cwd=path.parent, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def run(path, *arguments):
    process = start(path, *arguments)
    printed, complaints = process.communicate()
    assert process.returncode == 0, complaints
    return printed.strip()


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (met := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return met


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


class Tally:
    """Lines that stages append from any process."""

    def __init__(self, path):
        self.path = path

    def add(self, line):
        with self.path.open("a") as file:
            file.write(f"{line}\n")

    def read(self):
        return self.path.read_text().splitlines() if self.path.exists() else []

    def take(self):
        lines = self.read()
        self.path.unlink(missing_ok=True)
        return sorted(lines)
