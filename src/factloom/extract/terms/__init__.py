"""The user's own vocabulary: terms and patterns that are entities wherever prose holds them."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from factloom.extract.terms.words import Finder, fits_case, words
from factloom.records import Claim, Document, Mention, Name
from factloom.sentences import Span, blocks

__all__ = ["Term", "Terms", "apart", "with_terms"]

_TAKES_PLURAL = re.compile(r"[a-z]{4}\Z|\A[A-Z]{3,}\Z")


class Term(NamedTuple):
    """One way of writing a name."""

    wording: str
    name: Name


class Terms:
    """Terms, and regular expressions by the type of what they match. Of two equal terms, the first holds."""

    def __init__(self, terms: Iterable[Term], patterns: Mapping[str, str]) -> None:
        listed = list(terms)
        plurals = [(_plural(term.wording), term) for term in listed if _has_plural(term.wording)]
        self._finder = Finder([*((term.wording, term) for term in listed), *plurals])
        self._patterns = {kind: re.compile(pattern) for kind, pattern in patterns.items()}

    def mentions(self, document: Document) -> Iterator[Mention]:
        """Yield the mentions in a document's prose, in order and apart."""
        for block in blocks(document):
            yield from apart([*self._listed(document.text, block), *self._matched(document.text, block)])

    def _listed(self, text: str, block: Span) -> Iterator[Mention]:
        for start, end, terms in self._finder.find(words(text, *block)):
            found = text[start:end]
            if fitting := [term for term in terms if fits_case(term.wording, found)]:
                yield Mention(max(fitting, key=lambda term: term.wording == found).name, start, end)

    def _matched(self, text: str, block: Span) -> Iterator[Mention]:
        line = text[slice(*block)].replace("\n", " ")
        for kind, pattern in self._patterns.items():
            for match in pattern.finditer(line):
                start, end = match.span("name" if "name" in pattern.groupindex else 0)
                if label := " ".join(line[start:end].split()):
                    yield Mention(Name(label, kind), block[0] + start, block[0] + end)


def _has_plural(wording: str) -> bool:
    return bool(_TAKES_PLURAL.search(wording)) and not wording.rpartition(" ")[2].istitle()


def _plural(wording: str) -> str:
    if re.search(r"[^aeiou]y\Z", wording):
        return wording[:-1] + "ies"
    return wording + ("es" if wording.endswith(("s", "x", "ch", "sh")) else "s")


def apart(mentions: Iterable[Mention]) -> Iterator[Mention]:
    """Yield mentions in order, without those that overlap an earlier or a longer one."""
    position = 0
    for mention in sorted(mentions, key=lambda mention: (mention.start, -mention.end)):
        if mention.start >= position:
            position = mention.end
            yield mention


def with_terms(findings: Iterable[Mention | Claim], terms: Sequence[Mention]) -> Iterator[Mention | Claim]:
    """Join what a model found with the mentions of terms, which are in order and apart.

    A term replaces the names that it overlaps, and gives them its own. A longer name around a term stays
    beside it, with its claims: "Bank of Norway" is not renamed "Norway".
    """
    found, ends = list(findings), [term.end for term in terms]
    renamed: dict[Name, Name] = {}
    kept: list[Mention] = []
    for mention in (one for one in found if isinstance(one, Mention)):
        overlapped = terms[bisect_right(ends, mention.start) : bisect_right(ends, mention.end) + 1]
        overlapped = [term for term in overlapped if term.start < mention.end]
        if all(_inside(term, mention) for term in overlapped):
            kept.append(mention)
        elif (overlapped[0].start, overlapped[0].end) == (mention.start, mention.end):
            renamed.setdefault(mention.name, overlapped[0].name)
    for mention in kept:
        yield replace(mention, name=renamed.get(mention.name, mention.name))
    yield from terms
    for claim in (one for one in found if isinstance(one, Claim)):
        subject, object_ = renamed.get(claim.subject, claim.subject), renamed.get(claim.object, claim.object)
        if subject != object_:
            yield replace(claim, subject=subject, object=object_)


def _inside(inner: Mention, outer: Mention) -> bool:
    return (
        outer.start <= inner.start
        and inner.end <= outer.end
        and inner.end - inner.start < outer.end - outer.start
    )
