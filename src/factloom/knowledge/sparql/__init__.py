"""SPARQL 1.1 queries, answered from an index on disk by a process that is killed at its limits."""

from factloom.knowledge.sparql.errors import QueryError, QueryFailedError, QueryLimitError
from factloom.knowledge.sparql.result import MEDIA_TYPES, QueryResult
from factloom.knowledge.sparql.running import DEFAULT_TIMEOUT, query

__all__ = [
    "DEFAULT_TIMEOUT",
    "MEDIA_TYPES",
    "QueryError",
    "QueryFailedError",
    "QueryLimitError",
    "QueryResult",
    "query",
]
