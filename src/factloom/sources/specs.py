"""What a user names as a source, and the form in which a workspace remembers it."""

from __future__ import annotations

import os
import re
from importlib.util import find_spec
from pathlib import Path
from typing import Literal
from urllib.parse import unquote, urlsplit

from msgspec import Struct
from msgspec.structs import replace

from factloom.engine import file_key
from factloom.sources import credentials
from factloom.sources.folders import has_match, path_of

Kind = Literal["path", "list", "web", "database", "store"]

_SCHEME = re.compile(r"([A-Za-z][\w+.-]+)://")
_WILDCARD = re.compile(r"[*?\[]")
_DATABASES = frozenset({"sqlite", "postgresql", "postgres", "mysql", "mariadb", "mssql", "oracle"})
_EXTRAS = {"database": ("sqlalchemy", "sql"), "store": ("fsspec", "stores")}
_SQLITE_FILE = re.compile(r"(sqlite(?:\+\w+)?:///)([^?]+)")


class SourceSpec(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """A source that takes more than one word. It has one of `path`, `url` and `urls`.

    `glob` picks files under `path`. `urls` is a file with a URL on each line. A database's `url` takes a
    `query`, whose result is the table called `name`. `${NAME}` in a URL or a header is read from the
    environment.
    """

    path: str | None = None
    glob: str | None = None
    url: str | None = None
    urls: str | None = None
    headers: dict[str, str] = {}
    query: str | None = None
    name: str | None = None


Source = str | SourceSpec


def spec_of(source: Source | os.PathLike[str]) -> SourceSpec:
    """Return a source in its long form."""
    if isinstance(source, SourceSpec):
        return source
    text = os.fspath(source)
    if text.startswith("file://"):
        return SourceSpec(path=unquote(urlsplit(text).path))
    is_url = _SCHEME.match(text.strip()) or credentials.is_variable(text)
    return SourceSpec(url=text.strip()) if is_url else SourceSpec(path=text)


def kind_of(spec: SourceSpec) -> Kind:
    """Return what sort of place a source is."""
    if spec.url is None:
        return "path" if spec.urls is None else "list"
    url = os.environ.get(spec.url[2:-1], "") if credentials.is_variable(spec.url) else spec.url
    scheme = scheme_of(url)
    if spec.query is not None or scheme.partition("+")[0] in _DATABASES:
        return "database"
    return "web" if scheme in ("http", "https", "") else "store"


def scheme_of(url: str) -> str:
    """Return a URL's scheme in lower case, or nothing."""
    match = _SCHEME.match(url)
    return match[1].lower() if match else ""


def canonical(source: Source | os.PathLike[str], workspace: Path, base: Path) -> Source:
    """Return a source in a form that holds no credential and means the same from any directory.

    Paths become keys. A folder's ends in a slash, which tells it from a deleted file when it goes missing.
    """
    spec = spec_of(source)
    if spec.path:
        spec = _with_key(spec, base / os.path.expanduser(spec.path), workspace)  # noqa: PTH111
    if spec.urls:
        spec = replace(spec, urls=file_key(base / spec.urls, workspace))
    if spec.url:
        spec = replace(spec, url=_canonical_url(spec.url, workspace, base))
    headers = {
        name: credentials.withhold_header(key_of(spec), name, value) for name, value in spec.headers.items()
    }
    spec = replace(spec, headers=headers)
    word = spec.path or spec.url or ""
    return word if spec_of(word) == spec else spec


def _with_key(spec: SourceSpec, path: Path, workspace: Path) -> SourceSpec:
    pattern: list[str] = []
    while spec.glob is None and not os.path.lexists(path) and _WILDCARD.search(_missing_part(path)):
        pattern.insert(0, path.name)
        path = path.parent
    glob = "/".join(pattern) or spec.glob
    slash = "/" if glob or os.path.isdir(path) else ""  # noqa: PTH112
    return replace(spec, path=file_key(path, workspace).rstrip("/") + slash, glob=glob)


def _missing_part(path: Path) -> str:
    return str(path.relative_to(next(parent for parent in path.parents if os.path.lexists(parent))))


def _canonical_url(url: str, workspace: Path, base: Path) -> str:
    if (match := _SQLITE_FILE.match(url)) and not credentials.has_variable(url):
        return match[1] + file_key(base / match[2], workspace)
    return credentials.withhold(re.sub(r"#[^@]*$", "", url) if scheme_of(url) in ("http", "https") else url)


def sqlite_file(url: str, workspace: Path) -> Path | None:
    """Return the file that a database's URL names, if it names one."""
    match = _SQLITE_FILE.match(url)
    return path_of(match[2], workspace) if match else None


def key_of(source: Source) -> str:
    """Return the name under which a canonical source is cited, reported and forgotten."""
    spec = spec_of(source)
    if spec.url is None:
        key = (spec.path or spec.urls or "").removeprefix("./") + (spec.glob or "")
        return key.rstrip("/") or (spec.path or "")[:1]
    url = re.sub(r"(?<=://)[^/]*@", "", spec.url, count=1)
    if kind_of(spec) == "database":
        return "/".join(filter(None, [url.partition("?")[0], spec.name]))
    return url.rstrip("/") if kind_of(spec) == "store" else url


def problem(source: Source, workspace: Path) -> str | None:
    """Return why a canonical source is invalid, as far as can be told without the network."""
    spec = spec_of(source)
    if misuse := _misuse(spec):
        return misuse
    if spec.url is not None:
        return _url_problem(spec, spec.url, workspace)
    return _path_problem(spec, spec.path or spec.urls or "", workspace)


def _misuse(spec: SourceSpec) -> str | None:
    if sum(map(bool, (spec.path, spec.url, spec.urls))) != 1:
        return "A source needs just one of `path`, `url` and `urls`."
    kind = kind_of(spec)
    if spec.glob and kind != "path":
        return "`glob` goes with `path`."
    if spec.headers and kind not in ("web", "list"):
        return "`headers` go with http and https URLs."
    if (spec.query is None) != (spec.name is None) or (spec.query is not None and kind != "database"):
        return "A query needs a database's `url`, the `query` itself, and a `name` for its result."
    return None


def _path_problem(spec: SourceSpec, key: str, workspace: Path) -> str | None:
    path = path_of(key, workspace)
    try:
        path.stat()
    except (FileNotFoundError, NotADirectoryError):
        hint = "If it is a web address, start it with https://." if "www." in key else "Check its spelling."
        return f"There is no such file or folder. {hint}"
    except (OSError, ValueError) as error:
        return f"It cannot be opened: {getattr(error, 'strerror', error)}."
    if path.is_relative_to(workspace.resolve()):
        return "It is part of the workspace. Keep documents outside that folder, or choose another with -w."
    if spec.glob and not has_match(key, spec.glob, workspace):
        return "No file matches this pattern. Check its spelling; ** stands for any number of folders."
    return None


def _url_problem(spec: SourceSpec, url: str, workspace: Path) -> str | None:
    kind = kind_of(spec)
    if kind == "web" and not credentials.has_variable(url) and not is_web_url(url):
        return "It is not a well-formed URL. Write it as https://host/path."
    if (file := sqlite_file(url, workspace)) and not credentials.has_variable(url) and not file.is_file():
        return "There is no such database file. Write sqlite:///relative/path or sqlite:////absolute/path."
    if lack := missing_library(kind):
        return lack
    if kind == "store" and not credentials.is_variable(url):
        from factloom.sources.stores import unknown_scheme

        return unknown_scheme(scheme_of(url))
    return None


def missing_library(kind: Kind) -> str | None:
    """Return what to install before a source of this kind can be read, if anything."""
    if kind not in _EXTRAS or find_spec(_EXTRAS[kind][0]):
        return None
    return f"Reading a {kind} needs an extra: pip install 'factloom[{_EXTRAS[kind][1]}]'"


def is_web_url(url: str) -> bool:
    """Return whether text is a well-formed http or https URL."""
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna")
        well_formed = parts.port != 0 and url.isprintable() and host and b" " not in host
    except ValueError:
        return False
    return bool(well_formed) and parts.scheme in ("http", "https")
