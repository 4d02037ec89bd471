"""The language model that the environment names, as the plain function that `KnowledgeBase.ask` takes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from factloom.engine import fetch_with_backoff
from factloom.extract.language import Chat, ChatError, LanguageModel, Message, Reply, inert
from factloom.knowledge import KnowledgeError


@contextmanager
def language_model(name: str | None = None) -> Iterator[Callable[[str, str], str]]:
    """Connect to the model `name`, or FACTLOOM_LLM_MODEL, at FACTLOOM_LLM_URL. Passing faults are retried."""

    def reply(instructions: str, message: str) -> str:
        messages = [Message("system", instructions), Message("user", inert(message))]
        said: Reply = fetch_with_backoff(lambda: chat.complete(messages))
        if said.cut_off:
            raise ChatError(
                "The model's reply passed its limit of tokens. Gather less evidence, with --limit."
            )
        return said.text.split("</think>", 1)[-1]

    try:
        with Chat(LanguageModel(model=name)) as chat:
            yield reply
    except ChatError as error:
        raise KnowledgeError(f"{error} `factloom ask --evidence-only` needs no model.") from error
