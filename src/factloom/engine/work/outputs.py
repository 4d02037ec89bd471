"""From what a stage returns or raises to what the scheduler is told, and back to what a stage is given."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sized
from contextlib import suppress
from types import GeneratorType
from typing import Any

from msgspec.structs import replace

from factloom.engine.errors import FatalError, flag
from factloom.engine.items import Items
from factloom.engine.notes import storable, warn
from factloom.engine.retry import RetryPolicy, is_passing, least_wait
from factloom.engine.stage import Stage, StageResult
from factloom.engine.values import Ref, decode, encode, unique
from factloom.engine.work.tasks import Fault, Output

_ENGINE = os.path.dirname(os.path.dirname(__file__))
LONGEST_MESSAGE, LONGEST_TRACEBACK = 2_000, 10_000


def value_of(output: Output) -> Any:
    """Return a new copy of an output's value, or a lazy view of its collection."""
    return decode(output.ref) if output.ref else Items.of(output.contents.encoded)  # type: ignore[union-attr]


def output_of(value: Any, structs: tuple[type, ...] = ()) -> Output:
    """Turn a value or a collection into bytes."""
    if isinstance(value, Items):
        contents = value.contents.encoded(structs)
        return Output(contents=contents, size=len(contents.refs))
    is_collection = (
        isinstance(value, Sized) and not isinstance(value, str | bytes) and getattr(value, "ndim", None) != 0
    )
    return Output(encode(value, structs), size=len(value) if is_collection else None)


def shared_output_of(name: str, value: Any, structs: tuple[type, ...] = ()) -> Output:
    """As `output_of`, but a value that cannot be saved, such as a connection, is handed on as it is."""
    try:
        return output_of(value, structs)
    except Exception as error:  # pickling runs the user's own __reduce__, which may raise anything
        warn(f"{name!r} cannot be saved ({error}), so what makes or uses it runs every time.")
    if not isinstance(value, Items):
        return Output(unique(value))
    refs = {key: ref if ref[0] else _held(ref[1].value, structs) for key, ref in value.contents.refs.items()}
    return Output(contents=replace(value.contents, refs=refs).encoded(), size=len(refs))


def settled(value: Any) -> Any:
    """Return a generator's values as a list, since it could be read only once."""
    return list(value) if type(value) is GeneratorType else value


def _held(value: Any, structs: tuple[type, ...]) -> Ref:
    try:
        return encode(value, structs)
    except Exception:
        return unique(value)


def named_values(stage: Stage, returned: Any) -> Mapping[str, Any]:
    """Check what the `run` of a subclass returned against the outputs that it declared."""
    values = returned.outputs if isinstance(returned, StageResult) else {} if returned is None else returned
    if not isinstance(values, Mapping) or isinstance(values, Items):
        raise FatalError(f"run() must return StageResult(outputs={{...}}), not a {type(returned).__name__}.")
    if not values and not stage.each:
        return dict.fromkeys(stage.outputs(), Items())
    if not all(isinstance(name, str) for name in values):
        raise FatalError(f"run() must return its outputs by name, not by {list(values)[:3]}.")
    if missing := [name for name in stage.outputs() if name not in values]:
        raise FatalError(f"It declares the output {missing[0]!r}, but returned {sorted(values)}.")
    return values


def fault_of(error: BaseException, policy: RetryPolicy) -> Fault:
    """Describe an exception."""
    expected, name, text = flag(error, "expected"), type(error).__name__, ""
    with suppress(Exception):  # it runs the user's own __str__
        text = str(error)
    message = (text or name) if expected else f"{name}: {text}".removesuffix(": ")
    return Fault(
        message=storable(message)[:LONGEST_MESSAGE],
        traceback=None if expected else storable(_traceback(error))[-LONGEST_TRACEBACK:],
        passing=is_passing(error),
        retry=policy.covers(error),
        wait=least_wait(error),
        fatal=flag(error, "fatal"),
        stop=flag(error, "stop"),
        for_want_of_data=isinstance(error, ArithmeticError | LookupError | ValueError | StopIteration),
    )


def _traceback(error: BaseException) -> str:
    from traceback import format_exception

    frames = error.__traceback__
    while frames and frames.tb_next and frames.tb_frame.f_code.co_filename.startswith(_ENGINE):
        frames = frames.tb_next
    return "".join(format_exception(type(error), error, frames))
