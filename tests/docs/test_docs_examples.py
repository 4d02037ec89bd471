"""The examples in the docs work: Python, commands, configurations, queries and data."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import samples
from chat_server import ChatServer
from click.testing import CliRunner
from manual import PAGES, ROOT, blocks, pages_with
from scripts import run

from factloom import KnowledgeBase, Pipeline, build_knowledge_base
from factloom.build.config import read_options
from factloom.cli.group import commands

USUAL_LINK = "http://127.0.0.1:8420/"
OTHER_PROGRAMS = {"curl", "dask", "export", "neo4j-admin", "pip", "python"}
NEEDS_A_SERVER_OR_NEVER_ENDS = re.compile(r"--cluster|--llm-url|--watch|^factloom (serve|mcp)")
PREFIXES = "".join(line for line in blocks("ontology.md", "turtle")[0].splitlines(True) if "@prefix" in line)
FILES = {
    "docs/firms.csv": "company,city\nIBM,Armonk\nBig Blue,Endicott\nAcme Inc,Oslo\nAcme Ltd,Bergen\n",
    "docs/planets.csv": "name,moons\nMercury,0\n",
    "docs/rumour.txt": "Marie Curie was born in Vienna. Marie Curie studied at the Sorbonne.",
    "papers/curie.pdf": samples.pdf(["Marie Curie was born in Warsaw."]),
    "notes.docx": samples.docx(["Pierre Curie was born in Paris."]),
    "drugs.txt": "polonium\n",
    "family.ttl": blocks("ontology.md", "turtle")[0].encode(),
    "gold.csv": blocks("evaluate.md", "text")[0],
}
"""With examples/corpus, what the commands in the docs speak of."""

OWN_FILES = {
    "conflicts.md": {
        "docs/a.txt": "Marie Curie was born in Warsaw.",
        "docs/b.txt": "Marie Curie was born in Paris on 7 November 1868.",
        "docs/c.txt": "The physicist Marie Curie was born in Warsaw.",
    },
    "inference.md": {
        "docs/a.ttl": ":spoke :partOf :wheel .",
        "docs/b.ttl": ":wheel :partOf :bicycle .",
        "parts.ttl": ":partOf a owl:TransitiveProperty .",
        "factloom.yaml": "ontology: parts.ttl",
    },
}
"""The only files of the pages that show what a command prints."""


def write_and_build(home, files):
    for name, content in files.items():
        if isinstance(content, str):
            content = (PREFIXES + content if name.endswith(".ttl") else content).encode()
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(content)
    config = home / "factloom.yaml" if "factloom.yaml" in files else None
    assert build_knowledge_base(home / "docs", home / ".factloom", config, max_workers=1).success


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A folder whose graph has three versions."""
    home = tmp_path_factory.mktemp("project")
    shutil.copytree(ROOT / "examples/corpus", home / "docs")
    for files in (FILES, {"docs/more.ttl": ":a :p 1 ."}, {"docs/more.ttl": ":a :p 2 ."}):
        write_and_build(home, files)
    return home


@pytest.fixture
def chat():
    with ChatServer() as server:
        yield server


def commands_on(page):
    """Yield each command on a page, with the lines that it is shown to print."""
    for block in blocks(page, "sh"):
        lines = (line for line in block.replace("\\\n", " ").splitlines() if shlex.split(line, comments=True))
        yield from ((line, []) for line in lines)
    for block in blocks(page, "console"):
        for step in re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
            line, *shown = step.splitlines()
            yield line, shown


def words_of(printed):
    """Leave out what depends on the terminal's width or on the model's weights."""
    return re.sub(r", \d+%|│", "", printed).split()


@pytest.mark.parametrize("page", pages_with("sh", "console"))
def test_the_commands_on_a_page_run_and_print_what_it_shows(page, project, chat, tmp_path, monkeypatch):
    if page in OWN_FILES:
        write_and_build(tmp_path / "project", OWN_FILES[page])
    else:
        shutil.copytree(project, tmp_path / "project")
    monkeypatch.chdir(tmp_path / "project")
    for line, shown in commands_on(page):
        program, *arguments = shlex.split(line, comments=True)
        if program in OTHER_PROGRAMS:
            continue
        only_parsed = NEEDS_A_SERVER_OR_NEVER_ENDS.search(line)
        environment = dict.fromkeys(name for name in os.environ if name.startswith("FACTLOOM_"))
        if "--preset standard" in line:
            environment |= {"FACTLOOM_LLM_URL": chat.url, "FACTLOOM_LLM_MODEL": "test-model"}
        done = CliRunner(env=environment).invoke(
            commands, [*arguments, "--help"] if only_parsed else arguments
        )
        assert (program, done.exit_code) == ("factloom", 0), f"{line}\n{done.output}"
        if shown and not only_parsed:
            assert words_of(done.output) == words_of("\n".join(shown))


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_requests_get_an_answer(project):
    requests = [line for page in PAGES for line, _ in commands_on(page) if line.startswith("curl ")]
    assert requests
    command = [sys.executable, "-m", "factloom", "serve", "--port", "0", "-w", project / ".factloom"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = server.stdout.readline().strip()
            for line in requests:
                assert USUAL_LINK in line
                arguments = [*shlex.split(line.replace(USUAL_LINK, link)), "--fail", "--noproxy", "*"]
                assert subprocess.run(arguments, capture_output=True, check=True).stdout.count(b"\n") > 1
        finally:
            server.terminate()


def test_no_command_hides_in_a_block_that_is_not_run():
    assert [
        page for page in PAGES if re.search(r"(?m)^(\$ )?factloom ", "".join(blocks(page, "", "text")))
    ] == []


@pytest.mark.parametrize("page", pages_with("python"))
def test_the_python_on_a_page_runs(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "page.py").write_text("\n".join(blocks(page, "python")))
    run(tmp_path / "page.py")


@pytest.mark.parametrize("page", pages_with("yaml"))
def test_the_yaml_on_a_page_is_a_configuration_or_a_pipeline(page, tmp_path):
    folder = Path(shutil.copytree(ROOT / "examples/pipelines/words", tmp_path / "words"))
    for block in blocks(page, "yaml"):
        (folder / "page.yaml").write_text(block)
        if "imports:" in block:
            assert Pipeline.load(folder / "page.yaml").build_graph().edges
        else:
            assert read_options(folder / "page.yaml")


def test_the_queries_find_something(project):
    with KnowledgeBase(project / ".factloom") as kb:
        assert [block for page in PAGES for block in blocks(page, "sparql") if not kb.query(block)] == []


def test_the_record_of_a_fact_has_the_fields_that_are_printed(project):
    shown = json.loads(blocks("command-line.md", "json")[0])
    done = CliRunner().invoke(commands, ["facts", "Warsaw", "--json", "-w", str(project / ".factloom")])
    [printed] = (fact for fact in map(json.loads, done.stdout.splitlines()) if fact["id"] == shown["id"])
    assert (printed.keys(), printed["evidence"][0].keys()) == (shown.keys(), shown["evidence"][0].keys())
    assert all(printed[part] == shown[part] for part in ("subject", "predicate", "object"))
