"""What the spelling of two names says about whether they name one thing."""

from __future__ import annotations

import re
from collections.abc import Iterator

from factloom.extract.labels import LOCATION, ORGANIZATION, OTHER, PERSON, TERM
from factloom.extract.names.demonyms import DEMONYM
from factloom.records import VALUE_TYPES

Key = tuple[str, ...]
"""A name's words, without case or punctuation."""

LANGUAGE = "language"
TOWN_OR_STATE = {("washington",), ("new", "york"), ("mexico",), ("quebec",), ("georgia",)}

_WORD = re.compile(r"[^\W_]+[+#]*|[$€£¥%]")
_DOTTED = re.compile(r"(?<=\b\w)\.(?=\w\b)")
_TITLES = {"the", "mr", "dr", "prof", "sir", "president", "senator", "general"}
_GENERATIONS = {"jr", "sr", "ii", "iii", "iv"}
_LEGAL_FORM_OR_TRADE = re.compile(
    "inc|incorporated|corp|corporation|co|company|ltd|limited|llc|plc|gmbh|ag|sa|nv|ab|llp|group|holdings"
    "|aerospace|airlines|airways|analytics|capital|consulting|electronics|energy|engineering|foods"
    "|entertainment|freight|industries|insurance|labs|logistics|motors|networks|partners|pharmaceuticals"
    "|plastics|records|robotics|shipping|software|solutions|systems|technologies|therapeutics|ventures"
)
_REALMS = {("republic", "of"), ("kingdom", "of"), ("city", "of"), ("state", "of")}
_MINOR_WORDS = {"of", "and", "for", "the", "on", "in", "de", "s"}
_PARTICLES = {"van", "von", "de", "der", "den", "da", "di", "du", "del", "la", "le", "al", "el", "bin", "ibn"}
_LONGEST_ACRONYM = 7
_LONGEST_ASIDE = 120
_ALIAS = re.compile(
    r"\b(?:(?:known|referred to|titled|styled|released|abbreviated)(?: \w+)? as|a\.?k\.?a|alias|born|née?"
    r"|formerly|originally|called|(?:re|nick)?named|(?:pen|stage) name|lit|literally|translate[ds]|or)\b|:"
)
_SENTENCE_END = re.compile(r"\w{4}[.!?] [A-Z]")


def key_of(wording: str, kind: str) -> Key:
    """Return what is left of a name once the ways of writing it are taken away."""
    if kind in VALUE_TYPES:
        return (wording.casefold(),)
    if kind == OTHER and DEMONYM.fullmatch(wording):  # as a nationality, the word is tagged as a place
        return wording.casefold(), LANGUAGE
    words = _WORD.findall(_DOTTED.sub("", wording).casefold()) or [wording]
    while len(words) > 1 and words[0] in (_TITLES if kind == PERSON else {"the"}):
        del words[0]
    if len(words) > 1 and wording.endswith(("'s", "’s")):
        del words[-1]
    return tuple(words)


def fullness(key: Key) -> tuple[int, int, Key]:
    """Order names from the shortest to the fullest."""
    return len(key), len("".join(key)), key


def akin(one: Key, other: Key, kind: str) -> bool:
    """Say whether the spelling bears a join out. The model alone takes a district for its town."""
    shorter, fuller = sorted([one, other], key=fullness)
    if len(shorter) == 1 and len(fuller) > 1 and _abbreviates(shorter[0], fuller):
        return True
    if kind == LOCATION and shorter[0] != fuller[0]:  # Virginia is not West Virginia
        return False
    if shorter == (f"{fuller[0]}s",) and len(fuller) > 1:  # the Fords are not the Ford Foundation
        return False
    words = iter(fuller)
    return all(any(_fits(word, full, kind) for full in words) for word in shorter if word not in _MINOR_WORDS)


def introduces(between: str, kind: str) -> bool:
    """Say whether the words between two names give one as the other. A bracket may only locate a place."""
    if len(between) > _LONGEST_ASIDE or _SENTENCE_END.search(between):
        return False
    return bool(_ALIAS.search(between)) or (kind != LOCATION and "(" in between)


def _abbreviates(acronym: str, key: Key) -> bool:
    letters = iter("".join(key))
    return len(acronym) <= _LONGEST_ACRONYM and acronym[0] == key[0][0] and all(c in letters for c in acronym)


def _fits(word: str, full: str, kind: str) -> bool:
    """Only a person's name is cut short: Chris is Christopher, but Niger is not Nigeria."""
    return full.startswith(word) if kind == PERSON else word.removesuffix("s") == full.removesuffix("s")


def short_forms(key: Key, kind: str) -> Iterator[Key]:
    """Yield what a text may call a thing once it has given its full name."""
    if len(key) < 2:
        return
    if kind == PERSON:
        if key[-1] in _GENERATIONS:
            yield from [key[-2:-1]] if key[-1] in ("jr", "sr") else []
        elif "of" not in key and "the" not in key:
            yield from (key[:1], key[-1:])
            yield from [(key[0], key[-1])] if len(key) > 2 else []
            # A middle name and the surname are as often a parent's name.
            yield from [key[-2:]] if len(key) > 2 and (len(key[0]) == 1 or key[-2] in _PARTICLES) else []
    elif kind == ORGANIZATION and _LEGAL_FORM_OR_TRADE.fullmatch(key[-1]):
        yield key[:-1]
        yield from short_forms(key[:-1], kind)
    elif kind == LOCATION and key[:2] in _REALMS and not (key[0] == "city" and key[2:] in TOWN_OR_STATE):
        yield key[2:]
    if kind in (ORGANIZATION, LOCATION, OTHER, TERM):
        acronym = initials(key)
        yield from [(acronym,)] if len(acronym) > 2 or key[0] in ("united", "european") else []


def initials(key: Key) -> str:
    """Return a name's plainest acronym."""
    return "".join(word[0] for word in key if word not in _MINOR_WORDS)
