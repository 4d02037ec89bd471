import select
import socket
import subprocess
import sys

import pytest

from factloom import KnowledgeBase, build_knowledge_base

PREFIXES = """
@prefix : <http://example.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix schema: <http://schema.org/> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""


class Project:
    """A folder of sources, and the workspace beside it."""

    def __init__(self, home):
        self.home, self.docs, self.workspace = home, home / "docs", home / "kb"
        self.docs.mkdir(parents=True)

    def write(self, name, content):
        if isinstance(content, str):
            content = (PREFIXES + content if name.endswith((".ttl", ".trig")) else content).encode()
        (self.docs / name).write_bytes(content)
        return self

    def build(self, **options):
        self.result = build_knowledge_base([self.docs], workspace=self.workspace, max_workers=1, **options)
        return KnowledgeBase(self.workspace)

    def command(self, *arguments):
        return [sys.executable, "-m", "factloom", *map(str, arguments), "-w", str(self.workspace)]

    def run(self, *arguments, stdin=None):
        return subprocess.run(
            self.command(*arguments), input=stdin, cwd=self.home, capture_output=True, text=True
        )


@pytest.fixture(scope="session")
def new_project(tmp_path_factory):
    return lambda: Project(tmp_path_factory.mktemp("project"))


@pytest.fixture
def project(new_project):
    return new_project()


@pytest.fixture(scope="session")
def curie(new_project):
    """Facts from RDF and from a table, with text that would be markup or a formula somewhere."""
    project = new_project()
    project.write(
        "people.ttl",
        r"""
        :marie a schema:Person ; rdfs:label "Marie Curie"@en, "居里夫人"@zh ; wdt:P19 :warsaw ; :prizes 2 ;
            :address [ :street "Rue Pierre-et-Marie-Curie" ] .
        :warsaw a schema:City ; rdfs:label "Warsaw" ; :partOf :poland .
        :partOf rdfs:subPropertyOf :near .
        :odd rdfs:label "=1+1" ; :note "<b>&\"quoted\",\r\nline\u001b[31m\u0000", " @SUM(A1)", -3.5 .
        """,
    )
    project.write("more.ttl", ":marie wdt:P19 :warsaw .")
    project.write("firms.csv", "company,headquarters\nAcme Looms,Oslo\n")
    project.kb = project.build()
    assert project.result.success, project.result.errors
    return project


@pytest.fixture
def listener():
    """The URL of a port of our own, which fails the test if anything connects to it."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"http://127.0.0.1:{server.getsockname()[1]}/x"
        assert not select.select([server], [], [], 0)[0], "something connected"
