"""What `factloom --help` prints. It imports nothing, since click alone takes longer than Python's start."""

COMMANDS = {
    "Build": {
        "build": ("building", "Build the graph from documents, or bring it up to date."),
        "init": ("building", "Write a short, commented factloom.yaml."),
        "status": ("pipelines", "Show the live run, or the last one."),
        "pause": ("pipelines", "Pause the live run."),
        "resume": ("pipelines", "Resume a paused run."),
        "stop": ("pipelines", "Stop the live run, keeping its work."),
    },
    "Read": {
        "facts": ("reading", "List facts, each with its source and quote."),
        "entities": ("reading", "List the people, places and things that were found."),
        "why": ("reading", "Show what a fact or an entity rests on."),
        "sources": ("reading", "List the sources in the graph."),
        "text": ("reading", "Print a source as it was read."),
    },
    "Review": {
        "conflicts": ("reviewing", "List the facts that cannot all be true."),
        "correct": ("reviewing", "Join or part names, and reject or prefer facts."),
        "versions": ("reading", "List the versions of the graph."),
        "diff": ("reading", "Show the facts that one version added and removed."),
        "evaluate": ("evaluating", "Score the graph against the facts that you expect."),
        "forget": ("reviewing", "Erase a source, history included."),
    },
    "Question and share": {
        "search": ("asking", "Find entities, facts and passages by their words."),
        "ask": ("asking", "Answer a question, with its evidence."),
        "path": ("asking", "Show how two entities are connected."),
        "query": ("querying", "Answer a SPARQL query."),
        "export": ("querying", "Write the graph to a file for another tool."),
        "serve": ("serving", "Explore the graph in a browser, and serve it over HTTP."),
        "mcp": ("serving", "Give the graph to an agent, over MCP."),
    },
    "Pipelines of your own": {
        "run": ("pipelines", "Run a pipeline from a Python, YAML or JSON file."),
        "graph": ("pipelines", "Draw a pipeline."),
        "prune": ("pipelines", "Drop the saved results that the last run did not use."),
    },
}
"""Each command's module and summary, by section."""

_HEADING = """\
Usage: factloom [OPTIONS] COMMAND [ARGS]...

  Turn documents into a knowledge graph in which every fact cites its source.

Options:
  --version   Show the version and exit.
  -h, --help  Show this message and exit.
"""


def overview() -> str:
    """Return the help of the program itself."""
    lines = [_HEADING.rstrip()]
    for title, section in COMMANDS.items():
        lines += ["", f"{title}:", *(f"  {name:<10} {summary}" for name, (_, summary) in section.items())]
    return "\n".join([*lines, "", "Start with `factloom build FOLDER`. `factloom COMMAND --help` says more."])
