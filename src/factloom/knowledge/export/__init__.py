"""The graph as files for other tools, and as Python objects for other libraries."""

from factloom.knowledge.export.files import FORMATS, export
from factloom.knowledge.export.network import to_networkx
from factloom.knowledge.export.tables import to_dataframe

__all__ = ["FORMATS", "export", "to_dataframe", "to_networkx"]
