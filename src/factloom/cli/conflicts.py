"""The command that lists conflicts."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import click

from factloom.cli import display
from factloom.cli.common import json_option
from factloom.cli.reading import graph_options, limit_option, print_all
from factloom.knowledge import KnowledgeBase, check
from factloom.records import Conflict, Proof


@click.command()
@graph_options
@limit_option
@json_option
def conflicts(kb: KnowledgeBase, limit: int | None, as_json: bool) -> None:
    """List the facts that cannot all be true, with the evidence for each side.

    The preferred side is the one that you chose with `correct prefer`, else the one from the source that
    comes first in `priority`, else the one that more independent sources state.
    """
    found = islice(check.conflicts(kb.snapshot), limit)
    print_all(found, as_json, lambda conflict: _lines(kb, conflict), "There are no conflicts.")


def _lines(kb: KnowledgeBase, conflict: Conflict) -> Iterator[str]:
    yield click.style(display.line(f"{conflict.subject.label}: {conflict.predicate.label}"), bold=True)
    yield display.dim(display.line(conflict.reason))
    for fact in conflict.facts:
        proof = kb.why(fact.id) if fact.inferred else None
        lines = display.proof_lines(proof) if isinstance(proof, Proof) else display.fact_lines(fact)
        yield ("  ✓ " if fact.id == conflict.preferred else "    ") + next(lines)
        yield from ("    " + line for line in lines)
    yield ""
