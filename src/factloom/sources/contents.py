"""What one file, URL, table or object gave."""

from msgspec import Struct, field

ROWS = "application/vnd.factloom.rows"
"""The media type of a query's result: a JSON array on each line, of which the first names the columns."""


class Copy(Struct, frozen=True, array_like=True):
    """Bytes that the workspace holds. `name` and `media_type` tell their format."""

    name: str
    digest: str
    media_type: str | None = None


class Contents(Struct, omit_defaults=True):
    """What one file, URL, table or object gave, by key.

    `stamp` tells whether the thing has changed since, and `rules` whether the way to unpack it has.
    `in_place` marks a local file that is itself a document. `links` are a sitemap's or a feed's.
    """

    stamp: tuple[str, ...] = ()
    rules: str = ""
    copies: dict[str, Copy] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    in_place: bool = False
    links: tuple[str, ...] = ()
    private: bool = False
