"""Decide which names are one entity. A wrong merge is worse than a missed one, so doubt keeps names apart."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from factloom.knowledge.align import keys
from factloom.knowledge.align.namesakes import senses
from factloom.knowledge.terms import Term, local_name

TEXT, GIVEN, VALUE, PREDICATE = "text", "given", "value", "predicate"

OWN = "the entity's own name"
SPELLING = "the same name, but for case, accents, punctuation or a legal suffix"
COUNTRY = "another name of this country"
CORRECTED = "joined by the user"
SAME_AS = "joined by owl:sameAs"
LABEL = "the label of just one resource of this type"
ACRONYM = "an acronym with just one definition"
UNTYPED = "a name without a type, which just one entity has"


class Known(NamedTuple):
    """A name that some source has now."""

    id: int
    term: Term
    label: str
    type: str
    role: str
    hint: str
    uses: int


class Pointer(NamedTuple):
    """A source's word that the names whose own term is `iri` mean the name `target`."""

    iri: str
    target: int
    reason: str


class Rulings(NamedTuple):
    """The user's decisions, with each of their references as the names that it matches.

    A `same` ruling lists references to one entity, the preferred one first.
    """

    same: Sequence[Sequence[Sequence[int]]] = ()
    different: Sequence[tuple[Sequence[int], Sequence[int]]] = ()


class Link(NamedTuple):
    """A name's place in its entity: the term that stands for it in facts, and why it is there."""

    name: int
    term: Term
    reason: str


class Group(NamedTuple):
    """An entity and its names."""

    term: Term
    label: str
    type: str
    listed: bool
    links: list[Link]


def group(names: Sequence[Known], pointers: Iterable[Pointer], rulings: Rulings) -> Iterator[Group]:
    """Group names into entities. Every name that could join one of these must be among them."""
    units = _Units(names, rulings)
    for references in rulings.same:
        units.join_all(references)
    targets: defaultdict[tuple[int, str, str], set[Term]] = defaultdict(set)
    for iri, target, reason in pointers:
        targets[(SAME_AS, LABEL, ACRONYM).index(reason), iri, reason].add(units.of[target])
    for (_, iri, reason), meant in sorted(targets.items()):
        units.follow(Term(iri), meant, reason)
    for untyped, typed in _untyped(units.names):
        units.follow(untyped, typed, UNTYPED)
    return units.groups()


def _untyped(units: dict[Term, list[Known]]) -> Iterator[tuple[Term, set[Term]]]:
    """Yield each unit of text names that has no type, with the typed units of its spelling."""
    typed: defaultdict[int, set[Term]] = defaultdict(set)
    in_text = sorted(unit for unit, names in units.items() if all(name.role == TEXT for name in names))
    for unit in in_text:
        if units[unit][0].type:
            typed[keys.block_of(unit.value)].add(unit)
    return ((unit, typed[keys.block_of(unit.value)]) for unit in in_text if not units[unit][0].type)


class _Units:
    """Disjoint sets of units, a unit being the names that are one by spelling and are not told apart."""

    def __init__(self, names: Sequence[Known], rulings: Rulings) -> None:
        self.of = _split(names, rulings)
        self.names: dict[Term, list[Known]] = defaultdict(list)
        for name in names:
            self.names[self.of[name.id]].append(name)
        self._sets = {unit: {unit} for unit in self.names}
        self._apart = [(self._units(first), self._units(second)) for first, second in rulings.different]
        self._preferred = {unit for references in rulings.same for unit in self._units(references[0])}
        self._reasons: dict[Term, str] = {}

    def _units(self, names: Iterable[int]) -> set[Term]:
        return {self.of[name] for name in names if name in self.of}

    def join_all(self, references: Iterable[Iterable[int]]) -> None:
        units = sorted(self._units(name for names in references for name in names))
        for unit in units[1:]:
            self._join(unit, units[0], CORRECTED)

    def follow(self, unit: Term, meant: set[Term], reason: str) -> None:
        """Join a unit to what it is said to mean, unless that is a guess between several entities."""
        if unit in self.names and (reason == SAME_AS or len({id(self._sets[other]) for other in meant}) == 1):
            for other in sorted(meant):
                self._join(unit, other, reason)

    def _join(self, unit: Term, other: Term, reason: str) -> None:
        small, large = sorted((self._sets[unit], self._sets[other]), key=len)
        if small is large or any(
            (a & small and b & large) or (b & small and a & large) for a, b in self._apart
        ):
            return
        large |= small
        self._sets |= dict.fromkeys(small, large)
        self._reasons.setdefault(unit, reason)
        self._reasons.setdefault(other, reason)

    def groups(self) -> Iterator[Group]:
        for units in {id(units): units for units in self._sets.values()}.values():
            yield self._group(sorted(units, key=self._rank))

    def _rank(self, unit: Term) -> tuple[object, ...]:
        """Put first the unit whose IRI the entity takes: the user's choice, a source's, the fullest name."""
        names = self.names[unit]
        given = any(name.role == GIVEN for name in names)
        fullness = 0 if given else len(unit.value.partition("/")[0].partition("@")[0])
        blank = unit.value.startswith("_:")
        typed = any(name.type for name in names)
        return unit not in self._preferred, not given, blank, not typed, -fullness, unit

    def _group(self, units: list[Term]) -> Group:
        head, names = units[0], [name for unit in units for name in self.names[unit]]
        label = _label(self.names[head]) or _label(names)
        type_ = min((name.type for name in self.names[head] if name.type), default="")
        corrected = any(self._reasons.get(unit) == CORRECTED for unit in units)

        def link(name: Known) -> Link:
            unit = self.of[name.id]
            kept = name.role == PREDICATE or (name.role == GIVEN and not corrected)
            own = OWN if name.role != TEXT or name.label == label else _likeness(name.label, label)
            return Link(name.id, name.term if kept else head, own if unit == head else self._reasons[unit])

        listed = any(name.role != PREDICATE for name in names)
        return Group(head, label, type_, listed, [link(name) for name in names])


def _likeness(name: str, label: str) -> str:
    spelled_alike = keys.key(name, keys.ORGANIZATION) == keys.key(label, keys.ORGANIZATION)
    return COUNTRY if keys.has_other_names(name) and not spelled_alike else SPELLING


def _split(names: Sequence[Known], rulings: Rulings) -> dict[int, Term]:
    """Give each name the term of its unit."""
    uses: defaultdict[Term, Counter[str]] = defaultdict(Counter)
    for name in names:
        uses[name.term][name.hint] += name.uses
    meanings = {term: senses(hints) for term, hints in uses.items() if len(hints) > 1}
    units = {name.id: _sense(name.term, meanings.get(name.term, {}).get(name.hint, "")) for name in names}
    by_id = {name.id: name for name in names}
    for first, second in rulings.different:
        taken = {units[name] for name in first if name in units}
        for name in (by_id[id] for id in second if id not in first and units.get(id) in taken):
            if name.role == TEXT:
                units[name.id] = _sense(name.term, keys.slug(name.label))
    return units


def _sense(term: Term, sense: str) -> Term:
    return Term(f"{term.value}/{sense}") if sense else term


def _label(names: Iterable[Known]) -> str:
    """Choose the label that most sources use. One that only repeats the end of an IRI comes last."""
    votes: Counter[tuple[bool, str]] = Counter()
    for name in names:
        if name.label:
            votes[name.role == TEXT or name.label != local_name(name.term.value), name.label] += name.uses
    ranked = ((telling, n, not label.isupper(), len(label), label) for (telling, label), n in votes.items())
    return max(ranked)[-1] if votes else ""
