"""Credentials are written as `${NAME}`, and read from the environment only at the moment of use.

One that is written out is replaced by stars before anything is stored, and serves this process alone.
"""

from __future__ import annotations

import os
import re
from urllib.parse import quote, unquote

from factloom.sources.errors import UnreachableError

HIDDEN = "***"
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_PASSWORD = re.compile(r"://[^/:@\[?]*:(?!\d*(?:[/?#]|$)|\$\{\w+\}/)(.+)@|://[^/:@\[?]*:([^/]+)@")
_TOKEN_AS_USER = re.compile(r"(?i)^https?://([^/:@?#]+):?@")
_SECRET_PARAMETER = re.compile(
    r"(?i)[?&;](?:[\w-]*(?:password|secret|signature|api[_-]?key|(?:access|auth|private|security)[_-]?token)"
    r"|token|pwd|passwd|sig|odbc_connect)=([^&#]+)"
)
_SECRETS = _PASSWORD, _TOKEN_AS_USER, _SECRET_PARAMETER
_SECRET_HEADER = re.compile(r"(?i)auth|cookie|token|key|secret|password|session")
_withheld: dict[str, str] = {}


def has_variable(text: str) -> bool:
    """Return whether some of the text comes from the environment."""
    return _VARIABLE.search(text) is not None


def is_variable(text: str) -> bool:
    """Return whether all of the text comes from the environment."""
    return _VARIABLE.fullmatch(text) is not None


def is_secret(header: str) -> bool:
    """Return whether a header of this name holds a credential."""
    return _SECRET_HEADER.search(header) is not None


def hide_in_url(url: str) -> str:
    """Return a URL with stars in place of any credential that is written out."""
    for pattern in _SECRETS:
        url = pattern.sub(_starred, url)
    return url


def withhold(url: str) -> str:
    """Return a URL without its credentials, which `expand_url` puts back while this process lives."""
    if (hidden := hide_in_url(url)) != url:
        _withheld[hidden] = url
    return hidden


def withhold_header(source: str, name: str, value: str) -> str:
    """Return the value of a source's header, or stars if it is a credential that is written out."""
    if value.startswith(HIDDEN) or has_variable(value) or not is_secret(name):
        return value
    _withheld[hidden := f"{HIDDEN} {name} for {source}"] = value
    return hidden


def _restored(text: str) -> str:
    if HIDDEN in text and text not in _withheld:
        raise UnreachableError(
            "Its credential was written out, so it was not stored. Name the source again, best with "
            "${A_VARIABLE} in place of the credential (within single quotes, in a shell)."
        )
    return _withheld.get(text, text)


def _starred(match: re.Match[str]) -> str:
    start, end = match.span(match.lastindex or 0)
    if is_variable(match.string[start:end]):
        return match[0]
    return match.string[match.start() : start] + HIDDEN + match.string[end : match.end()]


def expand(text: str) -> str:
    """Return text with the values of its variables."""
    return _VARIABLE.sub(lambda match: _value(match[1]), _restored(text))


def expand_where_set(text: str) -> str:
    """Return text with the values of those of its variables that are set. Any other `$` is itself."""
    return _VARIABLE.sub(lambda match: os.environ.get(match[1], match[0]), text)


def expand_url(url: str) -> str:
    """Return a URL with the values of its variables, escaped unless the variable is the URL's start."""
    url = _restored(url)
    return _VARIABLE.sub(lambda m: quote(_value(m[1]), safe="") if m.start() else _value(m[1]), url)


def scrubbed(message: str, *templates: str) -> str:
    """Return a library's message without the values of the variables in `templates`."""
    values = {os.environ.get(name, "") for text in templates for name in _VARIABLE.findall(text)}
    written = {_withheld[text] for text in templates if text in _withheld}
    matches = (match for text in values | written for pattern in _SECRETS for match in pattern.finditer(text))
    values |= written | {match[match.lastindex or 0] for match in matches}
    forms = {form for value in values for form in (value, quote(value, safe=""), unquote(value)) if form}
    for form in sorted(forms, key=len, reverse=True):
        message = message.replace(form, HIDDEN)
    return hide_in_url(message)


def _value(name: str) -> str:
    if not os.environ.get(name):
        raise UnreachableError(f"It needs the environment variable {name}, which is not set. Export it.")
    return os.environ[name].strip("\r\n")
