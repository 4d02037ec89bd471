"""The command that scores a graph: `evaluate`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import click

from factloom.build import evaluation
from factloom.build.evaluation import Evaluation, Miss, Score
from factloom.cli.common import emit_json, json_option, workspace_option
from factloom.cli.display import count, dim, fact_lines, line
from factloom.cli.opening import at_option


@click.command()
@click.argument("gold", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@workspace_option
@at_option
@click.option(
    "--limit",
    type=click.IntRange(0),
    default=10,
    show_default=True,
    metavar="N",
    help="The errors to show of each kind.",
)
@click.option(
    "--fail-under", type=click.FloatRange(0, 1), metavar="F1", help="Exit with 1 if an F1 is lower."
)
@json_option
def evaluate(
    gold: Path, workspace: Path, at: int | None, limit: int, fail_under: float | None, as_json: bool
) -> None:
    """Score the graph against GOLD, a table of the facts that you expect.

    Its columns are subject, predicate, object and, optionally, source. A row with a subject alone is an
    entity, which may have a type. It can be CSV, a spreadsheet, JSON or JSON Lines.
    """
    result = evaluation.evaluate(gold, workspace, at)
    if as_json:
        emit_json(result)
    else:
        click.echo("\n".join([*_scores(result), *_errors(result, limit)]))
    scores = [score.f1 for score in (result.facts, result.entities) if score.f1 is not None]
    if fail_under and min(scores) < fail_under:
        click.echo(f"An F1 of {min(scores):.3f} is under {fail_under}.", err=True)
        raise SystemExit(1)


def _scores(result: Evaluation) -> Iterator[str]:
    rows = [
        ("Facts", result.facts),
        *((f"  {line(name)[:40]}", score) for name, score in result.by_predicate.items()),
        *((f"Facts, --min-confidence {least}", score) for least, score in result.by_confidence.items()),
        ("Entities", result.entities),
    ]
    width = max(len(name) for name, _ in rows)
    yield dim(f"{f'Version {result.version}':<{width}}  {'precision':<16}  {'recall':<16}  F1")
    yield from (f"{name:<{width}}  {_figures(score)}" for name, score in rows if score.gold)
    if result.not_judged:
        yield dim(f"Not judged: {count(result.not_judged, 'fact')} whose predicate is not in the gold file.")


def _figures(score: Score) -> str:
    precision = f"{_share(score.precision)} ({score.correct}/{score.judged})"
    recall = f"{_share(score.recall)} ({score.found}/{score.gold})"
    return f"{precision:<16}  {recall:<16}  {_share(score.f1)}"


def _share(share: float | None) -> str:
    return "   -" if share is None else f"{share:.2f}"


def _errors(result: Evaluation, limit: int) -> Iterator[str]:
    kinds = {
        "Missed": [list(_miss(miss)) for miss in result.missed],
        "Facts not in the gold file": [list(fact_lines(fact, "  ")) for fact in result.unexpected],
        "Entities not in the gold file": [
            [f"  {line(node.label)}  {dim(line(node.type or ''))}"] for node in result.unexpected_entities
        ],
    }
    for title, errors in kinds.items():
        if errors and limit:
            yield f"\n{title} ({len(errors):,}):"
            yield from (text for error in errors[:limit] for text in error)
            if len(errors) > limit:
                yield dim(f"  and {len(errors) - limit:,} more; --limit shows them")


def _miss(miss: Miss) -> Iterator[str]:
    row = miss.gold
    said = f"{row.subject} — {row.predicate} → {row.object}" if row.predicate else row.subject
    notes = ", ".join(filter(None, [None if row.predicate else row.type, row.source]))
    yield f"  {line(said)}  {dim(line(notes))}" if notes else f"  {line(said)}"
    yield from (dim(f"      the graph has: {line(str(fact))}") for fact in miss.instead)
