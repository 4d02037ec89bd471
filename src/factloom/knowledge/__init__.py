"""Claims to graph: store, align, infer, check and publish a version, and read any published one."""

from factloom.knowledge.base import KnowledgeBase
from factloom.knowledge.corrections import Reference
from factloom.knowledge.delta import Delta
from factloom.knowledge.errors import KnowledgeError, NotFoundError

__all__ = ["Delta", "KnowledgeBase", "KnowledgeError", "NotFoundError", "Reference"]
