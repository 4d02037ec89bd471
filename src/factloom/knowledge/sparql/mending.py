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

_LONGEST_UNION = 2_000_000  # characters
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
    tokens, listed = _tokens(text), cache(lambda: list(graphs))
    for start in reversed(range(len(tokens) - 1)):  # so that an inner one comes first
        if tokens[start][0].upper() == "GRAPH" and (variable := tokens[start + 1][0])[0] in "?$":
            end = _end_of_group(tokens, start + 2)
            if found := _MISJUDGED.intersection(token[0].upper() for token in tokens[start + 2 : end]):
                group = text[tokens[start + 2].start() : tokens[end].end()]
                union = _union(variable, group, listed(), min(found))
                text = text[: tokens[start].start()] + union + text[tokens[end].end() :]
                tokens = _tokens(text)
    return text


def from_clauses(text: str) -> tuple[list[str], list[str]]:
    """Return the IRIs that a query gives after FROM, and those after FROM NAMED."""
    words = [token[0] for token in _tokens(text)]
    prologue = takewhile(lambda word: word.upper() not in ("SELECT", "ASK", "CONSTRUCT", "DESCRIBE"), words)
    clauses = [words[at + 1 : at + 3] for at, word in enumerate(words) if word.upper() == "FROM"]
    default = [first for first, *_ in clauses if first.upper() != "NAMED"]
    named = [rest[0] for first, *rest in clauses if first.upper() == "NAMED"]
    iris = list(_resolved(" ".join(prologue), default + named))
    return iris[: len(default)], iris[len(default) :]


def _tokens(text: str) -> list[re.Match[str]]:
    return [token for token in _TOKEN.finditer(text) if token[0][0] != "#"]


def _end_of_group(tokens: list[re.Match[str]], start: int) -> int:
    depth = 0
    for at in range(start, len(tokens)):
        depth += (tokens[at][0] == "{") - (tokens[at][0] == "}")
        if not depth:
            break
    return at


def _union(variable: str, group: str, graphs: list[str], keyword: str) -> str:
    if len(graphs) > MOST_GRAPHS or len(group) * len(graphs) > _LONGEST_UNION:
        raise QueryError(
            f"{keyword} inside `GRAPH {variable}` is answered for one graph at a time, and {len(graphs):,} "
            "graphs are too many for that. Put it outside the braces, or choose graphs with FROM NAMED."
        )
    branches = [
        f"{{ GRAPH {iri} {{}} GRAPH {iri} {_relabelled(group, n)} VALUES {variable} {{ {iri} }} }}"
        for n, iri in enumerate(map(rdf.written, graphs))
    ]
    return _either(branches) if branches else f"{{ GRAPH {variable} {{}} }}"


def _either(groups: list[str]) -> str:
    """Join groups in a balanced tree, since the engine recurses."""
    half = len(groups) // 2
    return f"{{ {_either(groups[:half])} UNION {_either(groups[half:])} }}" if half else groups[0]


def _relabelled(group: str, copy: int) -> str:
    """No two groups may share the label of a blank node."""
    return _TOKEN.sub(lambda token: f"{token[0]}_{copy}" if token[0].startswith("_:") else token[0], group)


def _resolved(prologue: str, names: list[str]) -> Iterator[str]:
    """Turtle has the same prologue, and the same ways to write an IRI."""
    from pyoxigraph import RdfFormat, parse

    ready = "".join(f"PREFIX {prefix}: <{iri}> " for prefix, iri in dataset.PREFIXES.items())
    turtle = f"{ready} {prologue} " + " ".join(f"[] a {name} ." for name in names)
    return (str(quad.object)[1:-1] for quad in parse(turtle, RdfFormat.TURTLE, base_iri=dataset.BASE))
