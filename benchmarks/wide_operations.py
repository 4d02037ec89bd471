"""What wide.py times, in order, each with what its job grows with. `uncovered` holds the list complete."""

import asyncio
import re
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import click
from wide_shapes import Growth

from factloom import KnowledgeBase
from factloom.cli.group import commands
from factloom.knowledge.export import FORMATS
from factloom.server import app, mcp
from factloom.server.guard import Access

NOTHING, GRAPH, SOURCES, DOCUMENT, HUB, DEPTH, VERSIONS = Growth.NOTHING, *Growth


class Operation(NamedTuple):
    """`door` and `before` name methods of `Doors`. `before` is not timed."""

    door: str
    text: str
    grows: Growth = NOTHING
    before: str | None = None

    def __str__(self):
        label = {"command": "factloom ", "start": "factloom ", "tool": "MCP "}.get(self.door, "")
        note = f" (first: {self.before.replace('_', ' ')})" if self.before else ""
        return label + self.text.replace("{{", "{").replace("}}", "}") + note


def _through(door):
    return lambda *details, **more: Operation(door, *details, **more)


command, python, http, tool, start = map(_through, ("command", "python", "http", "tool", "start"))

LOOKUP = "SELECT ?place { <http://example.org/ada> wdt:P19 ?place }"
COUNT = "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }"
QUOTES = "SELECT * { GRAPH fl:provenance { ?s ?p ?o } } LIMIT 5"


def _braced(text):
    return text.replace("{", "{{").replace("}", "}}")


FIRST_BUILD = command("build docs", GRAPH)

BUILDING = [
    command("build", SOURCES),
    command("build --dry-run", SOURCES),
    command("build", SOURCES, before="edit_a_table"),
    command("build", SOURCES | DEPTH, before="edit_rdf"),
    python("factloom.build_knowledge_base()", SOURCES),
    command("status"),
    command("init docs"),
]

COMMANDS = [
    command("facts", GRAPH),
    command("facts --json", GRAPH),
    command("facts --limit 20"),
    command("facts --inferred --limit 20"),
    command("facts 'Ada Lovelace'"),
    command("facts Oslo", HUB),
    command("facts Oslo --limit 20"),
    command("entities", GRAPH),
    command("entities --limit 20"),
    command("entities Lovelace"),
    command("why {fact}"),
    command("why {deep}", DEPTH),
    command("why Oslo", HUB),
    command("sources", SOURCES),
    command("text ada.txt"),
    command("text report.pdf", DOCUMENT),
    command("evaluate gold.csv", GRAPH),
    command("conflicts", GRAPH),
    command("conflicts --limit 1"),
    command("versions", VERSIONS),
    command("diff", DEPTH),
    command("diff 0 1", GRAPH),
    command("facts 'Ada Lovelace' --at 1"),
    command("search Lovelace"),
    command("search Oslo"),
    command("ask 'Where was Ada Lovelace born?'"),
    command("ask 'Who was born in Oslo?'", HUB),
    command("ask 'What are the main themes?'", GRAPH),
    command("path London 'Grace Hopper'"),
    command(f"query '{_braced(LOOKUP)}' --format csv", GRAPH),  # the first query makes the index
    command(f"query '{_braced(LOOKUP)}'"),
    command(f"query '{_braced(QUOTES)}'", GRAPH),
    *(command(f"export out{format.extension}", GRAPH) for format in FORMATS.values()),
    start("serve --port 0"),
    start("mcp"),
]

CALLS = [
    python("kb.close()"),
    python("kb.snapshot"),
    python("kb.version"),
    python("kb.versions()", VERSIONS),
    python("kb.facts('Ada Lovelace')"),
    python("kb.facts(oslo, limit=20)"),
    python("kb.facts(min_confidence=0.9, limit=20)"),
    python("next(kb.iter_facts())"),
    python("kb.entities('Ada')"),
    python("kb.entities('Oslo')", HUB),
    python("next(kb.iter_entities())"),
    python("kb.entity(ada)"),
    python("kb.entity(oslo, max_mentions=20)"),
    python("kb.profile(ada)"),
    python("kb.profile(oslo)", HUB),
    python("kb.related(oslo, born, incoming=True)"),
    python("kb.why(fact)"),
    python("kb.why(deep)", DEPTH),
    python("kb.sources()", SOURCES),
    python("kb.text('docs/ada.txt')"),
    python("kb.excerpt('docs/report.pdf', start, end, margin=200)"),
    python("kb.conflicts()", GRAPH),
    python("next(kb.iter_conflicts())"),
    python("kb.diff()", DEPTH),
    python("next(kb.iter_diff(0, 1))"),
    python("kb.search('born')"),
    python("kb.suggest('ma')"),
    python("kb.overview()", GRAPH),
    python("kb.path(ada, far, max_length=1000)", DEPTH),
    python("kb.path(ada, island)"),
    python("kb.ask('How is Ada Lovelace connected to Grace Hopper?')"),
    python(f"kb.query({COUNT!r})", GRAPH),
    python("kb.export('out.nt')", GRAPH),
    python("kb.to_networkx()", GRAPH),
    python("kb.to_dataframe()", GRAPH),
]

ROUTES = [
    http("GET /"),
    http("GET /api/openapi.json"),
    http("GET /api/about"),
    http("GET /api/run"),
    http("GET /api/events"),
    http("GET /api/overview", GRAPH),
    http("GET /api/suggest?q=o"),
    http("GET /api/search?q=Oslo"),
    http("GET /api/entity?iri={ada}"),
    http("GET /api/entity?iri={oslo}", HUB),
    http("GET /api/related?iri={oslo}&predicate={born}&incoming=true"),
    http("GET /api/names?iri={oslo}"),
    http("GET /api/fact?id={fact}"),
    http("GET /api/fact?id={deep}", DEPTH),
    http("GET /api/path?start={ada}&end=Grace+Hopper"),
    http("GET /api/sources"),
    http("GET /api/excerpt?source=docs/report.pdf&start={start}&end={end}"),
    http("GET /api/picture?source=docs/report.pdf&start={start}&end={end}"),
    http("GET /api/conflicts"),
    http("GET /api/versions", VERSIONS),
    http("GET /api/changes"),
    http("GET /api/changes?base=0&target=1"),
    http("GET /sparql?query=ASK%7B?s+wdt:P19+?o%7D"),
]

TOOLS = [
    tool("search(words='Oslo')"),
    tool("ask(question='Where was Grace Hopper born?')"),
    tool("entity(name='Oslo')", HUB),
    tool("facts(name='Oslo')"),
    tool("why(id=oslo)"),
    tool("why(id=deep)", DEPTH),
    tool("path(start='London', end='Grace Hopper')"),
    tool(f"query(sparql={LOOKUP!r})"),
]

CHANGING = [
    command("correct reject {fact}"),
    command(f"query '{_braced(LOOKUP)}' --json"),  # the index catches up with one version
    command("correct list"),
    http('POST /api/correct {{"kind": "different", "about": ["Bouvet", "Ada Lovelace"]}}'),
    command("correct prefer {rival}"),
    command("correct same 'Charles Babbage' 'Grace Hopper'"),
    command("correct different London Bouvet"),
    command("correct same Oslo Bouvet", HUB),
    command("run sizes.py --files file=docs", SOURCES | DOCUMENT),
    command("graph sizes.py"),
    command("pause", before="start_a_long_run"),  # from here to `prune`, each needs those before it
    command("resume"),
    http('POST /api/steer {{"command": "pause"}}'),
    command("stop"),
    command("prune", GRAPH | VERSIONS, before="wait_for_the_run"),
    command("forget docs/ada.txt", GRAPH | VERSIONS),  # it writes each file of the workspace anew
]

OPERATIONS = [*BUILDING, *COMMANDS, *CALLS, *ROUTES, *TOOLS, *CHANGING]


def uncovered():
    """Return the commands, methods of `KnowledgeBase`, routes and tools that no operation times."""
    offered = {
        ("command", "start"): [rf"{name}\b" for name in _commands(commands)],
        ("python",): [rf".*kb\.{name}\b" for name in vars(KnowledgeBase) if not name.startswith("_")],
        ("http",): [rf"\w+ {path}(\?| |$)" for path in _routes()],
        ("tool",): [rf"{one.name}\(" for one in asyncio.run(mcp.server(Path()).list_tools())],
    }
    return [
        pattern
        for doors, patterns in offered.items()
        for pattern in patterns
        if not any(one.door in doors and re.match(pattern, one.text) for one in OPERATIONS)
    ]


def _commands(group):
    context = click.Context(group)
    for name in group.list_commands(context):
        one = group.get_command(context, name)
        yield from (f"{name} {inner}" for inner in _commands(one)) if isinstance(one, click.Group) else [name]


def _routes():
    with mock.patch.object(app, "guarded", lambda inner, access: inner):
        return [route.path or "/" for route in app.application(Path(), Access(edit=True), 1, bool).routes]
