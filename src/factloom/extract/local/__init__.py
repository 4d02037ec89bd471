"""The default extractor: a small model that ships with factloom and runs offline on one core.

A document is read window by window. The encoder tags each window's mentions, `names` decides which of them
are one entity, and the relater scores every pair of entities. Names are settled only at the end, so that a
mention carries the fullest name that the whole document gives it.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from factloom.extract.local.labels import PHRASE_NAMESPACE, RELATIONS
from factloom.records import Claim, Document, Mention

__all__ = [
    "DEFAULT_MIN_CONFIDENCE",
    "PHRASE_NAMESPACE",
    "RELATIONS",
    "SHIPPED",
    "LocalModel",
    "UnreadableLanguage",
]

SHIPPED = Path(__file__).parent / "model"
DEFAULT_MIN_CONFIDENCE = 0.5
"""Claims are yielded from somewhat below this, so that the choice can change without extracting again."""


class UnreadableLanguage(ValueError):  # noqa: N818
    """The text is in a language that the model was not trained on."""


class LocalModel:
    """The model in `folder`, or the shipped one."""

    def __init__(self, folder: Path | None = None) -> None:
        from factloom.extract.local.english import English

        self._english = English(folder or SHIPPED)

    def extract(self, document: Document) -> Iterator[Mention | Claim]:
        """Yield the document's mentions and claims. They depend on nothing but the document."""
        return self._english.extract(document)
