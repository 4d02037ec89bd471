"""The default extractor: a small model that ships with factloom and runs offline on one core.

English is read window by window. The encoder tags each window's mentions, `Names` decides which of them
are one entity, `links` scores every pair of entities, and `support` holds those scores to the words. Names
are settled only at the end, so that a mention carries the name that the whole document gives it. Chinese
yields names and dates alone.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from factloom.extract.labels import PHRASE_NAMESPACE, RELATIONS
from factloom.extract.local.languages import CHINESE, ENGLISH, FOREIGN, by_language, size
from factloom.extract.prose import prose_blocks
from factloom.records import Claim, Document, Mention

if TYPE_CHECKING:
    from factloom.extract.local.chinese import Chinese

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

_WAY_OUT = "The local model reads only those. Use --preset standard, or list terms that the text holds."


class UnreadableLanguage(ValueError):  # noqa: N818
    """The text is in a language that the model was not trained on."""

    skip = expected = True


class LocalModel:
    """The model in `folder`, or the shipped one."""

    def __init__(self, folder: Path | None = None) -> None:
        from factloom.extract.local.english import English

        self._folder = folder or SHIPPED
        self._english = English(self._folder)

    @cached_property
    def _chinese(self) -> Chinese:
        from factloom.extract.local.chinese import Chinese

        return Chinese(self._folder)

    def extract(
        self, document: Document, known: Sequence[Mention] = (), warn: Callable[[str], None] | None = None
    ) -> Iterator[Mention | Claim]:
        """Yield the document's mentions and claims. They depend on nothing but it and `known`.

        `known` are mentions, in order and apart, that the model is to take as given. Prose that it cannot
        read is left out and told to `warn`; if there is nothing else, `UnreadableLanguage` is raised at once.
        """
        text = document.text
        spans = by_language(text, prose_blocks(document), self._english.vocabulary.knows)
        if FOREIGN in spans and len(spans) == 1 and not known:
            raise UnreadableLanguage(f"Its language is neither English nor Chinese. {_WAY_OUT}")
        if FOREIGN in spans and warn:
            share = size(spans[FOREIGN]) / size(chain(*spans.values()))
            warn(f"About {max(share, 0.01):.0%} of its prose is in neither English nor Chinese. {_WAY_OUT}")
        findings = self._english.extract(text, spans.get(ENGLISH, []), known)
        return chain(findings, self._chinese.extract(text, spans[CHINESE]) if CHINESE in spans else ())
