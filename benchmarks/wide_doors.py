"""The four ways in which wide.py reaches a workspace: commands, Python, HTTP and MCP."""

import asyncio
import subprocess
import sys
import time
from pathlib import Path
from threading import Thread

import httpx
from click.testing import CliRunner
from wide_shapes import EX, write_news

import factloom
from factloom import Items, KnowledgeBase, Pipeline, stage
from factloom.cli.group import commands
from factloom.server import mcp
from factloom.server.listening import Server

TOKEN = "a-token-for-the-benchmark"
PIPELINE = """
from factloom import Pipeline, stage

@stage(each=True)
def size(file):
    return len(file.read_bytes())

pipeline = Pipeline("sizes", [size])
"""


class Doors:
    """Call these from `home`. Commands run in this process: the start of Python would hide their growth."""

    def __init__(self, home):
        self.home, self.workspace, self.cast = home, home / ".factloom", {}

    def command(self, line):
        result = CliRunner().invoke(commands, line.format_map(self.cast), catch_exceptions=False)
        assert result.exit_code == 0, f"factloom {line}: {result.stderr}"

    def python(self, expression):
        with KnowledgeBase() as kb:
            eval(expression, {"kb": kb, "factloom": factloom, **self.cast})

    def http(self, line):
        method, target, *body = line.format_map(self.cast).split(" ", 2)
        with self.client.stream(method, target, content="".join(body)) as reply:
            assert reply.is_success, f"{line}: {reply.read()}"
            next(reply.iter_lines()) if target == "/api/events" else reply.read()

    def tool(self, call):
        name, arguments = call.rstrip(")").split("(", 1)
        asyncio.run(self.agent.call_tool(name, eval(f"dict({arguments})", dict(self.cast))))

    def start(self, line):
        """Run a command that serves, in a process of its own, until it is ready."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([sys.executable, "-m", "factloom", *line.split()], **pipes) as process:
            if process.stdout.readline():
                process.terminate()
            else:
                assert process.wait() == 0, line

    def edit_a_table(self):
        Path("docs/guests.csv").write_text("name,birthplace\nIngrid Holm,Oslo\n")

    def edit_rdf(self):
        write_news(Path("docs"), 1)

    def start_a_long_run(self):
        wait = stage(each=True, threads=True, batch=1, rate=10, name="wait")(lambda tick: tick)
        ticks = Items({str(number): number for number in range(600)})
        self.run = Pipeline("waiting", [wait]).start({"tick": ticks}, workspace=self.workspace)
        while factloom.read_status(self.workspace).status != "running":
            time.sleep(0.02)

    def wait_for_the_run(self):
        self.run.result()

    def open(self):
        """Find the things that operations name, and start the servers."""
        Path("sizes.py").write_text(PIPELINE)
        self.cast = _cast()
        server = Server(self.workspace, "127.0.0.1", 0, names=(), edit=True, token=TOKEN, timeout=60)
        Thread(target=server.run, daemon=True).start()
        headers = {"authorization": f"Bearer {TOKEN}", "content-type": "application/json"}
        address = server.link.partition("#")[0]
        self.client = httpx.Client(base_url=address, headers=headers, timeout=600, trust_env=False)
        self.agent = mcp.server(self.workspace)
        self.http("GET /api/about")


def _cast():
    """Return the IRIs, ids and offsets that the operations write in braces, or as variables."""
    with KnowledgeBase() as kb:
        around = [fact for fact in kb.iter_facts(f"{EX}oslo", inferred=True) if fact.subject.label == "Oslo"]
        around = [fact for fact in around if fact.object.iri.startswith(EX)]
        deepest = max(around, key=lambda fact: int("0" + "".join(filter(str.isdigit, fact.object.iri))))
        saw = next(fact for fact in kb.iter_facts(f"{EX}ada") if fact.predicate.iri == f"{EX}saw")
        rival = next(one for one in kb.iter_conflicts() if one.subject.iri == f"{EX}ada").facts[-1]
        length = len(kb.text("docs/report.pdf"))
    places = {name: f"{EX}{name}" for name in ("oslo", "ada", "island")}
    spans = {"start": length - 20, "end": length - 5, "born": "http://www.wikidata.org/prop/direct/P19"}
    ids = {"fact": saw.id, "rival": rival.id, "deep": deepest.id}
    return places | spans | ids | {"far": deepest.object.iri}
