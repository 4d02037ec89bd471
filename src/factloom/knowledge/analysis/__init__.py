"""What the graph looks like as a whole: its key entities, relations and communities."""

from factloom.knowledge.analysis.network import Community, communities
from factloom.knowledge.analysis.summary import FOLDER, analyze

__all__ = ["FOLDER", "Community", "analyze", "communities"]
