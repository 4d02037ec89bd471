"""Decide which of a document's mentions are one entity, and what to call it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from factloom.extract.labels import OTHER, PERSON, TERM
from factloom.extract.names.demonyms import DEMONYM, FAITH
from factloom.extract.names.spellings import (
    LANGUAGE,
    TOWN_OR_STATE,
    Key,
    akin,
    fullness,
    initials,
    introduces,
    key_of,
    short_forms,
)
from factloom.records import VALUE_TYPES, Name

_MAX_RIVALS = 16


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
        types = self._types[key]
        return max(types, key=types.__getitem__)

    def entity(self, key: Key) -> Key:
        """Return the key that stands for all those joined to this one."""
        while key in self._joined:
            key = self._joined[key]
        return key

    def suggest(self, one: Key, other: Key, between: str = "") -> None:
        """Note that two names seem to be one entity in the latest window, where `between` parts them."""
        kind = self.type_of(one)
        alike = kind == self.type_of(other) not in VALUE_TYPES
        if alike and (akin(one, other, kind) or introduces(between, kind)):
            shorter, fuller = sorted([one, other], key=fullness)
            self._suggested[shorter, fuller] += 1

    def _join(self, one: Key, other: Key) -> None:
        shorter, fuller = sorted([self.entity(one), self.entity(other)], key=fullness)
        if shorter != fuller:
            self._joined[shorter] = fuller

    def settle(self) -> dict[Key, Name]:
        """Return the name of every key, now that the whole document has been seen."""
        # "The Government" may mean the British one in a passage, and still not in the rest of a long text.
        for (shorter, fuller), times in self._suggested.items():
            is_usual = 2 * times >= len(self._windows[shorter]) and not self._is_rival(shorter, fuller)
            if is_usual or shorter in short_forms(fuller, OTHER):
                self._join(shorter, fuller)
        for key in list(self._wordings):
            if len(candidates := self._candidates(key, self._windows[key])) == 1:
                self._join(key, candidates[0])
        members: dict[Key, list[Key]] = defaultdict(list)
        for key in self._wordings:
            members[self.entity(key)].append(key)
        names = {entity: self._name(self._usual(keys)) for entity, keys in members.items()}
        return {key: names[self.entity(key)] for key in self._wordings}

    def _is_rival(self, shorter: Key, fuller: Key) -> bool:
        """A name has one acronym, so another that merely fits its letters stands for something else."""
        own = (initials(fuller),) if len(fuller) > 1 else fuller
        return shorter != own and self._is_acronym(own) and self._is_acronym(shorter)

    def _is_acronym(self, key: Key) -> bool:
        return len(key) == 1 and any(map(str.isupper, self._wordings.get(key, ())))

    def _usual(self, keys: Sequence[Key]) -> Key:
        """Choose the name that other documents are likeliest to share: the most used that can stand alone."""
        acronyms = {(initials(key),) for key in keys if len(key) > 1}

        def rank(key: Key) -> tuple[object, ...]:
            partial = (
                key in acronyms or key in TOWN_OR_STATE or (len(key) < 2 and self.type_of(key) == PERSON)
            )
            return not partial, self._wordings[key].total(), fullness(key)

        return max(keys, key=rank)

    def _name(self, key: Key) -> Name:
        kind = self.type_of(key)
        label = _label(self._wordings[key], kind)
        adjective = kind != PERSON and (DEMONYM.fullmatch(label) or FAITH.fullmatch(label))
        if adjective and key[-1] == LANGUAGE and key[:-1] in self._wordings:
            label = f"{label} {LANGUAGE}"  # the document has the word as a nationality too
        return Name(label, OTHER if kind == TERM or adjective else kind)

    def _offer(self, key: Key, again: bool) -> None:
        kind = self.type_of(key)
        for short in short_forms(key, kind):
            # A text that has long spoken of Amazon did not mean the Amazon Robotics that it now brings up.
            established = self._earlier.get(short, len(self._earlier)) < self._earlier[key]
            if established and kind != PERSON and short != (initials(key),):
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


def _label(wordings: Counter[str], kind: str) -> str:
    label = max(wordings, key=lambda wording: (not wording.isupper(), wordings[wording]))
    if label.endswith(("'s", "’s")) and label[:-2] in wordings:
        label = label[:-2]
    if kind == PERSON and label.count('"') == 1:
        label = label.replace('"', "")
    return label if kind in VALUE_TYPES else label.removeprefix("the ")
