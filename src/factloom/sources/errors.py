"""The ways in which a source gives nothing. They differ in what becomes of the facts that it once gave."""

from factloom.sources.options import MIB


class SourceError(Exception):
    """A source cannot be used as it is. The message gives the cause and the way out."""

    expected = True
    passing = False

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status  # of the HTTP response, if one was the cause


class UnreachableError(SourceError):
    """A source cannot be reached for now, which says nothing about what it holds. Its facts stay."""

    passing = True


class BusyError(UnreachableError):
    """A fault that may be over in a moment, so the request is made again."""


def too_large(limit: int) -> SourceError:
    """Return the error for a document of more bytes than the limit."""
    size = f"{limit / MIB:,.0f} MiB" if limit >= 10 * MIB else f"{limit:,} bytes"
    return SourceError(f"It is over the limit of {size} for one file. Split it, or raise `max_bytes`.")
