"""Decide which of a document's mentions are one entity, and what to call it."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from factloom.extract.local.demonyms import DEMONYM, FAITH
from factloom.extract.local.labels import LOCATION, ORGANIZATION, OTHER, PERSON, TERM
from factloom.records import VALUE_TYPES, Name

Key = tuple[str, ...]
"""A name's words, without case or punctuation."""

_WORD = re.compile(r"[^\W_]+[+#]*|[$€£¥%]")
_DOTTED = re.compile(r"(?<=\b\w)\.(?=\w\b)")
_TITLES = {"the", "mr", "dr", "prof", "sir", "president", "senator", "general"}
_GENERATIONS = {"jr", "sr", "ii", "iii", "iv"}
_LEGAL_FORMS = {"inc", "incorporated", "corp", "corporation", "co", "company", "ltd", "limited", "llc", "plc"}
_LEGAL_FORMS |= {"gmbh", "ag", "sa", "nv", "ab", "llp"}
_TRADES = {
    "group",
    "holdings",
    "systems",
    "technologies",
    "industries",
    "motors",
    "pharmaceuticals",
    "records",
}
_TRADES |= {"robotics", "therapeutics", "logistics", "networks", "foods", "airlines", "partners", "labs"}
_REALMS = {("republic", "of"), ("kingdom", "of"), ("city", "of"), ("state", "of")}
_MINOR_WORDS = {"of", "and", "for", "the", "on", "in", "de", "s"}
_PARTICLES = {"van", "von", "de", "der", "den", "da", "di", "du", "del", "la", "le", "al", "el", "bin", "ibn"}
_TOWN_OR_STATE = {("washington",), ("new", "york"), ("mexico",), ("quebec",), ("georgia",)}
_MAX_RIVALS = 16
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
    words = _WORD.findall(_DOTTED.sub("", wording).casefold()) or [wording]
    while len(words) > 1 and words[0] in (_TITLES if kind == PERSON else {"the"}):
        del words[0]
    if len(words) > 1 and wording.endswith(("'s", "’s")):
        del words[-1]
    return tuple(words)


class Names:
    """The names of one document, gathered window by window. An entity is known by one of its keys."""

    def __init__(self) -> None:
        self._wordings: dict[Key, Counter[str]] = defaultdict(Counter)
        self._types: dict[Key, Counter[str]] = defaultdict(Counter)
        self._joined: dict[Key, Key] = {}
        self._windows: dict[Key, set[int]] = defaultdict(set)
        self._window = 0
        self._earlier: dict[Key, int] = {}  # how many names there were before each one's first window
        self._suggested: Counter[tuple[Key, Key]] = Counter()
        # For each short form and type, the fuller names that it could stand for, the latest last.
        self._fuller: dict[tuple[Key, str], dict[Key, None]] = defaultdict(dict)
        self._protagonist: Key | None = None

    def add(self, mentions: Sequence[tuple[str, str]]) -> list[Key]:
        """Take a window's mentions, as wording and type, and return the entity of each."""
        keys = [key_of(*mention) for mention in mentions]
        self._earlier |= dict.fromkeys(set(keys).difference(self._earlier), len(self._earlier))
        for key, (wording, kind) in zip(keys, mentions, strict=True):
            self._wordings[key][wording] += 1
            self._types[key][kind] += 1
            self._windows[key].add(self._window)
        for key in reversed(keys):
            self._offer(key, again=False)
        entities = []
        for key in keys:
            self._offer(key, again=True)
            entities.append(self.entity(self._expand(self._expand(key))))
            if self._protagonist is None and len(key) > 1 and self.type_of(key) == PERSON:
                self._protagonist = entities[-1]
        self._window += 1
        return entities

    def type_of(self, key: Key) -> str:
        """Return the type that a name has been given most often."""
        return self._types[key].most_common(1)[0][0]

    def entity(self, key: Key) -> Key:
        """Return the key that stands for all those joined to this one."""
        while key in self._joined:
            key = self._joined[key]
        return key

    def suggest(self, one: Key, other: Key, between: str = "") -> None:
        """Note that two names seem to be one entity in the latest window, where `between` parts them."""
        kind = self.type_of(one)
        alike = kind == self.type_of(other) not in VALUE_TYPES
        if alike and (_akin(one, other, kind) or _introduces(between, kind)):
            shorter, fuller = sorted([one, other], key=_fullness)
            self._suggested[shorter, fuller] += 1

    def _join(self, one: Key, other: Key) -> None:
        shorter, fuller = sorted([self.entity(one), self.entity(other)], key=_fullness)
        if shorter != fuller:
            self._joined[shorter] = fuller

    def settle(self) -> dict[Key, Name]:
        """Return the name of every key, now that the whole document has been seen."""
        # "The Government" may mean the British one in a passage, and still not in the rest of a long text.
        for (shorter, fuller), times in self._suggested.items():
            if 2 * times >= len(self._windows[shorter]) or shorter in _short_forms(fuller, OTHER):
                self._join(shorter, fuller)
        for key in list(self._wordings):
            if len(candidates := self._candidates(key, self._windows[key])) == 1:
                self._join(key, candidates[0])
        members: dict[Key, list[Key]] = defaultdict(list)
        for key in self._wordings:
            members[self.entity(key)].append(key)
        names = {entity: self._name(self._usual(keys)) for entity, keys in members.items()}
        return {key: names[self.entity(key)] for key in self._wordings}

    def _usual(self, keys: Sequence[Key]) -> Key:
        """Choose the name that other documents are likeliest to share: the most used that can stand alone."""
        acronyms = {(_initials(key),) for key in keys if len(key) > 1}

        def rank(key: Key) -> tuple[object, ...]:
            partial = (
                key in acronyms or key in _TOWN_OR_STATE or (len(key) < 2 and self.type_of(key) == PERSON)
            )
            return not partial, self._wordings[key].total(), _fullness(key)

        return max(keys, key=rank)

    def _name(self, key: Key) -> Name:
        wordings = self._wordings[key]
        kind = self.type_of(key)
        label = max(wordings, key=lambda wording: (not wording.isupper(), wordings[wording]))
        label = label[:-2] if label.endswith(("'s", "’s")) and label[:-2] in wordings else label
        label = label.removeprefix("the ") if kind not in VALUE_TYPES else label
        label = label.replace('"', "") if label.count('"') == 1 and kind == PERSON else label
        adjective = kind != PERSON and (DEMONYM.fullmatch(label) or FAITH.fullmatch(label))
        return Name(label, OTHER if kind == TERM or adjective else kind)

    def _offer(self, key: Key, again: bool) -> None:
        kind = self.type_of(key)
        for short in _short_forms(key, kind):
            # A text that has long spoken of Amazon did not mean the Amazon Robotics that it now brings up.
            established = self._earlier.get(short, len(self._earlier)) < self._earlier[key]
            if established and kind != PERSON and short != (_initials(key),):
                continue
            fuller = self._fuller[short, kind]
            if again:
                fuller.pop(key, None)
            fuller[key] = None
            if len(fuller) > _MAX_RIVALS:
                del fuller[next(other for other in fuller if other != self._protagonist)]

    def _candidates(self, key: Key, windows: Collection[int]) -> list[Key]:
        """Return the entities that a short form could stand for in some windows, the latest first."""
        fuller = reversed(self._fuller.get((key, self.type_of(key)), {}))
        return list(dict.fromkeys(self.entity(one) for one in fuller if self._reaches(key, one, windows)))

    def _reaches(self, key: Key, fuller: Key, windows: Collection[int]) -> bool:
        """Many share a first name, so it stands only for someone named nearby, or of the leading family."""
        if key != fuller[:1] or self.type_of(key) != PERSON or fuller[-1:] == (self._protagonist or ())[-1:]:
            return True
        return all(self._windows[fuller] & {window - 1, window, window + 1} for window in windows)

    def _expand(self, key: Key) -> Key:
        """A short form stands for the person whom the document opens with, or else the latest that fits."""
        candidates = self._candidates(key, [self._window])
        if self._protagonist and self.entity(self._protagonist) in candidates:
            return self._protagonist
        return candidates[0] if candidates else key


def _fullness(key: Key) -> tuple[int, int, Key]:
    return len(key), len("".join(key)), key


def _akin(one: Key, other: Key, kind: str) -> bool:
    """Say whether the spelling bears a join out. The model alone takes a district for its town."""
    shorter, fuller = sorted([one, other], key=_fullness)
    if len(shorter) == 1 and len(fuller) > 1 and _abbreviates(shorter[0], fuller):
        return True
    if kind == LOCATION and shorter[0] != fuller[0]:  # Virginia is not West Virginia
        return False
    words = iter(fuller)
    return all(any(_fits(word, full, kind) for full in words) for word in shorter if word not in _MINOR_WORDS)


def _introduces(between: str, kind: str) -> bool:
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


def _short_forms(key: Key, kind: str) -> Iterator[Key]:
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
    elif kind == ORGANIZATION and key[-1] in _LEGAL_FORMS | _TRADES:
        yield key[:-1]
        yield from _short_forms(key[:-1], kind)
    elif kind == LOCATION and key[:2] in _REALMS:
        yield key[2:]
    if kind in (ORGANIZATION, LOCATION, OTHER, TERM):
        initials = _initials(key)
        yield from [(initials,)] if len(initials) > 2 or key[0] in ("united", "european") else []


def _initials(key: Key) -> str:
    return "".join(word[0] for word in key if word not in _MINOR_WORDS)
