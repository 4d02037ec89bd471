"""Bytes to `Document`, a module per format. Each format's library is imported on first use."""

from factloom.readers.errors import NoTextError, UnreadableError
from factloom.readers.formats import skip_reason
from factloom.readers.options import ReadOptions, register_reader
from factloom.readers.reading import read

__all__ = ["NoTextError", "ReadOptions", "UnreadableError", "read", "register_reader", "skip_reason"]
