"""Values as the engine holds them: a digest, and bytes or a way to get them.

A digest's first letter says how the bytes are read, so a stage can refuse a saved pickle without opening it.
"""

from __future__ import annotations

import io
import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import chain
from typing import Any, NamedTuple, Protocol

import msgspec
from xxhash import xxh3_64_digest, xxh3_128_hexdigest

from factloom.engine.errors import CheckpointError
from factloom.engine.notes import running
from factloom.engine.reuse.code import UnhashableError, code_digest, digest

PLAIN, STRUCT, PICKLE, FILE, UNIQUE = "m", "s", "p", "f", "u"
SCALARS = frozenset({str, bytes, int, float, bool, type(None)})
_CHECK = 8

Ref = tuple[str, Any]
"""A digest, with the value's bytes, a `Saved`, a `Live`, or a `File`, which stands for itself."""

classes: dict[str, type] = {}
"""The classes that the stages reach. Values name them, so a script's class is the same in all runs."""

_adopting: ContextVar[bool] = ContextVar("adopting", default=False)


class Shelf(Protocol):
    def load(self, number: int, digest: str) -> bytes: ...


class Saved(NamedTuple):
    """Bytes that are too large to keep in memory."""

    shelf: Shelf
    number: int


class Live(NamedTuple):
    """A value that has not been turned into bytes."""

    value: Any


def class_name(kind: type) -> str:
    return f"{kind.__module__}:{kind.__qualname__}"


@contextmanager
def adopting_classes() -> Iterator[None]:
    """Add the script's classes in what is encoded to `classes`. That must be before any job is sent off."""
    token = _adopting.set(True)
    try:
        yield
    finally:
        _adopting.reset(token)


def encode(value: Any, structs: tuple[type, ...] = ()) -> Ref:
    """Turn a value into bytes. Scalars, flat lists and dicts, and the Struct classes named need no pickle."""
    kind: Any = type(value)
    try:
        if kind in SCALARS or _is_flat(value):
            body = msgspec.msgpack.encode(value)
            return PLAIN + xxh3_128_hexdigest(body), sealed(body)
        if kind in structs and _decoder(kind).decode(packed := msgspec.msgpack.encode(value)) == value:
            body = class_name(kind).encode() + b"\n" + packed
            return STRUCT + xxh3_128_hexdigest(code_digest(kind).encode() + body), sealed(body)
    except (OverflowError, TypeError, ValueError, msgspec.MsgspecError):
        pass  # a huge integer, a lone surrogate, or a field that breaks its type
    body = _pickled(value)
    try:
        return PICKLE + digest(value), sealed(body)
    except (UnhashableError, pickle.PicklingError, TypeError, AttributeError, RecursionError):
        return PICKLE + xxh3_128_hexdigest(body), sealed(body)


def _is_flat(value: Any) -> bool:
    """Return whether a value is a list or a dict of scalars, which msgpack gives back exactly."""
    if type(value) is dict:
        return SCALARS.issuperset(map(type, chain(value, value.values())))
    return type(value) is list and SCALARS.issuperset(map(type, value))


def unique(value: object) -> Ref:
    """Hold a value that cannot be saved, under a digest that nothing else has."""
    return UNIQUE + os.urandom(16).hex(), Live(value)


def decode(ref: Ref) -> Any:
    """Return a value. Each call gives a new copy, so no stage can change what another reads."""
    name, data = loaded(ref)
    if type(data) is not bytes:
        return data.value if type(data) is Live else data
    body = opened(data)
    if name[0] == PLAIN:
        return msgspec.msgpack.decode(body)
    if name[0] == PICKLE:
        return pickle.loads(body)
    end = data.index(b"\n", _CHECK)
    return _decoder(classes[data[_CHECK:end].decode()]).decode(body[end + 1 - _CHECK :])


def loaded(ref: Ref) -> Ref:
    """Return a reference that holds its own bytes."""
    name, data = ref
    return (name, data.shelf.load(data.number, name)) if type(data) is Saved else ref


def sealed(body: bytes) -> bytes:
    """Put a checksum before bytes."""
    return xxh3_64_digest(body) + body


def is_intact(data: object) -> bool:
    return isinstance(data, bytes) and xxh3_64_digest(memoryview(data)[_CHECK:]) == data[:_CHECK]


def opened(data: bytes) -> memoryview:
    """Return sealed bytes without their checksum."""
    if not is_intact(data):
        raise CheckpointError("A saved result is corrupt. Run again with --force, or delete checkpoints.db.")
    return memoryview(data)[_CHECK:]


@cache
def _decoder(kind: type) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(kind)


def _known_class(name: str) -> type:
    return classes[name]


def _is_scripts(kind: type) -> bool:
    """Return whether a class is the one that the script or the notebook now has under its name."""
    return kind.__module__ == "__main__" and vars(sys.modules["__main__"]).get(kind.__qualname__) is kind


def _pickled(value: object) -> bytes:
    buffer = io.BytesIO()
    _pickler()(buffer, 5).dump(value)
    return buffer.getvalue()


@cache
def _pickler() -> type[pickle.Pickler]:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, obj: object) -> Any:
            if isinstance(obj, type):
                if classes.get(name := class_name(obj)) is not obj and _adopting.get() and _is_scripts(obj):
                    classes[name] = obj
                if classes.get(name) is obj:
                    return _known_class, (name,)
            elif hasattr(type(obj), "__file_item__") and (notes := running()):
                notes.held = obj.location  # type: ignore[attr-defined]
            return super().reducer_override(obj)

    return Pickler
