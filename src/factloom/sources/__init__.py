"""Where documents come from: folders, archives, mail, the web, databases and object stores."""

from factloom.sources.errors import SourceError
from factloom.sources.options import WebOptions
from factloom.sources.specs import Source, SourceSpec, canonical, key_of, problem

__all__ = ["Source", "SourceError", "SourceSpec", "WebOptions", "canonical", "key_of", "problem"]
