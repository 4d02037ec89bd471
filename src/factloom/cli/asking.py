"""The commands that take words: `search`, `ask` and `path`."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Mapping

import click

from factloom.cli import display
from factloom.cli.common import emit_json, json_option, plain, print_all
from factloom.cli.language import model_options, spend_lines
from factloom.cli.opening import graph_options, words_argument
from factloom.knowledge import KnowledgeBase
from factloom.knowledge.search import Answer, Finding, Matches, Statement
from factloom.records import Node

_QUOTES_SHOWN = 3
_MARGIN = " " * 4


@click.command()
@words_argument("words")
@graph_options
@click.option(
    "--limit",
    type=click.IntRange(1, 1000),
    default=5,
    show_default=True,
    metavar="N",
    help="Show N of each kind.",
)
@json_option
def search(kb: KnowledgeBase, words: str, limit: int, as_json: bool) -> None:
    """Find the entities, facts and passages that best match WORDS. The last word may be unfinished."""
    found = kb.search(words, limit=limit)
    if as_json:
        emit_json(found)
    elif found == Matches():
        click.echo("Nothing has all of these words. Try fewer, or `factloom ask`.", err=True)
    else:
        click.echo("\n\n".join(_sections(found)))


def _sections(found: Matches) -> Iterator[str]:
    sections = {
        "Entities": [_entity_line(node) for node in found.entities],
        "Facts": [line for fact in found.facts for line in display.fact_lines(fact, "  ")],
        "Passages": [line for passage in found.passages for line in display.citation(passage, "  ")],
    }
    return ("\n".join([click.style(title, bold=True), *lines]) for title, lines in sections.items() if lines)


def _entity_line(node: Node) -> str:
    label, type_, iri = (display.line(text or "") for text in (node.label, node.type, node.iri))
    return "  " + "  ".join(filter(None, [label, type_, iri and display.dim(iri)]))


@click.command()
@words_argument("question")
@graph_options
@click.option(
    "--limit",
    type=click.IntRange(1, 100),
    default=8,
    show_default=True,
    metavar="N",
    help="Gather N pieces of evidence.",
)
@click.option(
    "--overview/--specific",
    default=None,
    help="Ask about the whole corpus, or about things in it.  [default: by the question's words]",
)
@model_options
@click.option("--evidence-only", is_flag=True, help="Use no language model, even if one is named.")
@json_option
def ask(
    kb: KnowledgeBase,
    question: str,
    limit: int,
    overview: bool | None,
    llm_url: str | None,
    llm_model: str | None,
    budget: str | None,
    evidence_only: bool,
    as_json: bool,
) -> None:
    """Show the evidence for QUESTION, best first.

    If --llm-url or FACTLOOM_LLM_URL names a server, the question and its evidence are sent there, and the
    answer is in sentences that cite the evidence.
    """
    from factloom.extract.language import is_named

    if evidence_only or not (llm_url or llm_model or budget or is_named()):
        answer = kb.ask(question, limit=limit, overview=overview)
    else:
        from factloom.build.asking import language_model

        with language_model(kb.workspace, llm_model, budget, _print_spend) as chat:
            answer = kb.ask(question, chat=chat, limit=limit, overview=overview)
    if as_json:
        emit_json(answer)
        return
    click.echo("\n\n".join(_answer_blocks(answer)))
    for statement in answer.withheld:
        click.echo(plain(f"A sentence of the model's is withheld: {statement.fault}."), err=True)


def _print_spend(metrics: Mapping[str, float]) -> None:
    for line in spend_lines(metrics):
        click.echo(line, err=True)


def _answer_blocks(answer: Answer) -> Iterator[str]:
    cited = {number for statement in answer.sentences for number in statement.cites}
    if answer.sentences:
        yield textwrap.fill(" ".join(map(_sentence, answer.sentences)), 100)
    elif answer.known is False:
        yield "The graph does not know." + (" This is the nearest evidence:" if answer.evidence else "")
    elif answer.missing:
        yield display.line(f"None of this evidence mentions {', '.join(answer.missing)}.")
    for number, finding in enumerate(answer.evidence, 1):
        if number in cited or not cited:
            yield f"[{number}]".ljust(len(_MARGIN) - 1) + " " + "\n".join(_finding_lines(finding)).lstrip()


def _sentence(statement: Statement) -> str:
    return display.line(statement.text) + " " + "".join(f"[{number}]" for number in statement.cites)


def _finding_lines(finding: Finding) -> Iterator[str]:
    if finding.summary:
        yield textwrap.indent(textwrap.fill(display.line(finding.summary), 100), _MARGIN)
    facts = [] if finding.summary else [_MARGIN + display.headline(fact) for fact in finding.facts]
    quotes = [line for cited in finding.quotes[:_QUOTES_SHOWN] for line in display.citation(cited, _MARGIN)]
    yield from facts + quotes if any(fact.inferred for fact in finding.facts) else quotes + facts
    if len(finding.quotes) > _QUOTES_SHOWN:
        yield _MARGIN + display.dim(f"and {display.count(len(finding.quotes) - _QUOTES_SHOWN, 'more quote')}")


@click.command()
@click.argument("start")
@click.argument("end")
@graph_options
@click.option(
    "--max-length", type=click.IntRange(1), default=6, show_default=True, metavar="N", help="At most N facts."
)
@json_option
def path(kb: KnowledgeBase, start: str, end: str, max_length: int, as_json: bool) -> None:
    """Show a shortest chain of stated facts from START to END, each a name or an IRI."""
    none = f"No chain of up to {display.count(max_length, 'fact')} leads from {start!r} to {end!r}."
    print_all(kb.path(start, end, max_length=max_length), as_json, display.fact_lines, none)
