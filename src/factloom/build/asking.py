"""The user's language model, as the plain function that `KnowledgeBase.ask` takes."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from factloom.build import memory
from factloom.build.config import Config
from factloom.build.language import model_and_budget, retrying
from factloom.build.planning import config_file, settle
from factloom.extract.language import Chat, ChatError, Message, inert
from factloom.extract.language.chat import input_tokens
from factloom.extract.language.spend import BudgetError, Purse
from factloom.knowledge import KnowledgeError


@contextmanager
def language_model(
    workspace: str | os.PathLike[str] = ".factloom",
    model: str | None = None,
    budget: float | str | None = None,
    on_spend: Callable[[Mapping[str, float]], object] | None = None,
) -> Iterator[Callable[[str, str], str]]:
    """Connect to FACTLOOM_LLM_URL with a workspace's `llm` and `budget`, or this `model` and `budget`.

    However the block ends, `on_spend` gets the metrics of what it spent.
    """

    def reply(instructions: str, message: str) -> str:
        messages = [Message("system", instructions), Message("user", inert(message))]
        said = retrying(options)(lambda: purse.pay(input_tokens(messages), lambda: chat.complete(messages)))
        if said.cut_off:
            raise ChatError(
                f"The reply was cut off at {options.max_tokens} tokens. Raise `max_tokens` under `llm`."
            )
        return said.text.split("</think>", 1)[-1]

    config = _config(Path(workspace), None)
    asked = replace(config.llm, model=model or config.llm.model)
    options, limit = model_and_budget(
        replace(config, llm=asked, budget=config.budget if budget is None else budget)
    )
    purse = Purse(limit, options)
    try:
        with Chat(options) as chat:
            yield reply
    except (ChatError, BudgetError) as error:
        raise KnowledgeError(f"{error} `factloom ask --evidence-only` needs no model.") from error
    finally:
        if on_spend:
            on_spend(purse.metrics())


def llm_with_model(workspace: Path, file: str | None, model: str) -> dict[str, Any]:
    """Return the `llm` settings that a build would have, with another model."""
    return msgspec.structs.asdict(replace(_config(workspace, file).llm, model=model))


def _config(workspace: Path, file: str | None) -> Config:
    remembered = memory.recall(workspace)
    return settle(workspace, remembered, config_file(workspace, remembered, file), {})[0]
