"""What a user can say about a table, where its headers do not say it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from difflib import get_close_matches

from msgspec import Struct

from factloom.extract.values import DateOrder, DecimalMark

_IRI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:[^\s<>\"{}|\\^`]+")


class TableError(ValueError):
    """A table can be read in two ways, or lacks what its mapping names. The message gives the way out."""

    expected = True


def column_name(header: str) -> str:
    """Return the name by which a column is known, whatever its case and spacing."""
    return " ".join(header.replace("_", " ").lower().split())


class TableMapping(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How to read the tables that `sheet` and `columns` pick, or else all that have the columns it names."""

    sheet: str | None = None
    columns: tuple[str, ...] = ()
    key: str | tuple[str, ...] = ()
    label: str | tuple[str, ...] = ()
    type: str | None = None
    references: dict[str, str] = {}
    predicates: dict[str, str] = {}
    text: tuple[str, ...] = ()
    prose: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    date_order: DateOrder | None = None
    first_year: int | None = None
    decimal: DecimalMark | None = None

    def __post_init__(self) -> None:
        for column, iri in self.predicates.items():
            if not _IRI.fullmatch(iri):
                raise ValueError(
                    f"The predicate for column {column!r} must be a full IRI, and {iri!r} is not"
                )

    def applies_to(self, sheet: str | None, names: list[str]) -> bool:
        """Return whether this mapping is for a table. To pick a table and not fit it is an error."""
        if self.sheet is not None and column_name(self.sheet) != column_name(sheet or ""):
            return False
        if not set(names).issuperset(column_names(self.columns)):
            return False
        named = (self.key, self.label, self.references, self.predicates, self.text, self.prose, self.ignore)
        missing = [name for group in named for name in column_names(group) if name not in names]
        if missing and (self.sheet is not None or self.columns):
            nearest = get_close_matches(missing[0], names, 1, 0)[0]
            raise TableError(
                f"Its mapping under `tables:` names the column {missing[0]!r}, which it does not have. "
                f"Did you mean {nearest!r}?"
            )
        return not missing


def column_names(headers: str | Iterable[str]) -> list[str]:
    """Return the names of the columns that a field of a mapping lists."""
    return [column_name(header) for header in ([headers] if isinstance(headers, str) else headers)]


def mapping_for(sheet: str | None, names: list[str], mappings: Iterable[TableMapping]) -> TableMapping:
    """Return all that the mappings say about a table. Where two set one field, the first wins."""
    fields: dict[str, object] = {}
    for mapping in mappings:
        if mapping.applies_to(sheet, names):
            settings = {field: getattr(mapping, field) for field in mapping.__struct_fields__}
            fields = {field: value for field, value in settings.items() if value} | fields
    return TableMapping(**fields)  # type: ignore[arg-type]
