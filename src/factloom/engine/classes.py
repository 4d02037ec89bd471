"""What a class declares, read alike before and after Python 3.14, which evaluates annotations late."""

import sys
from typing import Any


def own_members(kind: type) -> dict[str, Any]:
    """Return a class's members, less the function that makes its annotations."""
    return {name: member for name, member in vars(kind).items() if name != "__annotate_func__"}


def own_annotations(kind: type) -> dict[str, Any]:
    """Return a class's annotations, even if they name what is imported only for type checkers."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format, get_annotations

        return get_annotations(kind, format=Format.FORWARDREF)
    return dict(vars(kind).get("__annotations__", {}))
