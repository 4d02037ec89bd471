"""Sending a job to a fresh interpreter, so that it runs the very code that was fingerprinted.

Modules that it can import go by name, and the rest, `__main__` among them, by value.
"""

from __future__ import annotations

import io
import marshal
import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, lru_cache, singledispatch
from importlib import import_module
from importlib.machinery import SourceFileLoader
from threading import Lock, RLock, local
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
from msgspec import Struct, defstruct, field
from msgspec.structs import fields, replace

from factloom.engine import values
from factloom.engine.classes import own_members
from factloom.engine.errors import FatalError
from factloom.engine.reuse import bytecode
from factloom.engine.reuse.code import MEMOISED, module_of, shallow_digest
from factloom.engine.reuse.libraries import library_of
from factloom.engine.stage import Wrapped, body_of
from factloom.engine.work.tasks import Job, Output

_NEW_LOCKS = {type(Lock()): Lock, type(RLock()): RLock, local: local}
_STRUCT_OPTIONS = ("frozen", "order", "array_like", "tag", "tag_field")
_DISPATCHING = singledispatch(len).__code__  # type: ignore[attr-defined]
_registering = Lock()


class Binding(Struct):
    """A global of an imported module as the run sees it, which is not always as its file leaves it."""

    module: str
    name: str
    digest: str
    value: bytes | None


def pack(job: Job, remote: bool = False) -> bytes:
    """Return a job as bytes. A `remote` machine has the libraries, and none of the user's modules."""
    reached = {module for module, _ in job.bindings} | {module_of(body_of(job.stage))}
    reached |= {kind.__module__ for kind in list(values.classes.values())}
    by_name = {name for name in reached if (library_of(name) if remote else is_importable(name))}
    with _by_value([sys.modules[name] for name in reached - by_name if name in sys.modules]):
        bindings = [_binding(*key, value) for key, value in job.bindings.items() if key[0] in by_name]
        bare = replace(job, bindings={}, whole={name: _loaded(output) for name, output in job.whole.items()})
        try:
            return _dumps((bare, _shippable(values.classes), list(filter(None, bindings))))
        except Exception as error:
            advice = "Make that a @resource, or set threads=True."
            raise FatalError(f"It cannot be sent to a worker process: {error}. {advice}") from error


def unpack(data: bytes) -> Job:
    """Return a job, with the globals that it reaches as they are where it came from."""
    job, classes, bindings = pickle.loads(data)
    values.classes.update(classes)
    for binding in bindings:
        module = import_module(binding.module)
        if _state(getattr(module, binding.name, None)) == binding.digest:
            continue
        if binding.value is None:
            raise FatalError(
                f"{module.__file__} has changed since it was imported. Reload it, or start again."
            )
        setattr(module, binding.name, pickle.loads(binding.value))
    return job  # type: ignore[no-any-return]


def _loaded(output: Output) -> Output:
    return replace(output, ref=values.loaded(output.ref)) if output.ref else output


def _shippable(classes: dict[str, type]) -> dict[str, type]:
    """Leave out the classes of other stages that cannot travel."""
    kept = {}
    for name, kind in list(classes.items()):
        with suppress(Exception):
            _dumps(kind)
            kept[name] = kind
    return kept


def _binding(module: str, name: str, value: object) -> Binding | None:
    with suppress(Exception):  # what cannot be sent is left as the import makes it
        by_name = _is_found(value) and getattr(value, "__module__", "") == module
        if not library_of(module) and (not by_name or isinstance(value, FunctionType)):
            return Binding(module, name, _state(value), None if by_name else _dumps(value))
    return None


def _state(value: object) -> str:
    return bytecode.read(value.__code__).digest if isinstance(value, FunctionType) else shallow_digest(value)


def _is_found(code: Any) -> bool:
    """Return whether another process would find something under its own name."""
    module, name = getattr(code, "__module__", ""), getattr(code, "__qualname__", "")
    by_value = module in cloudpickle.list_registry_pickle_by_value()
    return getattr(sys.modules.get(module), name, None) is code and not by_value and is_importable(module)


def is_importable(name: str) -> bool:
    """Return whether a plain import in another process would give a module as it is here."""
    if name == "__main__" or name not in sys.modules:
        return False
    if library_of(name):
        return True
    # A loader of another kind, such as pytest's, gives code that a plain import would not.
    top = name.partition(".")[0]
    known = getattr(sys.modules.get(top), "__spec__", None)
    found = next(filter(None, (finder.find_spec(top, None) for finder in sys.meta_path)), None)
    plain = type(getattr(sys.modules[name], "__loader__", None)) is SourceFileLoader
    return plain and found is not None and known is not None and found.origin == known.origin


@contextmanager
def _by_value(modules: list[ModuleType]) -> Iterator[None]:
    with _registering:
        added = [
            module for module in modules if module.__name__ not in cloudpickle.list_registry_pickle_by_value()
        ]
        for module in added:
            cloudpickle.register_pickle_by_value(module)
        try:
            yield
        finally:
            for module in added:
                cloudpickle.unregister_pickle_by_value(module)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """cloudpickle, and what scripts often hold that it cannot send by value."""

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, Wrapped) and _is_found(obj):
            return getattr, (sys.modules[obj.__module__], obj.__qualname__)
        if isinstance(obj, MEMOISED) and not _is_found(obj):
            return _memoised, (obj.__wrapped__, obj.cache_parameters())
        if isinstance(obj, FunctionType) and obj.__code__ is _DISPATCHING and not _is_found(obj):
            registry = dict(vars(obj)["registry"])
            return singledispatch, (registry[object],), registry, None, None, _register
        if isinstance(obj, CodeType):  # cloudpickle drops the file's name, which tracebacks need
            return marshal.loads, (marshal.dumps(obj),)
        if isinstance(obj, cached_property):
            return cached_property, (obj.func,), {"attrname": obj.attrname}
        if type(obj) in _NEW_LOCKS:
            return _NEW_LOCKS[type(obj)], ()
        if (
            isinstance(obj, type)
            and issubclass(obj, Struct)
            and not library_of(obj.__module__)
            and not _is_found(obj)
        ):
            return _struct_by_value(obj)
        return super().reducer_override(obj)


def _struct_by_value(kind: type[Struct]) -> tuple[Any, ...]:
    options = {name: getattr(kind.__struct_config__, name) for name in _STRUCT_OPTIONS}
    options |= {"bases": kind.__bases__, "module": kind.__module__}
    declared = [
        (f.name, f.type, {"default": f.default, "default_factory": f.default_factory}) for f in fields(kind)
    ]
    members = {
        name: one for name, one in own_members(kind).items() if isinstance(one, FunctionType | property)
    }
    return _struct, (kind.__qualname__, declared, options), members, None, None, _set_members


def _struct(name: str, declared: list[tuple[Any, ...]], options: dict[str, Any]) -> type:
    known = values.classes.get(f"{options['module']}:{name}")
    specs = [(key, kind, field(**defaults)) for key, kind, defaults in declared]
    return known or defstruct(name.rpartition(".")[2], specs, namespace={"__qualname__": name}, **options)


def _set_members(kind: type, members: dict[str, object]) -> None:
    for name, member in members.items():
        setattr(kind, name, member)


def _memoised(function: FunctionType, parameters: dict[str, Any]) -> object:
    return lru_cache(**parameters)(function)


def _register(function: Any, registry: dict[type, FunctionType]) -> None:
    for kind, implementation in registry.items():
        function.register(kind, implementation)


def _dumps(value: object) -> bytes:
    buffer = io.BytesIO()
    _Pickler(buffer, 5).dump(value)
    return buffer.getvalue()
