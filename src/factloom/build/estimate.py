"""What a build would pay a language model for, worked out without sending anything."""

from __future__ import annotations

from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

from msgspec import Struct

from factloom.build.config import Config
from factloom.build.language import Setup
from factloom.build.memory import Wanted
from factloom.build.presets import assemble
from factloom.build.terms import prose_of
from factloom.engine import Items, Pipeline, RunOptions, add_metrics, stage
from factloom.extract.language import replies
from factloom.extract.language.reading import forecast
from factloom.records import Document


class Estimate(Struct, frozen=True):
    """The calls that are not yet paid for, their rough size, and the passages that are."""

    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    replies_reused: int


def estimate(config: Config, wanted: Wanted, workspace: Path, options: RunOptions) -> Estimate:
    """Read the documents as a dry run, and add up the requests that have no saved reply."""
    setup, mappings = Setup.of(config), config.tables

    @stage(preview=True, cache=False, allow_failed=True)
    def unpaid(document: Items[Document], workspace: Path, sample: Items[bool] | None = None) -> None:
        prose = (prose_of(document[key], mappings) for key in document if sample is None or sample[key])
        tally: Counter[str] = Counter()
        seen: set[str] = set()
        with ExitStack() as stack:
            has_replies = (workspace / replies.FILE_NAME).exists()
            kept = stack.enter_context(closing(replies.Replies(workspace))) if has_replies else None
            for request, sent, received in (one for text in prose for one in forecast(text, *setup[:2])):
                if request.whole in seen or (kept and request.kept_in(kept)):
                    tally.update(replies_reused=1)
                else:
                    tally.update(calls=1, input_tokens=sent, output_tokens=received)
                seen.add(request.whole)
        add_metrics(**tally)

    whole = assemble(config)
    reading = [whole.stages[name] for name in ("ingest", "parse", "sample") if name in whole.stages]
    previews = Pipeline(whole.name, [*(one.with_options(preview=True) for one in reading), unpaid])
    unforced: RunOptions = {**options, "workspace": workspace, "force": False}
    metrics = previews.plan({"sources": wanted}, **unforced).metrics
    calls, sent, received, reused = (
        int(metrics.get(name, 0)) for name in ("calls", "input_tokens", "output_tokens", "replies_reused")
    )
    return Estimate(calls, sent, received, setup.options.cost(sent, received), reused)
