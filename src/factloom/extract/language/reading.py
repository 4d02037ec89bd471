"""Read a document with a language model, passage by passage."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from threading import Thread
from typing import NamedTuple

from factloom.extract.language.calls import Calls, Request
from factloom.extract.language.chat import Message, Reply, input_tokens
from factloom.extract.language.endpoint import ChatError
from factloom.extract.language.grounding import Grounded, findings, ground
from factloom.extract.language.options import LanguageModel
from factloom.extract.language.passages import Passage, halves, passages, text_of
from factloom.extract.language.prompt import Answer, Prompt, answer_in, salvage
from factloom.extract.language.refusals import TooLongError
from factloom.extract.language.spend import estimate_tokens
from factloom.records import Claim, Document, Mention

_MAX_HALVINGS = 2
_OUTPUT_PER_INPUT = 2.5


class Reader(NamedTuple):
    """All that a run needs to read documents."""

    prompt: Prompt
    options: LanguageModel
    calls: Calls

    def read(self, document: Document, source: str, tally: Counter[str]) -> list[Mention | Claim]:
        """Return a document's mentions and claims. `tally` gets the counts, even if a passage fails."""
        jobs = [_Job(self, document, source, passage, Counter(), Future()) for passage in passages(document)]
        waiting = deque(jobs)
        for _ in jobs[: self.options.concurrency]:
            # An executor's threads would keep an interrupted process alive until their calls had ended.
            Thread(target=_work, args=(waiting,), daemon=True).start()
        wait(job.outcome for job in jobs)
        for job in jobs:
            tally.update(job.tally)
        parts = [part for job in jobs for part in job.outcome.result()]
        for part in parts:
            tally.update({f"dropped_{reason}": count for reason, count in part.dropped.items()})
        found = list(findings(parts))
        tally.update(claims_kept=sum(isinstance(one, Claim) for one in found))
        return found


def _work(waiting: deque[_Job]) -> None:
    with suppress(IndexError):
        while job := waiting.popleft():
            try:
                job.outcome.set_result(job.read(job.passage))
            except Exception as error:
                job.outcome.set_exception(error)


class _Job(NamedTuple):
    reader: Reader
    document: Document
    source: str
    passage: Passage
    tally: Counter[str]
    outcome: Future[list[Grounded]]

    def read(self, passage: Passage, halvings: int = 0) -> list[Grounded]:
        """A passage that is too long for the model, or whose reply is, is read in halves."""
        can_halve = len(passage) > 1 and halvings < _MAX_HALVINGS
        try:
            reply = self._answered(passage)
        except TooLongError:
            if not can_halve:
                raise
        else:
            answer = answer_in(reply.text) if not reply.cut_off else None
            if answer or not can_halve:
                self.tally.update(passages_cut_off=reply.cut_off)
                answer = answer or self._salvaged(reply)
                return [ground(self.document.text, passage, answer, self.reader.prompt)]
        return [part for half in halves(passage) for part in self.read(half, halvings + 1)]

    def _answered(self, passage: Passage) -> Reply:
        """Return a reply that holds an answer or was cut off. One that is neither gets a second chance."""
        prompt, text = self.reader.prompt, text_of(passage)
        first, reply = self._ask(passage, prompt.messages(text))
        if reply.cut_off or answer_in(reply.text):
            return reply
        second, reply = self._ask(passage, prompt.again(text, reply.text))
        if reply.cut_off or answer_in(reply.text):
            return reply
        for request in (first, second):
            self.reader.calls.replies.discard(request.whole)
        raise ChatError(
            f"The language model twice gave a reply that is not the JSON that was asked for, on the passage "
            f"at character {passage[0].start}: {reply.text[:80]!r}. Build again to ask about that "
            "passage alone, or use a model that supports structured output."
        )

    def _ask(self, passage: Passage, messages: list[Message]) -> tuple[Request, Reply]:
        request = Request.of(messages, self.reader.prompt.schema, self.reader.options)
        reply = self.reader.calls.reply(request, self.source, self.tally)
        if reply.declined:
            raise ChatError(
                f"The language model, or its provider's content filter, declined the passage at character "
                f"{passage[0].start}: {reply.text[:200]!r}. Use another model, or leave the document out."
            )
        return request, reply

    def _salvaged(self, reply: Reply) -> Answer:
        answer = salvage(reply.text)
        if not answer.entities and not answer.claims:
            raise ChatError(
                f"The language model used up its {self.reader.options.max_tokens} tokens before it gave any "
                "answer, as a model that reasons can. Raise `max_tokens` under `llm` in factloom.yaml."
            )
        return answer


class Forecast(NamedTuple):
    """A request that reading a document makes, and the tokens that it may take."""

    request: Request
    input_tokens: int
    output_tokens: int


def forecast(document: Document, prompt: Prompt, options: LanguageModel) -> Iterator[Forecast]:
    """Yield the first request for each of a document's passages."""
    for text in map(text_of, passages(document)):
        request = Request.of(prompt.messages(text), prompt.schema, options)
        output = min(round(estimate_tokens(text) * _OUTPUT_PER_INPUT), options.max_tokens)
        yield Forecast(request, input_tokens(request.messages), output)
