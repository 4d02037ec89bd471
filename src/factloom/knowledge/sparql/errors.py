"""Why a query has no answer."""

from factloom.knowledge.errors import KnowledgeError


class QueryError(KnowledgeError):
    """A query is not valid SPARQL, or asks for something that is refused."""


class QueryFailedError(KnowledgeError):
    """A query could not be answered, through no fault of its own."""


class QueryLimitError(QueryError):
    """A query was stopped at its limit of time, memory or size."""
