"""Tables as facts: a row is an entity, and its columns are its properties."""

from factloom.extract.tables.mapping import TableError, TableMapping
from factloom.extract.tables.rows import extract, prose_in

__all__ = ["TableError", "TableMapping", "extract", "prose_in"]
