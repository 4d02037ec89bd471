"""The settings of a language model. The endpoint and the key are not among them: see `endpoint`."""

from __future__ import annotations

from typing import Annotated

from msgspec import Meta, Struct

Price = Annotated[float, Meta(ge=0)]


class LanguageModel(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Which model to ask, and how. Prices are for a million tokens. docs/language-model.md has each field."""

    model: str | None = None
    max_tokens: Annotated[int, Meta(gt=0)] = 4096
    reasoning_effort: str | None = None
    timeout: Annotated[float, Meta(gt=0)] = 300
    concurrency: Annotated[int, Meta(gt=0, le=256)] = 4
    retries: Annotated[int, Meta(ge=0, le=20)] = 5
    input_price: Price | None = None
    output_price: Price | None = None
    sample: bool = False

    def cost(self, input_tokens: float, output_tokens: float) -> float | None:
        """Return what the tokens cost, if both prices are known."""
        if self.input_price is None or self.output_price is None:
            return None
        return (input_tokens * self.input_price + output_tokens * self.output_price) / 1e6
