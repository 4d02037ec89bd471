"""The `consult` stage of the `standard` preset: what a language model finds in each document's prose."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from factloom.build.terms import prose_of, read_ontology
from factloom.engine import (
    Depth,
    Items,
    PipelineDefinitionError,
    Resource,
    RetryPolicy,
    Stage,
    add_metrics,
    fetch_with_backoff,
    resource,
    stage,
    warn,
)
from factloom.extract.language import Chat, ChatError, LanguageModel, replies
from factloom.extract.language.calls import Calls, Retrying
from factloom.extract.language.endpoint import Endpoint, model_name
from factloom.extract.language.prompt import MAX_LABELS, Prompt
from factloom.extract.language.reading import Reader
from factloom.extract.language.spend import Budget, Purse
from factloom.records import Document, Extraction

if TYPE_CHECKING:
    from factloom.build.config import Config

_WITHOUT_MODEL = "`--preset fast` needs no language model."


class Consultation(Struct, frozen=True):
    """What the model found in a document, or None if the document is outside the sample."""

    found: Extraction | None


class Setup(NamedTuple):
    """A build's question, model and budget."""

    prompt: Prompt
    options: LanguageModel
    budget: Budget | None

    @classmethod
    def of(cls, config: Config) -> Setup:
        """Check a configuration's language model."""
        options, budget = model_and_budget(config, _WITHOUT_MODEL)
        return cls(_prompt(config.ontology), options, budget)

    def __fingerprint__(self) -> object:
        """Prices, limits of time and the budget change no answer."""
        question = self.prompt.messages(""), self.prompt.relations, self.prompt.class_types
        return question, self.options.model, self.options.reasoning_effort, self.options.max_tokens


def model_and_budget(config: Config, way_out: str = "") -> tuple[LanguageModel, Budget | None]:
    """Return a configuration's language model and its budget. `way_out` is offered if it names no model."""
    try:
        options = replace(config.llm, model=model_name(config.llm))
        return options, None if config.budget is None else Budget.parse(config.budget, options)
    except ChatError as error:
        raise PipelineDefinitionError(f"{error} {way_out}".rstrip()) from None
    except ValueError as error:
        raise PipelineDefinitionError(str(error)) from None


def retrying(options: LanguageModel) -> Retrying:
    """Return the function that makes a call, and makes it again after a passing fault."""
    return partial(fetch_with_backoff, policy=RetryPolicy(max_retries=options.retries, base_delay=1))


def check_endpoint() -> None:
    """Refuse a build that needs a language model, if the user names none."""
    try:
        Endpoint()
    except ChatError as error:
        raise PipelineDefinitionError(f"{error} {_WITHOUT_MODEL}") from None


def language_stages(config: Config) -> list[Stage | Resource]:
    """Return the stages that `standard` has and `fast` lacks."""
    setup, mappings = Setup.of(config), config.tables

    @resource
    def language_model(workspace: Path) -> Iterator[Reader]:
        purse = Purse(setup.budget, setup.options)
        with Chat(setup.options) as chat, closing(replies.Replies(workspace)) as kept:
            if kept.was_damaged:
                warn(f"{replies.FILE_NAME} was damaged, so its replies will be asked for again when needed.")
            calls = Calls(chat, kept, purse, retrying(setup.options), setup.options.concurrency)
            with closing(calls):
                yield Reader(setup.prompt, setup.options, calls)
        add_metrics(**purse.metrics())  # here, since a document that is interrupted reports nothing

    # In threads, so that all documents share one budget and one pause. Each call has its own retries
    # and time limit, and a long document may take hours of them.
    @stage(each=True, threads=True, concurrency=config.llm.concurrency, retry=0, timeout=math.inf)
    def consult(document: Document, key: str, language_model: Reader, sample: bool = True) -> Consultation:
        if not sample:
            return Consultation(None)
        tally: Counter[str] = Counter()
        try:
            return Consultation(Extraction.of(language_model.read(prose_of(document, mappings), key, tally)))
        except ChatError as error:
            if error.fatal:
                raise
            # The fault is the model's and not the document's, which so keeps the facts that it had.
            raise ChatError(str(error), passing=True) from None
        finally:
            _note(tally)

    return [language_model, consult, *([sample] if config.llm.sample else [])]


@stage
def sample(parse: Items[Document], depth: Depth) -> Items[bool]:
    """Say of each document whether it is in the depth's sample."""
    chosen = set(depth.sample(list(parse)))
    return Items({key: key in chosen for key in parse}, failed=parse.failed, skipped=parse.skipped)


def _prompt(paths: tuple[str, ...]) -> Prompt:
    ontology = read_ontology(paths)
    classes = ontology.classes()
    if (size := len(set(classes.values())) + len(ontology.properties)) > MAX_LABELS:
        raise PipelineDefinitionError(
            f"The ontology has {size:,} classes and properties, and a language model can be held to at most "
            f"{MAX_LABELS:,}. Give the part to extract as the ontology, and the rest as a source."
        )
    return Prompt(classes, tuple(ontology.relations()))


def _note(tally: Counter[str]) -> None:
    add_metrics(**{f"llm_{name}": number for name, number in tally.items() if number})
    if cut := tally["passages_cut_off"]:
        warn(
            f"The reply was cut off for {cut} of its passages, so facts may be missing. "
            "Raise `max_tokens` under `llm`."
        )
