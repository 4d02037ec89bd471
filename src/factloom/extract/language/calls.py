"""Get the reply to a request: from the workspace if it was ever paid for, and else from the endpoint."""

from __future__ import annotations

import hashlib
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import msgspec

from factloom.extract.language.chat import Chat, Message, Reply, Schema, input_tokens
from factloom.extract.language.endpoint import ChatError, model_name
from factloom.extract.language.options import LanguageModel
from factloom.extract.language.replies import Replies
from factloom.extract.language.spend import BudgetError, Purse

Retrying = Callable[[Callable[[], Reply]], Reply]

_FAILURES_BEFORE_GIVING_UP = 3


class Request(NamedTuple):
    """A conversation, and the names under which its reply is kept."""

    messages: Sequence[Message]
    schema: Schema
    whole: str
    cut_off: str
    """A reply that was cut off holds only until `max_tokens` changes."""

    @classmethod
    def of(cls, messages: Sequence[Message], schema: Schema, options: LanguageModel) -> Request:
        """Name a request by all that decides its reply. The server's address does not."""
        parts = msgspec.json.encode([model_name(options), options.reasoning_effort, messages, schema])
        digest = hashlib.sha256(parts).hexdigest()
        return cls(messages, schema, digest, f"{digest} {options.max_tokens}")

    def name_for(self, reply: Reply) -> str:
        """Return the name under which to keep a reply."""
        return self.cut_off if reply.cut_off else self.whole

    def kept_in(self, replies: Replies) -> Reply | None:
        """Return the reply, if it has been paid for."""
        return replies.get(self.whole) or replies.get(self.cut_off)


class Calls:
    """The calls of one run. Threads share it, and with it the budget, a server's pause and a fatal error."""

    def __init__(self, chat: Chat, replies: Replies, purse: Purse, retrying: Retrying, slots: int) -> None:
        self._chat, self.replies, self._purse, self._retrying = chat, replies, purse, retrying
        self._asking: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._slots = threading.Semaphore(slots)
        self._not_before = 0.0
        self._failures = 0
        self._halt: Exception | None = None

    def reply(self, request: Request, source: str, tally: Counter[str]) -> Reply:
        """Return the reply to a request that holds text of `source`, and count it if it is reused."""
        with self._asking[request.whole]:  # a passage that two documents share is paid for once
            if reply := request.kept_in(self.replies):
                tally.update(replies_reused=1)
                self.replies.use(request.name_for(reply), source)
                return reply
            with self._slots:  # held until the reply is kept, so that a kill loses one call a slot at most
                reply = self._call(request)
                if not reply.declined:
                    self.replies.put(request.name_for(reply), reply, source)
            return reply

    def close(self) -> None:
        """Start no more calls."""
        self._stop(ChatError("The run ended before the language model had read it.", passing=True))

    def _stop(self, reason: Exception) -> None:
        self._halt = self._halt or reason

    def _call(self, request: Request) -> Reply:
        if self._halt:
            raise self._halt
        try:
            reply = self._retrying(lambda: self._try(request))
        except BudgetError as error:
            self._stop(error)
            raise
        except ChatError as error:
            self._failures += error.passing
            if error.fatal or self._failures >= _FAILURES_BEFORE_GIVING_UP:
                self._stop(ChatError(str(error), passing=error.passing, fatal=error.fatal))
            raise
        self._failures = 0
        return reply

    def _try(self, request: Request) -> Reply:
        self._await_turn()
        try:
            return self._purse.pay(input_tokens(request.messages), lambda: self._complete(request))
        except ChatError as error:
            self._not_before = max(self._not_before, time.monotonic() + (error.retry_after or 0))
            raise

    def _complete(self, request: Request) -> Reply:
        self._await_turn()  # the wait for the budget may have been long
        return self._chat.complete(request.messages, request.schema)

    def _await_turn(self) -> None:
        while not self._halt and (wait := self._not_before - time.monotonic()) > 0:
            time.sleep(min(wait, 0.2))
        if self._halt:
            raise self._halt
