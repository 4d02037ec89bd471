"""Where documents come from: folders, archives, mail, the web, databases and object stores."""

from factloom.sources.contents import ROWS
from factloom.sources.copies import copy_of, erase_copies
from factloom.sources.copy_files import CopiedFile
from factloom.sources.errors import SourceError
from factloom.sources.gathering import gather, keys_of, was_reached
from factloom.sources.options import WebOptions
from factloom.sources.rules import Rules
from factloom.sources.selection import Selection, lineage
from factloom.sources.specs import Source, SourceSpec, canonical, key_of, problem

__all__ = [
    "ROWS",
    "CopiedFile",
    "Rules",
    "Selection",
    "Source",
    "SourceError",
    "SourceSpec",
    "WebOptions",
    "canonical",
    "copy_of",
    "erase_copies",
    "gather",
    "key_of",
    "keys_of",
    "lineage",
    "problem",
    "was_reached",
]
