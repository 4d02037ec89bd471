"""The ways in which a source gives nothing. They differ in what becomes of the facts that it once gave."""


class SourceError(Exception):
    """A source cannot be used as it is. The message gives the cause and the way out."""


class UnreachableError(SourceError):
    """A source cannot be reached for now, which says nothing about what it holds. Its facts stay."""


class GoneError(SourceError):
    """A source's server says that it does not exist. Its facts are retracted."""
