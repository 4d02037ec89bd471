"""What a function's compiled code does and names, apart from where its lines stand."""

from __future__ import annotations

import dis
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from types import CodeType
from typing import NamedTuple

from xxhash import xxh3_128_hexdigest

# These only mark lines or widen an argument, so they come and go with formatting.
_PADDING = frozenset({"NOP", "EXTENDED_ARG", "RESUME", "NOT_TAKEN"})
_LOOKUPS = frozenset({"LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"})
_ATTRIBUTES = frozenset({"LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR"})
_LOADS = _LOOKUPS | {"LOAD_ATTR", "LOAD_DEREF", "LOAD_FAST", "LOAD_FAST_BORROW"}


class Reading(NamedTuple):
    """A code object's digest, the global names that it looks up, every name in it, and its imports."""

    digest: str
    globals: tuple[str, ...]
    names: tuple[str, ...]
    imports: tuple[str, ...]
    passed: frozenset[str]
    """The names whose values it uses whole, and not only for an attribute."""


@lru_cache(4096)
def read(code: CodeType) -> Reading:
    """Read a code object, and those nested in it. The code that is loaded counts, not its file."""
    steps = [step for step in dis.get_instructions(code) if step.opname not in _PADDING]
    offsets = [step.offset for step in steps]
    inner = [read(constant) for constant in code.co_consts if isinstance(constant, CodeType)]
    arguments = code.co_argcount + code.co_kwonlyargcount
    shape = (code.co_argcount, code.co_varnames[:arguments], _handlers(code, offsets))
    text = repr((shape, [part for step in steps for part in _described(step, offsets, code)]))
    looked_up = [step.argval for step in steps if step.opname in _LOOKUPS]
    imports = [_imported(steps, index) for index, step in enumerate(steps) if step.opname == "IMPORT_NAME"]
    return Reading(
        xxh3_128_hexdigest(text.encode(errors="backslashreplace")),
        tuple(sorted({*looked_up, *(name for one in inner for name in one.globals)})),
        tuple(sorted({*code.co_names, *(name for one in inner for name in one.names)})),
        tuple(sorted({*imports, *(name for one in inner for name in one.imports)})),
        frozenset(_passed(steps)).union(*(one.passed for one in inner)),
    )


def _passed(steps: list[dis.Instruction]) -> Iterator[str]:
    for step, following in pairwise(steps):
        if step.opname in _LOADS and following.opname not in _ATTRIBUTES:
            yield step.argval


def _described(step: dis.Instruction, offsets: list[int], code: CodeType) -> list[object]:
    if step.opcode in dis.hasjrel:
        return [(step.opname, bisect_left(offsets, step.argval))]
    if step.opname.count("_FAST") == 2:  # two instructions, fused because they share a line
        first, second = step.opname.replace("_BORROW", "").split("_FAST")[:2]
        return [(f"{first}_FAST", step.argval[0]), (f"{second[1:]}_FAST", step.argval[1])]
    if step.opname == "KW_NAMES":  # Python 3.11 leaves this one unresolved
        return [(step.opname, code.co_consts[step.arg or 0])]
    return [(step.opname.replace("_BORROW", ""), _constant(step.argval))]


def _constant(value: object) -> object:
    if isinstance(value, CodeType):
        return read(value).digest
    return sorted(map(repr, value)) if isinstance(value, frozenset) else value


def _handlers(code: CodeType, offsets: list[int]) -> list[tuple[int, int]]:
    """Return each instruction that a `try` or a `with` guards, with its handler."""
    entries = dis.Bytecode(code).exception_entries  # type: ignore[attr-defined]
    return [
        (index, bisect_left(offsets, entry.target))
        for entry in entries
        for index in range(bisect_left(offsets, entry.start), bisect_left(offsets, entry.end))
    ]


def _imported(steps: list[dis.Instruction], index: int) -> str:
    level: int = steps[index - 2].argval
    return "." * level + str(steps[index].argval)
