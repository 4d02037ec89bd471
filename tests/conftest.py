import os
import subprocess
import sys
from pathlib import Path

import pytest

import factloom

PREFIXES = """@prefix : <http://example.org/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix schema: <http://schema.org/> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""


class Folder:
    """A folder of sources. Turtle that is written to it gets the usual prefixes."""

    def __init__(self, path):
        self.path = path
        path.mkdir(parents=True)

    def __fspath__(self):
        return str(self.path)

    def write(self, name, content):
        if isinstance(content, str):
            content = (PREFIXES + content if name.endswith((".ttl", ".trig")) else content).encode()
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_bytes(content)
        return self.path / name

    def remove(self, name):
        (self.path / name).unlink()

    def rename(self, name, new_name):
        (self.path / name).rename(self.path / new_name)


@pytest.fixture(scope="session")
def shared_data():
    """The public data sets, which are kept beside the project."""
    data = Path(__file__).parents[2] / "shared" / "data"
    if not data.is_dir():
        pytest.skip("needs the public data sets in ../shared/data")
    return data


@pytest.fixture
def folder(tmp_path):
    """An empty folder, whose files have the keys `docs/NAME`."""
    return Folder(tmp_path / "docs")


@pytest.fixture
def workspace(tmp_path):
    return tmp_path / "kb"


@pytest.fixture
def build(folder, workspace):
    """Build `folder`, or the sources given, and return the graph. `build.result` is the last run's."""
    opened = []

    def run(*sources, workspace=workspace, max_workers=1, **options):
        run.result = factloom.build_knowledge_base(
            sources or [folder.path], workspace, max_workers=max_workers, **options
        )
        opened.append(factloom.KnowledgeBase(workspace))
        return opened[-1]

    yield run
    for kb in opened:
        kb.close()


@pytest.fixture
def cli(tmp_path, workspace):
    """Run a command on `workspace`, from the folder around it."""

    def run(*arguments, stdin=None):
        return subprocess.run(
            [sys.executable, "-m", "factloom", *map(str, arguments)],
            input=stdin,
            cwd=tmp_path,
            env=os.environ | {"FACTLOOM_WORKSPACE": str(workspace)},
            capture_output=True,
            text=True,
        )

    return run
