"""What relations and classes mean: the default ontology, and the user's own."""

from factloom.knowledge.ontology.stored import axioms

__all__ = ["axioms"]
