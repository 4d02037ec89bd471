"""What follows from the facts, by RDFS, OWL 2 RL and the user's rules, and why."""

from factloom.knowledge.infer.inference import infer
from factloom.knowledge.infer.proofs import prove

__all__ = ["infer", "prove"]
