"""Hold a model's answer to its passage: only names and quotes that the passage holds get any further."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from factloom.extract import values
from factloom.extract.labels import OTHER
from factloom.extract.language.passages import Passage
from factloom.extract.language.prompt import TEXT, Answer, Prompt, Stated, plain
from factloom.extract.names import Names
from factloom.extract.names.spellings import Key
from factloom.extract.terms import apart
from factloom.extract.terms.words import Finder, fits_case, one_line, words
from factloom.negation import NEGATION
from factloom.records import DATE, NUMBER, VALUE_TYPES, Claim, Mention, Name, Predicate

CONFIDENCE = 0.8
"""A language model gives no calibrated chance, so all its claims have this one."""

_NO_NAME = re.compile(
    r"I|[Ww]e|[Yy]ou|[Ss]?[Hh]e|[Hh](?:is|im|er)|[Ii]ts?|[Tt]he(?:y|m|ir|se| company)?|[Tt]h(?:is|at)"
    r"|[他她它我你]们?|该公司|[\W_]*"
)
_NEW_CLAUSE = re.compile(r"(?i)[,;:(，；：]|\b(?:but|and|who|which|until|before)\b|[而但]")
_FILLER = re.compile("an?|the|is|are|was|were|be|been|ha[sd]|have|of|in|on|at|to|by|for|with|from|as")
_MAX_NAME_LENGTH = 200
_RIVALS = 8


class Link(NamedTuple):
    """A claim between two mentions."""

    subject: Mention
    predicate: Predicate
    object: Mention
    start: int
    end: int


class Grounded(NamedTuple):
    """What a passage bears out, and the number of claims that were dropped for each reason."""

    mentions: list[Mention]
    links: list[Link]
    dropped: Counter[str]


def ground(text: str, passage: Passage, answer: Answer, prompt: Prompt) -> Grounded:
    """Locate an answer's names and quotes in the document `text`."""
    reading = _Reading(text, passage, answer, prompt)
    outcomes = [reading.link(claim) for claim in dict.fromkeys(answer.claims)]
    links = [outcome for outcome in outcomes if isinstance(outcome, Link)]
    dropped = Counter(outcome for outcome in outcomes if isinstance(outcome, str))
    listed = (one for entity in answer.entities for one in reading.mentions.get(entity.name, ()))
    linked = (end for link in links for end in (link.subject, link.object))
    mentions = dict.fromkeys([*apart(one for one in listed if one.name.type != TEXT), *linked])
    in_order = sorted(mentions, key=lambda mention: (mention.start, mention.end))
    return Grounded(in_order, links, dropped + Counter(malformed=answer.malformed))


class _Reading:
    def __init__(self, text: str, passage: Passage, answer: Answer, prompt: Prompt) -> None:
        self._text, self._passage, self._prompt = text, passage, prompt
        self._words = [word for sentence in passage for word in words(text, sentence.start, sentence.end)]
        self._spoken = [word for word in self._words if word.key[-1:].isalnum()]
        ends = (name for claim in answer.claims for name in (claim.subject, str(claim.object)))
        written = dict.fromkeys(ends, "") | {entity.name: entity.type for entity in answer.entities[::-1]}
        self._types = {name: self._type(name, kind) for name, kind in written.items()}
        self.mentions = self._locate(text, [name for name, kind in self._types.items() if kind])

    def link(self, claim: Stated) -> Link | str:
        """Return the claim as the passage bears it out, or the reason that it does not."""
        quoted = list(self._quoted(claim.quote))
        names = claim.subject, str(claim.object)
        relation = self._prompt.relation(claim.predicate)
        if not quoted:
            return "no_quote"
        if not claim.asserted:
            return "not_asserted"
        if relation is None:
            return "outside_ontology" if self._prompt.relations else "malformed"
        for name, allowed in zip(names, (relation.subjects, relation.objects), strict=True):
            if not self._types[name] or (allowed and self._types[name] not in allowed):
                return "outside_ontology"
        if self._types[claim.subject] in (*VALUE_TYPES, TEXT):
            return "malformed"
        links = list(filter(None, (self._link_in(one, relation.predicate, *names) for one in quoted)))
        faults = [self._fault(link, relation.is_own_words) for link in links]
        return links[faults.index(None)] if None in faults else next(filter(None, faults), "no_name")

    def _fault(self, link: Link, is_own_words: bool) -> str | None:
        """Catch the plainest misreadings: a question, a "not" between the names, and an invented verb."""
        earlier, later = sorted([link.subject, link.object], key=lambda mention: mention.start)
        sentence = self._passage[self._sentence(later.start)]
        between = self._text[max(earlier.end, sentence.start) : later.start]
        clause = _NEW_CLAUSE.split(between)[-1]
        is_denied = NEGATION.search(clause) and not NEGATION.search(link.predicate.label)
        if is_denied or sentence.words.endswith(("?", "？")):
            return "not_asserted"
        stems = _stems(link.predicate.label) if is_own_words else set()
        return "no_predicate" if stems and not stems & _stems(self._text[link.start : link.end]) else None

    def _link_in(self, quoted: range, predicate: Predicate, *names: str) -> Link | None:
        """The names stand apart, and one is in the quote. The quote grows back to the other if need be."""
        start, end = self._passage[quoted[0]].start, self._passage[quoted[-1]].end
        subjects, objects = ([one for one in self.mentions.get(name, ()) if one.end <= end] for name in names)
        pairs = (
            (subject, object_)
            for subject, object_ in product(subjects[-_RIVALS:], objects[-_RIVALS:])
            if max(subject.start, object_.start) >= max(start, min(subject.end, object_.end))
        )
        pair = max(pairs, key=lambda pair: min(pair[0].start, pair[1].start), default=None)
        if pair is None:
            return None
        first = self._passage[self._sentence(min(start, pair[0].start, pair[1].start))]
        return Link(pair[0], predicate, pair[1], first.start, end)

    def _quoted(self, quote: str) -> Iterator[range]:
        """Yield the whole sentences around each place that has a quote: a part could hide a denial."""
        spoken = " ".join(word.key for word in words(quote) if word.key[-1:].isalnum())
        for start, end, _ in Finder([(spoken, None)]).find(self._spoken):
            yield range(self._sentence(start), self._sentence(end - 1) + 1)

    def _sentence(self, offset: int) -> int:
        return bisect_right(self._passage, offset, key=lambda sentence: sentence.start) - 1

    def _type(self, name: str, written: str) -> str | None:
        if kind := self._prompt.class_types.get(plain(written)):
            return kind
        if values.parse_date(name):
            return DATE
        if values.parse_number(name):
            return DATE if re.fullmatch(r"(1[5-9]|20)\d\d", name) else NUMBER
        return None if self._prompt.is_held_to_classes else OTHER

    def _locate(self, text: str, names: list[str]) -> dict[str, list[Mention]]:
        usable = [
            name for name in names if len(name) <= _MAX_NAME_LENGTH and not _NO_NAME.fullmatch(name.strip())
        ]
        found: dict[str, list[Mention]] = defaultdict(list)
        for start, end, matching in Finder((name, name) for name in usable).find(self._words):
            if "\n\n" not in text[start:end]:
                for name in matching:
                    found[name].append(
                        Mention(Name(one_line(text[start:end]), self._types[name]), start, end)
                    )
        return {
            name: [one for one in mentions if fits_case(name, one.name.label)] or mentions
            for name, mentions in found.items()
        }


def _stems(text: str) -> set[str]:
    return {word.key[:3] for word in words(text) if word.key[0].isalpha() and not _FILLER.fullmatch(word.key)}


def findings(parts: Iterable[Grounded]) -> Iterator[Mention | Claim]:
    """Yield the mentions and claims of a document's passages, each entity under its fullest name."""
    names = Names()
    keys: dict[Mention, Key] = {}
    links: list[Link] = []
    for part in parts:
        things = [one for one in part.mentions if one.name.type != TEXT]
        entities = names.add([(one.name.label, one.name.type or OTHER) for one in things])
        keys.update(zip(things, entities, strict=True))
        links += part.links
    settled = names.settle()

    def name_of(mention: Mention) -> Name:
        is_text = mention.name.type == TEXT
        return Name(mention.name.label, datatype=values.XSD + "string") if is_text else settled[keys[mention]]

    yield from dict.fromkeys(Mention(name_of(one), one.start, one.end) for one in keys)
    claims = (Claim(name_of(a), says, name_of(b), start, end, CONFIDENCE) for a, says, b, start, end in links)
    yield from dict.fromkeys(claim for claim in claims if claim.subject != claim.object)
