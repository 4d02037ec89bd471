"""Claims to graph: store, align, infer, check and publish a version, and read any published one."""

from factloom.knowledge.base import KnowledgeBase
from factloom.knowledge.errors import KnowledgeError, NotFoundError

__all__ = ["KnowledgeBase", "KnowledgeError", "NotFoundError"]
