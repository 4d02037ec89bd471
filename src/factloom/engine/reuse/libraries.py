"""Telling the user's code from libraries, and naming a library's version without importing it."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from functools import cache
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path

from xxhash import xxh3_128

_OWN_FOLDER = Path(__file__).parents[2]
_OWN = _OWN_FOLDER.name
INSTALLED = frozenset({"site-packages", "dist-packages"})
_IMPORT = re.compile(rb"\n *(?:from|import) ([\w.]+)(?: import ([\w, ]+))?")
_PYTHON = "Python {}.{}".format(*sys.version_info)
_LARGEST_SOURCE = 1 << 18


def library_of(module: str) -> tuple[str, str] | None:
    """Return the name and version of the library that holds a module, or None if it is the user's."""
    top, _, rest = module.partition(".")
    if top == _OWN:
        layer = rest.partition(".")[0]
        return f"{top}.{layer}", _own_version(layer)
    place = _place(top)
    if top in sys.stdlib_module_names and (place is None or place.is_relative_to(sys.base_prefix)):
        return "Python", _PYTHON
    if place is not None and place.parent.name in INSTALLED:
        return top, _installed_version(place)
    return None


def _place(top: str) -> Path | None:
    """Return the file or the folder of a top-level module."""
    loaded = sys.modules.get(top)
    spec: ModuleSpec | None = getattr(loaded, "__spec__", None) if loaded or not top else find_spec(top)
    if spec is None or top == "__main__":
        return None
    folder = next(iter(spec.submodule_search_locations or ()), None)
    return Path(folder) if folder else Path(spec.origin) if spec.origin and spec.has_location else None


@cache
def _installed_version(place: Path) -> str:
    """Read versions off folder names: importlib.metadata would take longer than a run with nothing to do."""
    distributions = _distributions(place.parent)
    owners = [name for name in distributions if name.lower().startswith(f"{place.stem.lower()}-")]
    listed = re.compile(rf"^{re.escape(place.name)}[/,]".encode(), re.MULTILINE)
    stem = place.stem.lower().removeprefix("py")
    alike = [name for name in distributions if stem in name.lower()]  # as PyYAML holds yaml
    for suspects in (alike, distributions):
        owners = owners or [name for name in suspects if listed.search(_record(place.parent / name))]
    return " ".join(owners) or str(place.stat().st_mtime_ns)


@cache
def _distributions(folder: Path) -> list[str]:
    return sorted(name for name in os.listdir(folder) if name.endswith(".dist-info"))


def _record(distribution: Path) -> bytes:
    listing = distribution / "RECORD"
    return listing.read_bytes() if listing.exists() else b""


@cache
def _own_version(layer: str) -> str:
    """Go by a layer's source and by what it imports, so that an upgrade redoes only what it touched."""
    if layer in ("", "engine"):
        return ""
    digest, imported = _scan(layer)
    version = xxh3_128(digest)
    for first, _, rest in sorted(name.decode().partition(".") for name in imported):
        if first != _OWN and not rest and first not in sys.stdlib_module_names:
            version.update(repr(library_of(first)).encode())
    others = {name.decode().split(".")[1] for name in imported if name.startswith(b"%s." % _OWN.encode())}
    for other in sorted(others - {layer, "engine", ""}):
        version.update(_scan(other)[0])
    return version.hexdigest()


@cache
def _scan(layer: str) -> tuple[bytes, set[bytes]]:
    """Return the hash of a layer's files, and the names that they import."""
    digest = xxh3_128()
    imports: set[tuple[bytes, bytes]] = set()
    for path in sorted(_sources(os.path.join(_OWN_FOLDER, layer))):
        with open(path, "rb", buffering=0) as file:
            source = file.read()
        digest.update(source)
        if path.endswith(".py"):
            imports.update(_IMPORT.findall(b"\n" + source))
    members = {b"%s.%s" % (module, name.strip()) for module, names in imports for name in names.split(b",")}
    return digest.digest(), members | {module for module, _ in imports}


def _sources(stem: str) -> Iterator[str]:
    if os.path.isfile(f"{stem}.py"):
        yield f"{stem}.py"
    for folder, below, names in os.walk(stem):
        below[:] = (name for name in below if name != "__pycache__")
        paths = (os.path.join(folder, name) for name in names)
        yield from (path for path in paths if os.path.getsize(path) < _LARGEST_SOURCE)
