"""Where requests go, and with which key.

Both come from the environment alone. A workspace or a configuration file may be somebody else's, so neither
can say where the user's key and documents are sent.
"""

from __future__ import annotations

import os
import re
from urllib.parse import SplitResult, urlsplit

from factloom.extract.language.options import LanguageModel

URL, KEY, MODEL = "FACTLOOM_LLM_URL", "FACTLOOM_LLM_KEY", "FACTLOOM_LLM_MODEL"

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


def is_named() -> bool:
    """Say whether the user has named an endpoint."""
    return bool(os.environ.get(URL, "").strip())


def model_name(options: LanguageModel) -> str:
    """Return the name of the model to ask."""
    if name := options.model or os.environ.get(MODEL, "").strip():
        return name
    raise ChatError(
        f"No language model is named. Set {MODEL}, or `model` under `llm` in factloom.yaml.", fatal=True
    )


class Endpoint:
    """The endpoint that the environment names. Its `str` holds no secret."""

    def __init__(self) -> None:
        self._parts = _address()
        self._key = os.environ.get(KEY, "").strip()
        if not re.fullmatch("[!-~]*", self._key):
            raise ChatError(
                f"{KEY} holds a space or another character that no key has. Copy it again.", fatal=True
            )
        self.url = self._parts._replace(
            path=self._parts.path.rstrip("/").removesuffix(_PATH) + _PATH
        ).geturl()
        self.headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        self.is_local = bool(_LOOPBACK.fullmatch(self._parts.hostname or ""))

    def __str__(self) -> str:
        return self._parts.netloc.rpartition("@")[2]

    def redact(self, text: str) -> str:
        """Return a server's words without the secrets that it may have echoed."""
        for secret in filter(None, (self._key, self._parts.password, self._parts.query)):
            text = text.replace(secret, "***")
        return text


def _address() -> SplitResult:
    example = "such as http://localhost:11434/v1"
    if not is_named():
        raise ChatError(
            f"No endpoint is named for the language model. Set {URL} to the base URL of an "
            f"OpenAI-compatible server, {example}, and {KEY} to its key, if it needs one.",
            fatal=True,
        )
    try:
        parts = urlsplit(os.environ[URL].strip())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts
    except ValueError:
        pass
    raise ChatError(f"{URL} is not an http or https URL. Set it to a base URL, {example}.", fatal=True)
