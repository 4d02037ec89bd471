"""Telling the user's code from libraries, and naming a library's version without importing it."""

from __future__ import annotations

import re
import sys
from functools import cache
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path

from xxhash import xxh3_128

_OWN_FOLDER = Path(__file__).parents[2]
_OWN = _OWN_FOLDER.name
_INSTALLED = ("site-packages", "dist-packages")
_IMPORT = re.compile(rb"^[ \t]*(?:from|import) ([\w.]+)(?: import ([\w, ]+))?", re.MULTILINE)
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
    if place is not None and place.parent.name in _INSTALLED:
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
    owners = owners or [name for name in distributions if listed.search(_record(place.parent / name))]
    return " ".join(owners) or str(place.stat().st_mtime_ns)


@cache
def _distributions(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.glob("*.dist-info"))


def _record(distribution: Path) -> bytes:
    listing = distribution / "RECORD"
    return listing.read_bytes() if listing.exists() else b""


@cache
def _own_version(layer: str) -> str:
    """Go by a layer's source and by what it imports, so that an upgrade redoes only what it touched."""
    if layer in ("", "engine"):
        return ""
    version, imported = xxh3_128(), set()
    for file in sorted(_sources(layer)):
        source = file.read_bytes()
        version.update(source)
        for module, names in _IMPORT.findall(source):
            imported |= {module, *(b"%s.%s" % (module, name.strip()) for name in names.split(b","))}
    for first, _, rest in sorted(name.decode().partition(".") for name in imported):
        if first != _OWN and not rest and first not in sys.stdlib_module_names:
            version.update(repr(library_of(first)).encode())
    others = {name.decode().split(".")[1] for name in imported if name.startswith(b"%s." % _OWN.encode())}
    for other in sorted(others - {layer, "engine", ""}):
        version.update(b"".join(file.read_bytes() for file in sorted(_sources(other))))
    return version.hexdigest()


def _sources(layer: str) -> list[Path]:
    files = [*_OWN_FOLDER.glob(f"{layer}.py"), *(_OWN_FOLDER / layer).rglob("*.*")]
    return [file for file in files if file.suffix != ".pyc" and file.stat().st_size < _LARGEST_SOURCE]
