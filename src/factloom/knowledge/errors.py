"""What can go wrong when a graph is opened, read or changed."""


class KnowledgeError(Exception):
    """The graph cannot do what was asked. The message gives the cause and the way out."""

    expected = True


class NotFoundError(KnowledgeError, LookupError):
    """There is no such graph, version, source, entity or fact."""
