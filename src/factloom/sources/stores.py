"""Object stores, through fsspec."""

from __future__ import annotations


def unknown_scheme(scheme: str) -> str | None:
    """Return why URLs of this scheme cannot be read, if they cannot."""
    return f"{scheme}:// is not a scheme that factloom reads. Use a path or an http(s) URL."
