"""Claims to graph: store, align, infer, check, publish, and read."""
__all__ = []
