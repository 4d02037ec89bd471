"""What a user can set about fetching."""

from typing import Annotated

from msgspec import Meta, Struct

MIB = 1 << 20


class WebOptions(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How to fetch. `rate` is requests a second to one host, and times are in seconds."""

    rate: Annotated[float, Meta(gt=0)] = 4
    timeout: Annotated[float, Meta(gt=0)] = 30
    retries: Annotated[int, Meta(ge=0)] = 3
    max_redirects: Annotated[int, Meta(ge=0)] = 10
    max_links: Annotated[int, Meta(gt=0)] = 100_000
    robots: bool = True
    watch_interval: Annotated[float, Meta(gt=0)] = 300
