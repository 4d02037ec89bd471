"""Credentials are written as `${NAME}`, and read from the environment only at the moment of use."""

from __future__ import annotations

import os
import re
from urllib.parse import quote, unquote

from factloom.sources.errors import UnreachableError

HIDDEN = "***"
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_PASSWORD = re.compile(r"://[^/:@]*:(?!\d*(?:[/?#]|$))(.+)@|://[^/:@]*:([^/]+)@")
_TOKEN_AS_USER = re.compile(r"(?i)^https?://([^/:@?#]+):?@")
_SECRET_PARAMETER = re.compile(
    r"(?i)[?&;](?:[\w-]*(?:password|secret|signature|api[_-]?key|(?:access|auth|private|security)[_-]?token)"
    r"|token|pwd|passwd|sig|odbc_connect)=([^&#]+)"
)
_SECRET_HEADER = re.compile(r"(?i)auth|cookie|token|key|secret|password|session")


def has_variable(text: str) -> bool:
    """Return whether some of the text comes from the environment."""
    return _VARIABLE.search(text) is not None


def is_variable(text: str) -> bool:
    """Return whether all of the text comes from the environment."""
    return _VARIABLE.fullmatch(text) is not None


def hide_in_url(url: str) -> str:
    """Return a URL with stars in place of any credential that is written out."""
    for pattern in (_PASSWORD, _TOKEN_AS_USER, _SECRET_PARAMETER):
        url = pattern.sub(_starred, url)
    return url


def hide_in_header(name: str, value: str) -> str:
    """Return a header's value, or stars if it is a credential that is written out."""
    return HIDDEN if _SECRET_HEADER.search(name) and not has_variable(value) else value


def _starred(match: re.Match[str]) -> str:
    start, end = match.span(match.lastindex or 0)
    if is_variable(match.string[start:end]):
        return match[0]
    return match.string[match.start() : start] + HIDDEN + match.string[end : match.end()]


def expand(text: str) -> str:
    """Return text with the values of its variables."""
    return _VARIABLE.sub(lambda match: _value(match[1]), text)


def expand_url(url: str) -> str:
    """Return a URL with the values of its variables, escaped unless the variable is the URL's start."""
    return _VARIABLE.sub(lambda m: quote(_value(m[1]), safe="") if m.start() else _value(m[1]), url)


def scrubbed(message: str, *templates: str) -> str:
    """Return a library's message without the values of the variables in `templates`."""
    values = {os.environ.get(name, "") for text in templates for name in _VARIABLE.findall(text)}
    values |= {match[match.lastindex or 0] for value in values for match in _PASSWORD.finditer(value)}
    forms = {form for value in values for form in (value, quote(value, safe=""), unquote(value)) if form}
    for form in sorted(forms, key=len, reverse=True):
        message = message.replace(form, HIDDEN)
    return hide_in_url(message)


def _value(name: str) -> str:
    if not os.environ.get(name):
        raise UnreachableError(f"It needs the environment variable {name}, which is not set. Export it.")
    return os.environ[name].strip("\r\n")
