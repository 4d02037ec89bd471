"""The process that answers one query: a request in JSON on standard input, results on standard output.

It is run as a script and imports nothing of factloom, so that it starts quickly. It sets its own limits,
which therefore hold even if the process that asked has been killed.
"""

from __future__ import annotations

import errno
import json
import os
import re
import resource
import signal
import sys
from functools import partial
from typing import TYPE_CHECKING, TypedDict

if TYPE_CHECKING:
    from pyoxigraph import NamedNode, QueryBoolean, QuerySolutions, QueryTriples, Store

SELECT, ASK, GRAPH, REFUSED, TOO_LARGE, DAMAGED_INDEX, NEEDS_FACTS, NEEDS_PROVENANCE = range(10, 18)
"""The exit codes. A reason to refuse goes to standard error."""

_LETTER_ESCAPE = re.compile(r"\\(?:u00|U000000)([4-7][0-9A-Fa-f])")
_UPDATE = re.compile(r"(?i)\b(insert|delete|load|clear|drop|create|copy|move|add)(?![\w:])")
_ONTOLOGY_CLAUSE = re.compile(r"(?i)graph\s+fl:ontology\s*(?={)|from\s+(named\s+)?fl:ontology(?=\s)")


class Request(TypedDict):
    """A query and its limits. With no `index` it is only checked, and the exit code says which it needs.

    `graphs` are the default and the named ones, where they are not those of the index.
    """

    text: str
    index: str | None
    base: str
    prefixes: dict[str, str]
    graphs: tuple[list[str], list[str]] | None
    seconds: float
    memory: int
    max_bytes: int


def answer(request: Request) -> int:
    """Write the results, and return the exit code."""
    from pyoxigraph import QueryBoolean, QueryResultsFormat, QueryTriples, RdfFormat, Store

    if reason := _refusal(request):
        sys.stderr.write(reason)
        return REFUSED
    if request["index"] is None:
        return NEEDS_PROVENANCE if request["graphs"] or _reads_named_graphs(request) else NEEDS_FACTS
    results = _evaluate(Store.read_only(request["index"]), request["text"], request)
    if isinstance(results, QueryTriples):
        results.serialize(sys.stdout.buffer, RdfFormat.N_TRIPLES)
        return GRAPH
    results.serialize(sys.stdout.buffer, QueryResultsFormat.JSON)
    return ASK if isinstance(results, QueryBoolean) else SELECT


def _evaluate(store: Store, text: str, request: Request) -> QuerySolutions | QueryBoolean | QueryTriples:
    from pyoxigraph import DefaultGraph, NamedNode

    base, prefixes = request["base"], request["prefixes"]
    if request["graphs"] is None:
        return store.query(text, base_iri=base, prefixes=prefixes)
    default, named = ([NamedNode(name) for name in names] for names in request["graphs"])
    merges = len(default) > 1
    return (_merged(store, default, named) if merges else store).query(
        text,
        base_iri=base,
        prefixes=prefixes,
        default_graph=DefaultGraph() if merges else [*default],
        named_graphs=[*named],
    )


def _merged(store: Store, default: list[NamedNode], named: list[NamedNode]) -> Store:
    """Copy a dataset, with its default graphs as one. The engine would match what they share once in each."""
    from pyoxigraph import Quad, Store

    quads_of = partial(store.quads_for_pattern, None, None, None)
    copy = Store()
    copy.extend(Quad(q.subject, q.predicate, q.object) for graph in default for q in quads_of(graph))
    copy.extend(quad for graph in named for quad in quads_of(graph))
    return copy


def _fault_without(keywords: list[str], text: str, request: Request) -> SyntaxError | None:
    """Misspell some words wherever they occur, and return the parser's complaint, if it has one.

    A name or a string survives that, and a keyword does not. So the real parser, and no imitation of it,
    decides whether a query uses a keyword.
    """
    from pyoxigraph import Store

    spellings = ([word[:2] + letter + word[3:] for word in keywords] for letter in "qzxjkwy")
    unused = next((words for words in spellings if not re.search("(?ai)" + "|".join(words), text)), None)
    if unused is None:  # two names would become one
        return SyntaxError(f"its names are too much like {keywords[0].upper()}")
    letter = unused[0][2]

    def misspell(word: re.Match[str]) -> str:
        return word[0][:2] + (letter if word[0][2].islower() else letter.upper()) + word[0][3:]

    try:
        _evaluate(Store(), re.sub("(?ai)" + "|".join(keywords), misspell, text), request)
    except SyntaxError as error:
        return error
    return None


def _refusal(request: Request) -> str | None:
    """Say why a query may not run. The engine has no switch for SERVICE, so it must never meet one."""
    text = request["text"]
    spelled_out = _LETTER_ESCAPE.sub(lambda escape: _letter(escape[1]) or escape[0], text)
    for spelling in dict.fromkeys((spelled_out, text)):
        if error := _fault_without(["service"], spelling, request):
            return _explained(error, spelling)
    return None


def _letter(code: str) -> str:
    return letter if (letter := chr(int(code, 16))).isalpha() else ""


def _explained(error: SyntaxError, text: str) -> str:
    place = re.match(r"error at (\d+):(\d+)", error.msg)
    if not place:
        return f"The query is not valid SPARQL: {error.msg}"
    number, column = int(place[1]), int(place[2]) - 1
    line = text.split("\n")[number - 1]
    # The parser complains at the end of the longest keyword that it tried.
    if re.search(r"(?i)(?<![?$:/#])service", line[max(column - 9, 0) : column + 7]):
        return "SERVICE is refused: a query never connects to anything. Build the other graph into this one."
    if re.search("CONSTRUCT|DESCRIBE", error.msg) and _UPDATE.search(text):
        return "Updates are refused: the graph changes only by `factloom build` and `factloom correct`."
    if not re.search(r"(?i)\b(select|ask|construct|describe)", text):
        return (
            "The query is not valid SPARQL: it has no SELECT, ASK, CONSTRUCT or DESCRIBE. "
            "For a question in plain words, use `factloom ask`."
        )
    if "Prefix not found" in error.msg:
        cause = "A prefix is not declared"
    else:
        cause = _expectation(error.msg[place.end() + 2 :])
    near = line[max(column - 40, 0) : column + 20].strip()
    return f"The query is not valid SPARQL at line {number}, near `{near}`. {cause}".rstrip(". ") + "."


def _expectation(complaint: str) -> str:
    """Keep the marks that the parser expected. Its keywords mislead, being only the longest that it tried."""
    marks = re.findall(r'"[^\w\s"]+"', re.sub(r"\[('.*?'|[^\]'])*\]", "", complaint, flags=re.DOTALL))
    return f"The parser expected {' or '.join(marks)}" if marks else ""


def _reads_named_graphs(request: Request) -> bool:
    text = _ONTOLOGY_CLAUSE.sub("", request["text"])
    return bool(re.search("(?i)graph|from", text) and _fault_without(["graph", "from"], text, request))


def _limit(kind: int, most: int) -> None:
    soft, hard = resource.getrlimit(kind)
    resource.setrlimit(kind, (most if soft == resource.RLIM_INFINITY else min(most, soft), hard))


def main() -> int:
    request: Request = json.load(sys.stdin)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)  # ends the process even while native code runs
    signal.setitimer(signal.ITIMER_REAL, request["seconds"])
    _limit(resource.RLIMIT_DATA, request["memory"])
    _limit(resource.RLIMIT_FSIZE, request["max_bytes"])
    _limit(resource.RLIMIT_CORE, 0)
    try:
        code = answer(request)
        sys.stdout.flush()
    except (OSError, RuntimeError, ValueError) as error:
        sys.stderr.write(str(error))
        if getattr(error, "errno", None) == errno.EFBIG:
            return TOO_LARGE
        return DAMAGED_INDEX if isinstance(error, OSError) or "orrupt" in str(error) else REFUSED
    return code


if __name__ == "__main__":
    exit_code = main()
    sys.stderr.flush()
    os._exit(exit_code)  # nothing is left to save, and closing the index takes longer than most queries
