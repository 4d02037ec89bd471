"""What `build` and `ask` share about a language model: the options that name it, and what it costs."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

import click

from factloom.cli.display import count

if TYPE_CHECKING:
    from factloom.build.estimate import Estimate


def model_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command `llm_url`, `llm_model` and `budget`. The URL takes effect as it is read."""
    url = click.option(
        "--llm-url",
        metavar="URL",
        callback=_name_endpoint,
        help="The base URL of an OpenAI-compatible server.  [default: FACTLOOM_LLM_URL]",
    )
    model = click.option(
        "--llm-model",
        metavar="NAME",
        help="The language model.  [default: the workspace's, or FACTLOOM_LLM_MODEL]",
    )
    budget = click.option(
        "--budget", metavar="AMOUNT", help="The most to spend on the language model: 2.50, or '300k tokens'."
    )
    return url(model(budget(command)))


def _name_endpoint(_context: click.Context, _option: click.Parameter, url: str | None) -> str | None:
    if url is not None:
        from factloom.extract.language import ChatError, name_endpoint

        try:
            name_endpoint(url)
        except ChatError as error:
            raise click.UsageError(str(error)) from None
    return url


def estimate_lines(estimate: Estimate) -> Iterator[str]:
    """Say what is left to pay for."""
    if not estimate.calls:
        yield "Language model: no calls are needed."
        return
    size = _size(estimate.input_tokens, estimate.output_tokens, estimate.cost)
    reused = _reused(estimate.replies_reused)
    yield f"Language model: {count(estimate.calls, 'call')}, roughly {size}.{reused}"
    if estimate.cost is None:
        yield "For a cost, set `input_price` and `output_price` under `llm` in factloom.yaml."


def spend_lines(metrics: Mapping[str, float]) -> Iterator[str]:
    """Say what a run paid for, and how many of the model's claims held."""
    number = {name.removeprefix("llm_"): int(one) for name, one in metrics.items() if name.startswith("llm_")}
    if calls := number.get("calls"):
        size = _size(number.get("input_tokens", 0), number.get("output_tokens", 0), metrics.get("llm_cost"))
        yield f"Language model: {count(calls, 'call')}, {size}.{_reused(number.get('replies_reused', 0))}"
    if lost := number.get("calls_unanswered"):
        yield f"{count(lost, 'call')} to the language model got no reply, and may still be billed."
    if dropped := sum(one for name, one in number.items() if name.startswith("dropped_")):
        kept = count(number.get("claims_kept", 0), "claim")
        yield f"Kept {kept} of the model's, and dropped {dropped:,}: report.md says why."


def _size(input_tokens: int, output_tokens: int, cost: float | None) -> str:
    from factloom.extract.language.spend import money

    tokens = f"{input_tokens:,} tokens in and {output_tokens:,} out"
    return tokens if cost is None else f"{tokens}, costing {money(cost)}"


def _reused(replies: int) -> str:
    return f" {count(replies, 'reply')} reused." if replies else ""
