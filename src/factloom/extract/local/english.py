"""Find the mentions and claims of English prose."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from factloom.extract.labels import TERM
from factloom.extract.local import genres
from factloom.extract.local.graphs import Graph
from factloom.extract.local.known import with_known
from factloom.extract.local.links import Link, Linker, Reading
from factloom.extract.local.tags import decode
from factloom.extract.local.windows import HEADING_TOKENS, USUAL_TOKENS, Vocabulary
from factloom.extract.names import Names
from factloom.extract.names.spellings import Key
from factloom.records import Claim, Mention
from factloom.sentences import Span


class English:
    """The English model of a model folder."""

    def __init__(self, folder: Path) -> None:
        self.vocabulary = Vocabulary(folder / "vocab.txt")
        self._encoder, self._linker = Graph(folder / "encoder.onnx"), Linker(folder)

    def extract(
        self, text: str, blocks: Sequence[Span], known: Sequence[Mention] = ()
    ) -> Iterator[Mention | Claim]:
        """Yield the mentions of some blocks of a text, and then their claims."""
        names = Names()
        mentions: list[tuple[Key, Span]] = []
        links: list[Link] = []
        for reading in self._read(text, blocks):
            window, tagged = reading.window, list(reading.certainty)
            tagged = with_known(window, tagged if reading.entry else genres.uncited(window, tagged), known)
            keys = names.add([(window.wording(one.first, one.last), one.type) for one in tagged])
            found = list(zip(keys, tagged, strict=True))
            mentions += [(key, window.span(one.first, one.last)) for key, one in found]
            links += self._linker.links(reading, found, names)
        return _findings(mentions, links, names)

    def _read(self, text: str, blocks: Sequence[Span]) -> Iterator[Reading]:
        entry = genres.is_entry(text, blocks)
        # An entry is about one thing throughout. Elsewhere, one paragraph only distracts from the next.
        for window in self.vocabulary.windows(text, blocks, USUAL_TOKENS if entry else HEADING_TOKENS):
            tags, states, attention = self._encoder(
                ids=window.ids, shapes=window.shapes, firsts=window.firsts
            )
            yield Reading(window, states, attention, decode(tags, window), entry)


def _findings(mentions: list[tuple[Key, Span]], links: list[Link], names: Names) -> Iterator[Mention | Claim]:
    named = names.settle()
    claims: dict[tuple[object, ...], Claim] = {}
    for subject, predicate, object_, span, confidence in sorted(links, key=lambda link: link.confidence):
        if named[subject] != named[object_]:
            statement = named[subject], predicate, named[object_], *span
            claims[statement] = Claim(*statement, confidence)
    related = {name for claim in claims.values() for name in (claim.subject, claim.object)}
    for key, span in mentions:
        if names.type_of(key) != TERM or named[key] in related:
            yield Mention(named[key], *span)
    yield from sorted(claims.values(), key=lambda claim: (claim.start, -claim.confidence))
