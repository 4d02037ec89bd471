"""What each row of a table is about.

A row with a name of its own is that named thing, here and in every other document. Any other row is known
only within its document, so that order 17 here is never taken for patient 17 there.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from factloom.extract.tables import vocabulary
from factloom.extract.tables.mapping import TableMapping, column_names
from factloom.extract.tables.view import MISSING, TableView
from factloom.extract.tables.vocabulary import LOCATION, OTHER, PERSON
from factloom.records import Name

KEY_PREFIX = "urn:factloom:key:"
TOTAL = re.compile(r"(?i)(?:(?:grand |sub-?)?totals?\b.*|sum|summe|gesamt|合计|总计):?")
_IDENTIFIER = re.compile(r"\S*\d\S*\d\S*|[^\s\d]*\d|[^\w]*")
_LONGEST_NAME = 200


def referent(cell: str, type: str) -> Name:
    """Return the thing of a type that a cell names, or that has the cell as its key."""
    if is_identifier(cell):
        return Name(cell, type, f"{KEY_PREFIX}{quote(type, safe='')}:{quote(cell, safe='')}")
    return Name(cell, type)


def is_identifier(cell: str) -> bool:
    """Tell a code such as "17" or "E-204" from a name such as "3M"."""
    return len(cell) < _LONGEST_NAME and _IDENTIFIER.fullmatch(cell) is not None


def is_name(cell: str) -> bool:
    """Return whether a cell could be what a thing is called."""
    return len(cell) < _LONGEST_NAME and not is_identifier(cell) and "@" not in cell and "://" not in cell


class Subjects:
    """Finds the key of a table, and gives each row its entity. `columns` are those that label it."""

    def __init__(self, view: TableView, mapping: TableMapping, is_text: Sequence[bool], number: int) -> None:
        self.view, self.mapping, self.number = view, mapping, number
        ignored = column_names(mapping.ignore)
        self._usable = [i for i, name in enumerate(view.names) if view.samples[i] and name not in ignored]
        self._worded = [i for i in self._usable if is_text[i] and _mostly_names(view.samples[i])]
        self.key, self._repeated = self._find_key()
        self.columns = self._indexes(mapping.label) or self.key
        self._is_named = all(i in self._worded and not vocabulary.is_key(view.words[i]) for i in self.key)
        self.type = mapping.type or self._find_type()

    def of(self, cells: list[str], position: int) -> Name:
        """Return the entity of the row that is at `position`, from 1, in its table."""
        key = _joined(cells, self.key)
        label = (self.columns is not self.key and _joined(cells, self.columns)) or key
        if not key or hash(key) in self._repeated:
            return Name(
                label or self._label_by_position(cells, position),
                self.type,
                f"_:t{self.number}-row{position}",
            )
        if self.mapping.key and self.mapping.type:
            named = referent(key, self.mapping.type)
            return Name(label, named.type, named.iri) if named.iri else named
        if self._is_named and is_name(key) and not TOTAL.fullmatch(key):
            return Name(key, self.type)
        return Name(label, self.type, f"_:t{self.number}-{quote(key, safe='')}")

    def _label_by_position(self, cells: list[str], position: int) -> str:
        first = _joined(cells, self._worded[:1])
        return f"{first} (record {position})" if first and is_name(first) else f"record {position}"

    def _indexes(self, field: str | tuple[str, ...]) -> list[int]:
        return [self.view.names.index(name) for name in column_names(field)]

    def _find_key(self) -> tuple[list[int], set[int]]:
        """Return the key's columns, and the hashes of the keys that different rows share."""
        if self.mapping.key:
            return self._indexes(self.mapping.key), set()
        for candidate in self._candidates():
            if (repeated := self._repeats(candidate)) is not None:
                return candidate, repeated
        return [], set()

    def _candidates(self) -> Iterator[list[int]]:
        """Yield the columns that may be the key, likeliest first."""
        words, referring = self.view.words, self._indexes(tuple(self.mapping.references))
        worded = [i for i in self._worded if i not in referring]
        ids = [i for i in self._usable if vocabulary.is_key(words[i]) and i not in referring]
        given = [i for i in worded if words[i] in vocabulary.GIVEN_NAMES]
        family = [i for i in worded if words[i] in vocabulary.FAMILY_NAMES]
        if given and family:
            yield [given[0], family[0]]
        yield from ([i] for i in worded if vocabulary.is_name(words[i]) and words[i] != "title")
        leftmost = self._usable[:1]
        if ids and ids[:1] == leftmost and (thing := words[ids[0]].rpartition(" ")[0]):  # "order id": orders
            yield from (
                [i] for i in worded if words[i] in (thing, f"{thing} name", f"{thing} title", "title")
            )
            yield leftmost
        kinds = [i for i in worded if vocabulary.kind_named(words[i]) or words[i] == "title"]
        first = [
            i
            for i in worded[:1]
            if [i] == leftmost and not (i in ids or vocabulary.type_referred_to(words[i]))
        ]
        places = [i for i in kinds if vocabulary.kind_named(words[i]) == LOCATION]
        things = [i for i in kinds if i not in places]
        if vocabulary.type_with_traits(words) != LOCATION:  # else a city is mostly where something else is
            places = [i for i in places if [i] == leftmost]
        yield from ([i] for i in dict.fromkeys(first + (things + places)[:1] + ids))

    def _repeats(self, columns: list[int]) -> set[int] | None:
        """Return the hashes of the values that different rows share, or None if most rows share theirs."""
        rows: dict[int, int] = {}
        repeated, count = set(), 0
        for _, _, cells in self.view.rows():
            if key := _joined(cells, columns):
                count += 1
                if rows.setdefault(hash(key), row := hash(tuple(cells))) != row:
                    repeated.add(hash(key))
        is_own_name = len(columns) > 1 or vocabulary.is_name(self.view.words[columns[0]])
        return repeated if not repeated or (is_own_name and 2 * len(rows) > count) else None

    def _find_type(self) -> str | None:
        words = self.view.words
        if len(self.key) == 2 and words[self.key[1]] in vocabulary.FAMILY_NAMES:
            return PERSON
        heading = words[self.columns[0]] if self.columns else ""
        thing = heading.rpartition(" ")[0] if vocabulary.is_key(heading) else heading
        sheet = vocabulary.words_of(self.view.table.name or "")
        known = vocabulary.kind_named(thing) or vocabulary.kind_named(sheet)
        if known or not self._is_named or not self.key:
            return known
        others = [words[i] for i in self._usable if i not in self.key]
        return vocabulary.type_with_traits(others) or (OTHER if heading == "title" else None)


def _joined(cells: list[str], columns: list[int]) -> str:
    if len(columns) == 1:
        return "" if (cell := cells[columns[0]]) in MISSING else cell
    return " ".join(cells[i] for i in columns if cells[i] not in MISSING)


def _mostly_names(sample: list[str]) -> bool:
    return 2 * sum(map(is_name, sample)) > len(sample)
