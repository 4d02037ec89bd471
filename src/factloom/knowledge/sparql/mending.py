"""Restate the two kinds of query about named graphs that Oxigraph answers otherwise than SPARQL says.

It applies `GRAPH ?g` to each triple pattern, and not to the group around them, which is wrong for a subquery,
VALUES, MINUS or an inner GRAPH. And it adds up the graphs of several FROM clauses, where SPARQL merges them.
The text that is given here is known to be valid.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import takewhile

from factloom.knowledge import dataset, rdf
from factloom.knowledge.sparql.errors import QueryError

MOST_GRAPHS = 1_000

_MOST_TOKENS = 300_000  # in all the copies of groups; this work is outside the query's own limits
_TOKEN = re.compile(
    r"""\#[^\r\n]*
    | \"{3}(?:\\.|[^\\])*?\"{3} | '{3}(?:\\.|[^\\])*?'{3} | "(?:\\.|[^\\"])*" | '(?:\\.|[^\\'])*'
    | <[^\x00-\x20<>"{}|^`]*>
    | [?$][^\x00-/:-@\[-^`{-~]+
    | (?:[^\W\d][\w.-]*)?:(?:\.*(?:\\.|[\w:%-]))*
    | @?\w+ | \S""",
    re.VERBOSE | re.DOTALL,
)
_MISJUDGED = {"SELECT", "VALUES", "MINUS", "GRAPH"}


def graph_by_graph(text: str, graphs: Iterable[str]) -> str:
    """Write each `GRAPH ?g` that would be misjudged as SPARQL defines it: a union over the named graphs."""
    listed, copied = cache(lambda: list(graphs)), 0
    written: list[str] = []
    opened: list[int] = []
    for token in _tokens(text):
        written.append(token)
        if token.strip() == "{":
            opened.append(len(written) - 3)  # where GRAPH would stand
        elif token.strip() == "}" and opened and (keyword := _misjudged(written, start := opened.pop())):
            _, variable, *group = written[start:]
            copied += len(group) * max(len(listed()), 1)
            if len(listed()) > MOST_GRAPHS or copied > _MOST_TOKENS:
                raise _too_many(keyword, variable.strip(), len(listed()))
            written[start:] = _tokens(_union(variable, group, listed()))
    return "".join(written)


def from_clauses(text: str) -> tuple[list[str], list[str]]:
    """Return the IRIs that a query gives after FROM, and those after FROM NAMED."""
    words = [token.strip() for token in _tokens(text)]
    prologue = takewhile(lambda word: word.upper() not in ("SELECT", "ASK", "CONSTRUCT", "DESCRIBE"), words)
    clauses = [words[at + 1 : at + 3] for at, word in enumerate(words) if word.upper() == "FROM"]
    default = [first for first, *_ in clauses if first.upper() != "NAMED"]
    named = [rest[0] for first, *rest in clauses if first.upper() == "NAMED"]
    iris = list(_resolved(" ".join(prologue), default + named))
    return iris[: len(default)], iris[len(default) :]


def _tokens(text: str) -> Iterator[str]:
    """Yield a query's tokens, with a space before each that did not touch the last. Comments are dropped."""
    end = 0
    for token in _TOKEN.finditer(text):
        if token[0][0] != "#":
            yield " " * (token.start() > end) + token[0]
            end = token.end()


def _misjudged(written: list[str], start: int) -> str | None:
    """Return the keyword for which the `GRAPH ?g` from here on would be misjudged, if there is one."""
    if start < 0 or written[start].strip().upper() != "GRAPH" or written[start + 1].strip()[0] not in "?$":
        return None
    return min(_MISJUDGED.intersection(token.strip().upper() for token in written[start + 2 :]), default=None)


def _too_many(keyword: str, variable: str, graphs: int) -> QueryError:
    return QueryError(
        f"{keyword} inside `GRAPH {variable}` is answered for one graph at a time, and {graphs:,} graphs are "
        "too many for this query. Put it outside the braces, or choose graphs with FROM NAMED."
    )


def _union(variable: str, group: list[str], graphs: list[str]) -> str:
    branches = [
        f"{{ GRAPH {iri} {{}} GRAPH {iri} {_relabelled(group, n)} VALUES {variable} {{ {iri} }} }}"
        for n, iri in enumerate(map(rdf.written, graphs))
    ]
    return _either(branches) if branches else f"{{ GRAPH {variable} {{}} }}"


def _either(groups: list[str]) -> str:
    """Join groups in a balanced tree, since the engine recurses."""
    half = len(groups) // 2
    return f"{{ {_either(groups[:half])} UNION {_either(groups[half:])} }}" if half else groups[0]


def _relabelled(group: list[str], copy: int) -> str:
    """No two groups may share the label of a blank node."""
    return "".join(f"{token}_{copy}" if token.strip().startswith("_:") else token for token in group)


def _resolved(prologue: str, names: list[str]) -> Iterator[str]:
    """Turtle has the same prologue, and the same ways to write an IRI."""
    from pyoxigraph import RdfFormat, parse

    ready = "".join(f"PREFIX {prefix}: <{iri}> " for prefix, iri in dataset.PREFIXES.items())
    turtle = f"{ready} {prologue} " + " ".join(f"[] a {name} ." for name in names)
    return (str(quad.object)[1:-1] for quad in parse(turtle, RdfFormat.TURTLE, base_iri=dataset.BASE))
