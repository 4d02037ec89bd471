"""Search the graph and its sources, find paths, and answer questions with evidence."""

from factloom.knowledge.search.answers import Answer, ask
from factloom.knowledge.search.citations import Chat, Statement
from factloom.knowledge.search.findings import Finding
from factloom.knowledge.search.matches import Matches, entities, search
from factloom.knowledge.search.paths import path

__all__ = ["Answer", "Chat", "Finding", "Matches", "Statement", "ask", "entities", "path", "search"]
