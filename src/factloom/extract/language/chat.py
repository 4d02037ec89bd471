"""A client for the chat completions protocol. It makes one attempt a call, and says if another may help."""

from __future__ import annotations

import re
import time
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Self

import msgspec
from msgspec import Struct

from factloom.extract.language import refusals
from factloom.extract.language.endpoint import ChatError, Endpoint, UnansweredError, model_name
from factloom.extract.language.options import LanguageModel
from factloom.extract.language.spend import estimate_tokens

if TYPE_CHECKING:
    import httpx

Schema = Mapping[str, Any]

_CONNECT_SECONDS = 10
_MAX_REPLY_BYTES = 16_000_000
_SMALLEST_CONTEXT = 2000  # a lower count is of what the server had not cached
_MOST_LETTERS_A_TOKEN = 6
_CONTROL_TOKEN = re.compile(r"<(?=[|｜]|/?[A-Za-z_]{1,30}>)|\[(?=/?[A-Z_]{4,30}\])")


class Message(Struct, frozen=True):
    """One turn of a conversation."""

    role: Literal["system", "user", "assistant"]
    content: str


class Reply(Struct, frozen=True):
    """What the model said. Where the server counts no tokens, they are estimated."""

    text: str
    cut_off: bool
    input_tokens: int
    output_tokens: int
    declined: bool = False
    """Whether the model would not answer, or the provider's filter withheld its answer."""


class _Said(Struct):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None

    def text(self) -> str:
        content = self.content or self.refusal or ""
        return content if isinstance(content, str) else "".join(str(part.get("text", "")) for part in content)


class _Choice(Struct):
    message: _Said
    finish_reason: str | None = None


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None

    def output_tokens(self) -> int:
        """Some servers count a model's reasoning in the total alone, and bill it all the same."""
        beyond_prompt = (self.total_tokens or 0) - self.prompt_tokens if self.prompt_tokens else 0
        return max(self.completion_tokens or 0, beyond_prompt, 0)


class _Completion(Struct):
    choices: list[_Choice]
    usage: _Usage | None = None


class Chat:
    """A connection to the endpoint that the user names. Threads may share it."""

    def __init__(self, options: LanguageModel) -> None:
        import httpx

        self._endpoint = Endpoint()
        self._options, self._model = options, model_name(options)
        self._unsupported: set[str] = set()
        self._client = httpx.Client(
            headers={**self._endpoint.headers, "Content-Type": "application/json"},
            timeout=httpx.Timeout(options.timeout, connect=_CONNECT_SECONDS),
            limits=httpx.Limits(max_connections=None),
            trust_env=not self._endpoint.is_local,  # text meant for this machine must not go to a proxy
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def complete(self, messages: Sequence[Message], schema: Schema | None = None) -> Reply:
        """Return the model's next turn: JSON that follows `schema`, if there is one and the server obeys."""
        while True:
            left_out = frozenset(self._unsupported)
            response, body = self._post(self._request(messages, schema, left_out))
            if response.is_success:
                return self._reply(body, messages)
            words = self._endpoint.redact(refusals.words_of(body))
            parameter = refusals.unsupported(response.status_code, words, left_out)
            if parameter is None:
                raise refusals.error_for(response, words, self._endpoint)
            self._unsupported.add(parameter)

    def _request(self, messages: Sequence[Message], schema: Schema | None, left_out: frozenset[str]) -> bytes:
        limit = "max_completion_tokens" if "max_tokens" in left_out else "max_tokens"
        request: dict[str, Any] = {
            "model": self._model,
            "messages": messages,
            limit: self._options.max_tokens,
        }
        if "temperature" not in left_out:
            request["temperature"] = 0
        if self._options.reasoning_effort:
            request["reasoning_effort"] = self._options.reasoning_effort
        if schema and "json_schema" not in left_out:
            strict = {"name": "reply", "strict": True, "schema": schema}
            request["response_format"] = {"type": "json_schema", "json_schema": strict}
        elif schema and "json_object" not in left_out:
            request["response_format"] = {"type": "json_object"}
        return msgspec.json.encode(request)

    def _post(self, request: bytes) -> tuple[httpx.Response, bytes]:
        import httpx

        deadline, body = time.monotonic() + self._options.timeout, bytearray()
        try:
            with self._client.stream("POST", self._endpoint.url, content=request) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > _MAX_REPLY_BYTES:
                        raise UnansweredError(f"The reply of {self._endpoint} is larger than 16 MB.")
                    if time.monotonic() > deadline:  # a server that trickles never trips the read timeout
                        raise httpx.ReadTimeout("")
        except httpx.ReadTimeout:
            raise UnansweredError(
                f"The language model at {self._endpoint} gave no reply in {self._options.timeout:g} s. "
                "If it is slow, raise `timeout` under `llm`.",
                passing=True,
            ) from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = self._endpoint.redact(str(error)).rstrip(".") or type(error).__name__
            was_sent = isinstance(error, httpx.ReadError | httpx.RemoteProtocolError | httpx.DecodingError)
            raise (UnansweredError if was_sent else ChatError)(
                f"The language model at {self._endpoint} cannot be reached: {cause}. "
                "Check that it is running, and that the URL is right.",
                passing=True,
            ) from None
        return response, bytes(body)

    def _reply(self, body: bytes, messages: Sequence[Message]) -> Reply:
        try:
            completion = msgspec.json.decode(body.decode(errors="replace"), type=_Completion)
            choice = completion.choices[0]
        except (msgspec.DecodeError, IndexError, RecursionError):
            words = self._endpoint.redact(refusals.words_of(body))
            message = f"{self._endpoint} answered with no chat completion: {words[:200]!r}. Check the URL."
            raise ChatError(message, passing=True) from None
        text, usage = choice.message.text(), completion.usage or _Usage()
        self._check_all_was_read(messages, usage.prompt_tokens or 0)
        return Reply(
            text,
            cut_off=choice.finish_reason in ("length", "model_length"),
            input_tokens=max(usage.prompt_tokens or input_tokens(messages), 0),
            output_tokens=usage.output_tokens() or estimate_tokens(text),
            declined=bool(choice.message.refusal) or choice.finish_reason == "content_filter",
        )

    def _check_all_was_read(self, messages: Sequence[Message], tokens_read: int) -> None:
        """Ollama drops the start of a request that overflows its context, and only its count shows that."""
        letters = sum(len(message.content.encode("ascii", "ignore")) for message in messages)
        if _SMALLEST_CONTEXT <= tokens_read < letters / _MOST_LETTERS_A_TOKEN:
            raise ChatError(
                f"The language model at {self._endpoint} read only {tokens_read:,} tokens of a request of "
                f"about {input_tokens(messages):,}. Give it a larger context (in Ollama, with "
                "OLLAMA_CONTEXT_LENGTH).",
                fatal=True,
            )


def input_tokens(messages: Sequence[Message]) -> int:
    """Estimate what a conversation counts as."""
    return sum(estimate_tokens(message.content) + 5 for message in messages)


def inert(text: str) -> str:
    """Put a space in whatever looks like a chat template's control token, so that it stays text."""
    return _CONTROL_TOKEN.sub(r"\g<0> ", text)


def json_in(text: str) -> str:
    """Return the JSON object in a reply, without the thoughts, code fence and remarks around it."""
    answer = text if text.lstrip().startswith("{") else text.split("</think>", 1)[-1]
    return answer[max(answer.find("{"), 0) : answer.rfind("}") + 1]
