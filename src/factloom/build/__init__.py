"""The knowledge pipeline: thin stages over sources, readers, extractors and the graph, and their options."""

from factloom.build.correcting import correct
from factloom.build.delta import delta_step
from factloom.build.evaluation import evaluate
from factloom.build.forgetting import forget
from factloom.build.planning import NoValidSourcesError
from factloom.build.presets import preset
from factloom.build.running import build_knowledge_base

__all__ = [
    "NoValidSourcesError",
    "build_knowledge_base",
    "correct",
    "delta_step",
    "evaluate",
    "forget",
    "preset",
]
