"""Saving a result that is more than one value: a whole stage's outputs, a fan-out, or a reason to skip."""

from __future__ import annotations

from collections.abc import Callable

import msgspec
from msgspec.structs import replace

from factloom.engine.files import File
from factloom.engine.notes import storable
from factloom.engine.reuse.checkpoints import pack, unpack
from factloom.engine.reuse.code import combine
from factloom.engine.values import FILE, PICKLE, PLAIN, UNIQUE, Ref, Saved, Shelf, decode, encode, loaded
from factloom.engine.work.tasks import Output

BUNDLE, PICKLED_BUNDLE, SKIP = "b", "q", "k"
UNSAFE = (PICKLE, PICKLED_BUNDLE)
"""The digests of saved results that hold a pickle start with these."""

Bundle = dict[str, Output]


def digest_of(output: Output) -> str:
    """Return a digest of a value, or of a collection's keys, values and troubles."""
    if output.contents is None:
        return output.ref[0] if output.ref else ""
    contents = output.contents
    return combine(*sorted([key + ref[0] for key, ref in contents.refs.items()]), *contents.troubles())


def bundle_digest(bundle: Bundle) -> str:
    """Return a digest of several outputs, which starts with UNIQUE if they cannot be saved."""
    kinds = {digest[0] for output in bundle.values() for digest, _ in _refs(output)}
    tag = UNIQUE if UNIQUE in kinds else PICKLED_BUNDLE if PICKLE in kinds else BUNDLE
    return tag + combine(*(name + digest_of(output) for name, output in sorted(bundle.items())))


def packed(bundle: Bundle, shelve: Callable[[Ref], Ref]) -> bytes:
    """Return a bundle as bytes, having moved its large values to the shelf."""

    def stored(ref: Ref) -> Ref:
        digest, data = shelve(loaded(ref))
        return digest, data.number if type(data) is Saved else data

    return pack(_mapped(bundle, stored))


def unpacked(ref: Ref, shelf: Shelf) -> Bundle:
    """Return a saved bundle. One whose digest promises no pickle is held to that."""

    def restored(inner: Ref) -> Ref:
        digest, data = inner
        if digest[0] == FILE:
            return digest, msgspec.convert(data, File)
        if digest[0] == PICKLE and ref[0][0] == BUNDLE:
            return encode(None)
        return digest, Saved(shelf, data) if type(data) is int else data

    return _mapped(unpack(loaded(ref)[1], Bundle), restored)


def skip_ref(reason: str) -> Ref:
    digest, data = encode(storable(reason))
    return SKIP + digest, data


def skip_reason(ref: Ref) -> str:
    return str(decode((PLAIN, loaded(ref)[1])))


def _refs(output: Output) -> list[Ref]:
    return list(output.contents.refs.values()) if output.contents else [output.ref] if output.ref else []


def _mapped(bundle: Bundle, change: Callable[[Ref], Ref]) -> Bundle:
    def changed(output: Output) -> Output:
        if output.contents is None:
            return replace(output, ref=output.ref and change(output.ref))
        refs = {key: change(ref) for key, ref in output.contents.refs.items()}
        return replace(output, contents=replace(output.contents, refs=refs))

    return {name: changed(output) for name, output in bundle.items()}
