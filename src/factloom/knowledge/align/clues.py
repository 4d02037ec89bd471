"""What one document says that bears on alignment: its acronyms, and which namesake it means."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from factloom.knowledge.align.keys import LOCATION, PERSON, fold
from factloom.knowledge.align.regions import innermost, region_of
from factloom.knowledge.terms import WDT
from factloom.records import VALUE_TYPES, Claim, Mention, Name

_LIES_IN = {WDT + "P17", WDT + "P131", WDT + "P1376"}
_HOLDS = {WDT + "P150", WDT + "P36"}
_BORN_ON = WDT + "P569"
SURE = 0.9
"""Only a claim this sure of where a town lies may part it from its namesakes."""
# Such places cross borders, so two regions are no sign of two places.
_WIDE = re.compile(
    r"\b(river|mountains?|range|sea|ocean|gulf|lakes?|bay|valley|desert|plains?|coast|basin|empire|peninsula"
    r"|north|south|east|west|europe|asia|africa|americas?|atlantic|pacific)\b"
)
_BRACKETED = re.compile(r"""\s*[(（]\s*(?:the\s+)?["“]?([A-Z][A-Za-z&.]{0,10}[A-Z]\.?)["”]?\s*[)）,;]""")
_LIST_GOES_ON = re.compile(r",?\s+(?:and|or)\s+(?:the\s+)?[A-Z]")


def acronyms(text: str, mentions: Sequence[Mention]) -> Iterator[tuple[str, Name]]:
    """Yield each acronym that the text defines, as in "World Health Organization (WHO)", with its name."""
    for mention in mentions:
        found = mention.name.type not in {*VALUE_TYPES, PERSON} and _BRACKETED.match(text, mention.end)
        if found and _abbreviates(found[1], text[mention.start : mention.end]):
            yield found[1], mention.name


def _abbreviates(acronym: str, label: str) -> bool:
    letters, words = re.sub("[^a-z]", "", acronym.lower()), fold(label)
    return " " in words and bool(re.match("(?:the )?" + ".*?".join(letters), words[:200]))


def hints(text: str, mentions: Sequence[Mention], claims: Sequence[Claim]) -> dict[Name, str]:
    """Return the region of each town and the birth year of each person, where the document gives just one."""
    found: defaultdict[Name, set[str]] = defaultdict(set)
    for place, container in _containers(text, mentions, claims):
        if _is_town(place) and (region := region_of(container.label)):
            found[place].add(region)
    for claim in claims:
        born = claim.predicate.iri == _BORN_ON and claim.subject.type == PERSON
        if born and (year := re.match(r"\d{4}(?=-|$)", claim.object.label)):
            found[claim.subject].add(year[0])
    narrowed = {name: innermost(paths) for name, paths in found.items()}
    return {name: paths[0] for name, paths in narrowed.items() if len(paths) == 1}


def _containers(
    text: str, mentions: Sequence[Mention], claims: Sequence[Claim]
) -> Iterator[tuple[Name, Name]]:
    for claim in (claim for claim in claims if claim.confidence >= SURE):
        if claim.predicate.iri in _LIES_IN:
            yield claim.subject, claim.object
        elif claim.predicate.iri in _HOLDS:
            yield claim.object, claim.subject
    for run in _runs(text, mentions):
        regions = {region for one in run if (region := region_of(one.name.label))}
        if len(innermost(regions)) == 1 and not _LIST_GOES_ON.match(text, run[-1].end):
            yield from ((first.name, second.name) for first, second in pairwise(run))


def _runs(text: str, mentions: Sequence[Mention]) -> Iterator[list[Mention]]:
    """Yield the mentions that only commas part: an address such as "Paris, Texas, USA", or else a list."""
    run: list[Mention] = []
    for mention in sorted(mentions, key=lambda mention: mention.start):
        if run and text[run[-1].end : mention.start].strip() != ",":
            yield run
            run = []
        run.append(mention)
    yield from [run] if run else []


def _is_town(name: Name) -> bool:
    return name.type == LOCATION and not region_of(name.label) and not _WIDE.search(fold(name.label))
