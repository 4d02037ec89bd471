"""Fingerprints of code and of values.

A value is hashed as a pickle in which sets are sorted and code stands by name. Each function and class
that it names is a *part*, hashed in turn with the globals, closures and defaults that it reaches.
A library is one part: its version.
"""

from __future__ import annotations

import pickle
import sys
from _thread import LockType, RLock, _local
from collections.abc import Callable
from functools import cached_property, lru_cache, partialmethod, singledispatchmethod
from importlib import import_module
from importlib.util import resolve_name
from types import FunctionType, MappingProxyType, ModuleType, SimpleNamespace
from typing import Any

from xxhash import xxh3_128, xxh3_128_hexdigest

from factloom.engine.classes import own_annotations, own_members
from factloom.engine.reuse import bytecode
from factloom.engine.reuse.bytecode import Reading
from factloom.engine.reuse.libraries import library_of

MEMOISED = type(lru_cache(len))
_LOCKS = (LockType, RLock, _local)
_CODE = (FunctionType, type, ModuleType, MEMOISED)
_NOTHING = Reading("", (), (), (), frozenset())
_PLAIN = frozenset({str, int, float, bool, bytes, type(None), list, tuple, dict})
_DUNDER_DATA = frozenset(
    {"__doc__", "__slots__", "__struct_fields__", "__struct_defaults__", "__pydantic_fields__"}
)


class UnhashableError(Exception):
    """Something that code reaches has no content to hash, such as an open connection."""


def combine(*texts: str) -> str:
    """Return one digest for several texts."""
    return xxh3_128_hexdigest("\0".join(texts).encode(errors="surrogatepass"))


def digest(value: object) -> str:
    """Return a digest that equal values share, in any process."""
    return _digest(value, code_digest)


@lru_cache(1024)
def code_digest(code: object) -> str:
    """Return a digest of a function or a class, with all that it reaches. A run starts by clearing these."""
    fingerprint = Fingerprint({"": code})
    if fingerprint.problem:
        raise UnhashableError(fingerprint.problem)
    return fingerprint.digest


def shallow_digest(value: object) -> str:
    """Return a digest of a value in which code counts by its name alone."""
    return _digest(value, lambda code: getattr(code, "__qualname__", code.__name__))


class Fingerprint:
    """All that some named values reach. The package `home` is read as the user's code, even if installed."""

    def __init__(self, roots: dict[str, object], home: str = "") -> None:
        self.parts: dict[str, str] = {}
        self.problem: str | None = None
        self.classes: list[type] = []
        self.bindings: dict[tuple[str, str], object] = {}
        """The globals of the user's modules that were reached."""
        self._home = "" if home.startswith("factloom.engine") else home
        self._labels: dict[int, str] = {}
        self._reached: list[Any] = []
        for label, value in roots.items():
            self._add(label, value)
        for code in self._reached:  # it grows as we go
            self._add(self._labels[id(code)], self._content(code))

    @property
    def digest(self) -> str:
        return combine(*(text for part in sorted(self.parts.items()) for text in part))

    def _add(self, label: str, value: object) -> None:
        try:
            self.parts[label] = _digest(value, self._label)
        except Exception as error:  # pickling runs the user's own __reduce__, which may raise anything
            self.parts[label] = ""
            self.problem = self.problem or f"`{label}` cannot be hashed ({error})"

    def _label(self, code: Any) -> str:
        if id(code) in self._labels:
            return self._labels[id(code)]
        module = module_of(code)
        name = module if isinstance(code, ModuleType) else _qualified(module, code.__qualname__)
        if self._is_library(module) and not _holds_state(code):
            return name
        label = name if name not in self.parts else f"{name} ({len(self._labels)})"
        self.parts[label], self._labels[id(code)] = "", label
        self._reached.append(code)
        return label

    def _is_library(self, module: str) -> bool:
        if self._home and f"{module}.".startswith(f"{self._home}."):
            return False
        library = library_of(module)
        if library is not None:
            self.parts[library[0]] = library[1]
        return library is not None

    def _content(self, code: Any) -> object:
        if isinstance(code, ModuleType):
            return self._members(code, [name for name in sorted(vars(code)) if not name.startswith("__")])
        if isinstance(code, type):
            self.classes.append(code)
            return code.__bases__, _class_members(code)
        return code.__wrapped__ if isinstance(code, MEMOISED) else self._function(code)

    def _function(self, function: FunctionType) -> object:
        reading, scope = bytecode.read(function.__code__), function.__globals__
        closure = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        cells = [self._narrowed(name, _contents(cell), reading) for name, cell in closure]
        module = scope.get("__name__", "")
        if self._is_library(module):  # a decorator's wrapper: the user's function is in its closure
            wrapped = [cell for cell in cells if isinstance(cell, (*_CODE, str, int, float, tuple))]
            return wrapped, getattr(function, "__wrapped__", None), dict(getattr(function, "registry", {}))
        found = [
            self._global(module, name, scope[name], reading) for name in reading.globals if name in scope
        ]
        imported = [self._import(name, scope.get("__package__"), reading) for name in reading.imports]
        defaults = function.__defaults__, function.__kwdefaults__
        attributes = [one for one in sorted(vars(function).items()) if not one[0].startswith("__")]
        return reading.digest, *defaults, cells, found, imported, *attributes

    def _global(self, module: str, name: str, value: object, reading: Reading) -> object:
        if name.startswith("__"):  # such as __file__, which moves with the project
            return name
        if isinstance(value, ModuleType):
            others = tuple(other for other in reading.names if other != name)
            return self._narrowed(name, value, reading._replace(names=others))
        self.bindings[module, name] = value
        if isinstance(value, _CODE):
            return value
        if callable(value) and isinstance(home := getattr(value, "__module__", None), str):
            self._is_library(home)  # a compiled function is pickled by name, and brings no version with it
        label = _qualified(module, name)
        if label not in self.parts:
            self._add(label, value)
        return label

    def _narrowed(self, name: str, value: object, reading: Reading) -> object:
        """Of a module of the user's, keep only the members that the code names, unless it hands it on."""
        if not isinstance(value, ModuleType) or self._is_library(value.__name__):
            return value
        if name in reading.passed or "getattr" in reading.names:
            return value
        return self._members(value, [one for one in reading.names if one in vars(value)], reading)

    def _members(self, module: ModuleType, chosen: list[str], reading: Reading = _NOTHING) -> object:
        return [(name, self._global(module.__name__, name, vars(module)[name], reading)) for name in chosen]

    def _import(self, name: str, package: str | None, reading: Reading) -> object:
        """Follow an import inside a function. A library is not loaded for it."""
        names = reading.names
        try:
            name = resolve_name(name, package)
            if self._is_library(name):
                return [self._is_library(f"{name}.{member}") for member in names if "." not in name]
            module = import_module(name)
            module = __import__(name, fromlist=names) if hasattr(module, "__path__") else module
            return self._narrowed(name.rpartition(".")[2], module, reading)
        except Exception:  # the stage meets the same error when it runs, and fails there
            return name


def module_of(code: Any) -> str:
    """Return the name of the module in which a function, a class or a module was written."""
    if isinstance(code, ModuleType):
        return code.__name__
    return str(code.__globals__.get("__name__", "") if isinstance(code, FunctionType) else code.__module__)


def _qualified(module: str, name: str) -> str:
    name = name.replace(".<locals>", "")
    return name if module == "__main__" else f"{module}.{name}"


def _holds_state(code: object) -> bool:
    return isinstance(code, FunctionType) and code.__closure__ is not None


def _contents(cell: Any) -> object:
    try:
        return cell.cell_contents
    except ValueError:
        return None


def _class_members(kind: type) -> list[tuple[str, object]]:
    members: list[tuple[str, object]] = [("__annotations__", repr(own_annotations(kind)))]
    for name, member in sorted(own_members(kind).items()):
        if isinstance(member, staticmethod | classmethod):
            members.append((name, member.__func__))
        elif isinstance(member, property):
            members.append((name, (member.fget, member.fset)))
        elif isinstance(member, cached_property):
            members.append((name, member.func))
        elif isinstance(member, singledispatchmethod | partialmethod):
            members.append((name, vars(member)))
        elif name == "_member_map_":  # an enum's members may be pickled by name alone
            members.append((name, {key: one.value for key, one in member.items()}))
        elif isinstance(member, FunctionType) or name in _DUNDER_DATA or _is_data(name, member):
            members.append((name, member))
    return members


def _is_data(name: str, member: object) -> bool:
    """Tell the user's own class attributes from those that Python and class builders add."""
    added = name.startswith(("__", "_abc_")) or (name.startswith("_") and name.endswith("_"))
    return not added and not (
        hasattr(member, "__get__") and type(member).__module__ in sys.stdlib_module_names
    )


def _digest(value: object, name: Callable[[Any], str]) -> str:
    try:
        return _Hasher(name, shared=False).hash(value)
    except (ValueError, RecursionError):  # it holds a cycle
        return _Hasher(name, shared=True).hash(value)


class _Hasher(pickle.Pickler):
    def __init__(self, name: Callable[[Any], str], shared: bool) -> None:
        self._hash, self._name = xxh3_128(), name
        super().__init__(SimpleNamespace(write=self._hash.update), 5)
        self.fast = not shared  # so that equal values hash alike, whether or not they are one object

    def hash(self, value: object) -> str:
        self.dump(value)
        return self._hash.hexdigest()

    def persistent_id(self, value: Any) -> object:
        if type(value) in _PLAIN:
            return None
        if isinstance(value, set | frozenset):
            return "set", sorted(_digest(member, self._name) for member in value)
        if isinstance(value, _CODE):
            return self._name(value)
        if hasattr(type(value), "__fingerprint__"):
            return "own", value.__fingerprint__()
        if isinstance(value, MappingProxyType):
            return "view", dict(value)
        if value is sys.stdout or value is sys.stderr:
            return "stream"
        return "lock" if isinstance(value, _LOCKS) else None
