"""Facts, proofs and entities as a person reads them in a terminal."""

from __future__ import annotations

import shutil
import textwrap
from collections import Counter
from collections.abc import Iterator
from functools import cache

import click

from factloom.cli.common import plain
from factloom.records import Entity, Evidence, Fact, Proof

QUOTE_LENGTH = 400


def line(text: str) -> str:
    """Make a document's or a file's text safe to print, on one line."""
    return plain(" ".join(text.split()))


def dim(text: str) -> str:
    return click.style(text, dim=True)


def count(number: int, noun: str) -> str:
    """Write "1 fact" or "2,000 facts"."""
    plural = noun[:-1] + "ies" if noun.endswith("y") else noun + "s"
    return f"{number:,} {noun if number == 1 else plural}"


def headline(fact: Fact) -> str:
    """Write a fact, its id and its confidence on one line."""
    subject, object_ = (click.style(line(node.label), bold=True) for node in (fact.subject, fact.object))
    predicate = click.style(line(fact.predicate.label), fg="cyan")
    notes = f"[{fact.id}, {fact.confidence:.0%}{', inferred' if fact.inferred else ''}]"
    return f"{subject} — {predicate} → {object_}  {dim(notes)}"


def citation(evidence: Evidence, indent: str = "    ", whole: bool = False) -> Iterator[str]:
    """Write where a quote stands, and the quote: `whole`, or cut to a few lines."""
    place = [evidence.source, f"page {evidence.page}" if evidence.page else None, evidence.location]
    if whole:
        place.append(f"characters {evidence.start}-{evidence.end}")
    yield indent + click.style(line(", ".join(filter(None, place))), fg="green")
    quote = line(evidence.quote)
    if not whole and len(quote) > QUOTE_LENGTH:
        quote = quote[:QUOTE_LENGTH].rstrip() + "…"
    yield from (indent + part for part in textwrap.wrap(f"“{quote}”", max(_width() - len(indent), 40)))


def fact_lines(fact: Fact, indent: str = "") -> Iterator[str]:
    """Write a fact with its best quote."""
    yield indent + headline(fact)
    for evidence in fact.evidence[:1]:
        yield from citation(evidence, indent + "    ")
    if fact.inferred:
        yield indent + dim(f"    `factloom why {fact.id}` shows the proof")
    if len(fact.evidence) > 1:
        yield indent + dim(f"    and {count(len(fact.evidence) - 1, 'more quote')}")


def proof_lines(proof: Proof, first: str = "", rest: str = "") -> Iterator[str]:
    """Write a proof as a tree that ends in quotes."""
    yield first + headline(proof)
    if proof.rule:
        yield rest + ("│ " if proof.premises else "  ") + dim(f"by {line(proof.rule)}")
    for evidence in proof.evidence:
        yield from citation(evidence, rest + "    ", whole=True)
    for number, premise in enumerate(proof.premises, 1):
        branch, below = ("└─ ", "   ") if number == len(proof.premises) else ("├─ ", "│  ")
        yield from proof_lines(premise, rest + branch, rest + below)


def entity_line(entity: Entity) -> str:
    """Write an entity, and how often it is mentioned, on one line."""
    sources = {mention.source for mention in entity.mentions}
    seen = f"{count(len(entity.mentions), 'mention')} in {count(len(sources), 'source')}"
    label = click.style(line(entity.label), bold=True)
    return f"{label}  {line(entity.type or '')}  {seen}  {dim(line(entity.iri or ''))}".rstrip()


def entity_lines(entity: Entity) -> Iterator[str]:
    """Write an entity with the reason for each of its names, and how each source spells it."""
    yield entity_line(entity)
    yield "Names:"
    yield from (f"    {line(name.label)}: {dim(line(name.reason))}" for name in entity.names)
    spellings: dict[str, Counter[str]] = {}
    for mention in entity.mentions:
        spellings.setdefault(mention.source, Counter())[line(mention.text)] += 1
    yield "Mentions:"
    for source, texts in spellings.items():
        listed = ", ".join(f"“{text}” ({times})" for text, times in texts.most_common())
        yield f"    {click.style(line(source), fg='green')}: {listed}"


@cache
def _width() -> int:
    return min(shutil.get_terminal_size((110, 24)).columns, 110)
