"""Set up .venv with the locked versions, then try factloom or test it.

python dev.py demo    build a graph from examples/corpus, and show cited facts
python dev.py test    run the tests; further arguments go to pytest
python dev.py lint    run ruff, mypy and import-linter
python dev.py lock    write requirements.lock afresh
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PROGRAMS = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")


def run(program, *arguments):
    if code := subprocess.call([PROGRAMS / program, *arguments], cwd=ROOT):
        sys.exit(code)


def uv(*arguments):
    if not any(PROGRAMS.glob("uv*")):
        venv.create(PROGRAMS.parent, with_pip=True, symlinks=os.name != "nt")
        run("python", "-m", "pip", "install", "--quiet", "uv")
    run("uv", "pip", *arguments, "--quiet", "--python", str(PROGRAMS.parent))


def install(extras=""):
    print("Installing into .venv ...", file=sys.stderr)
    uv("install", "--compile-bytecode", "--constraint", "requirements.lock", "--editable", f".{extras}")


def demo():
    install()
    for command in (["build", "examples/corpus"], ["facts", "Marie Curie"]):
        print("\n$ factloom", subprocess.list2cmdline(command), flush=True)
        run("factloom", *command)
    print(f"\nThe command is {PROGRAMS / 'factloom'}.")


def test(*arguments):
    install("[test]")
    run("pytest", "--numprocesses=auto", "--dist=loadfile", *arguments)


def lint():
    install("[test,lint]")
    run("ruff", "check")
    run("ruff", "format", "--check", "--exclude", "*.md")
    run("mypy")
    run("lint-imports")


def lock():
    options = ["--all-extras", "--universal", "--no-header", "--no-annotate", "--upgrade"]
    uv("compile", "pyproject.toml", *options, "--output-file", "requirements.lock")


if __name__ == "__main__":
    commands = {command.__name__: command for command in (demo, test, lint, lock)}
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("factloom needs Python 3.11 or newer.")
    if len(sys.argv) < 2 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    commands[sys.argv[1]](*sys.argv[2:])
