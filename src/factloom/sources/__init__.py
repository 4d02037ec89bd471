"""Where documents come from: folders, archives, mail, the web, databases and object stores."""

from factloom.sources.copies import ROWS, Copy, erase_copies
from factloom.sources.errors import SourceError
from factloom.sources.gathering import gather, keys_of, was_reached
from factloom.sources.options import WebOptions
from factloom.sources.rules import Rules
from factloom.sources.selection import Selection
from factloom.sources.specs import Source, SourceSpec, canonical, key_of, problem

__all__ = [
    "ROWS",
    "Copy",
    "Rules",
    "Selection",
    "Source",
    "SourceError",
    "SourceSpec",
    "WebOptions",
    "canonical",
    "erase_copies",
    "gather",
    "key_of",
    "keys_of",
    "problem",
    "was_reached",
]
