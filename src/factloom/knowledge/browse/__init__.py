"""The graph a screenful at a time: each answer is bounded, however large the graph or busy the entity."""
