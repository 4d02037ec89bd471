"""Where requests go, and with which key.

Both come from the environment or the command line. A workspace or a configuration file may be somebody
else's, so neither can say where the user's key and documents are sent. Nor can OPENAI_BASE_URL, which is set
for other programs: a build that began on a local server must not go on at a hosted one.
"""

from __future__ import annotations

import os
import re
from contextlib import suppress
from urllib.parse import SplitResult, urlsplit

from factloom.extract.language.options import LanguageModel

URL, KEY, MODEL = "FACTLOOM_LLM_URL", "FACTLOOM_LLM_KEY", "FACTLOOM_LLM_MODEL"

_OPENAI_URL, _OPENAI_KEY, _OPENAI = "OPENAI_BASE_URL", "OPENAI_API_KEY", "https://api.openai.com/v1"
_EXAMPLE = "such as http://localhost:11434/v1"
_PATH = "/chat/completions"
_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")


class ChatError(Exception):
    """A request got no usable reply. A `passing` fault may go away; after a `fatal` one, none can succeed."""

    expected = True

    def __init__(
        self, message: str, *, passing: bool = False, fatal: bool = False, retry_after: float | None = None
    ) -> None:
        super().__init__(message)
        self.passing, self.fatal, self.retry_after = passing, fatal, retry_after


class UnansweredError(ChatError):
    """A request reached the server and its reply was lost, so it may be billed."""


def is_named() -> bool:
    """Say whether the user has named an endpoint."""
    return bool(_variable(URL))


def name_endpoint(url: str) -> None:
    """Use an endpoint for the rest of this process. A key that is meant for another is not sent to it."""
    _parsed(url, "--llm-url")
    if is_named() and not _same_server(url, _variable(URL)):
        os.environ.pop(KEY, None)
    os.environ[URL] = url


def model_name(options: LanguageModel) -> str:
    """Return the name of the model to ask."""
    if name := options.model or _variable(MODEL):
        return name
    raise ChatError(
        f"No language model is named. Give --llm-model, or set {MODEL}, or `model` under `llm` in "
        "factloom.yaml.",
        fatal=True,
    )


class Endpoint:
    """The endpoint that the user names. Its `str` holds no secret."""

    def __init__(self) -> None:
        if not is_named():
            raise ChatError(f"No endpoint is named for the language model. {_how_to_name()}", fatal=True)
        self._parts = _parsed(_variable(URL), URL)
        is_openais = _same_server(_variable(URL), _variable(_OPENAI_URL) or _OPENAI)
        self._key_name = _OPENAI_KEY if is_openais and not _variable(KEY) else KEY
        self._key = _variable(self._key_name)
        if not re.fullmatch("[!-~]*", self._key):
            raise ChatError(
                f"{self._key_name} holds a space or another character that no key has. Copy it again.",
                fatal=True,
            )
        base = self._parts.path.rstrip("/").removesuffix(_PATH)
        self.url = self._parts._replace(path=base + _PATH).geturl()
        self.headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        self.is_local = bool(_LOOPBACK.fullmatch(self._parts.hostname or ""))

    def __str__(self) -> str:
        return self._parts.netloc.rpartition("@")[2]

    def redact(self, text: str) -> str:
        """Return a server's words without the secrets that it may have echoed."""
        for secret in filter(None, (self._key, self._parts.password, self._parts.query)):
            edge = r"\b" if len(secret) < 8 and secret.isalnum() else ""  # a key "x" is not in "context"
            text = re.sub(edge + re.escape(secret) + edge, "***", text)
        return text

    def key_advice(self) -> str:
        """Say what to do about a key that was refused."""
        if self._key:
            return f"Check the key in {self._key_name}."
        advice = f"No key was sent. Set {URL} to this server, and {KEY} to its key."
        if _variable(_OPENAI_KEY):
            return f"{advice} {_OPENAI_KEY} goes only to OpenAI, or to the server in {_OPENAI_URL}."
        return advice


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _how_to_name() -> str:
    if _variable(_OPENAI_URL):
        whose, url = f"the server in {_OPENAI_URL}", f'"${_OPENAI_URL}"'
    elif _variable(_OPENAI_KEY):
        whose, url = "OpenAI", _OPENAI
    else:
        return (
            f"Give the base URL of an OpenAI-compatible server, {_EXAMPLE}, as --llm-url or in {URL}. "
            f"Set {KEY} to its key, if it needs one."
        )
    return f"To send your text to {whose}, with {_OPENAI_KEY}, give --llm-url {url}, or set {URL} to that."


def _parsed(url: str, origin: str) -> SplitResult:
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts
    raise ChatError(f"{origin} is not an http or https URL. It takes a base URL, {_EXAMPLE}.", fatal=True)


def _same_server(*urls: str) -> bool:
    try:
        return len({(parts.scheme, parts.hostname, parts.port) for parts in map(urlsplit, urls)}) == 1
    except ValueError:
        return False
