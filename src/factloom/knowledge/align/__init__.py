"""Join the names of different documents into entities, and their claims into facts.

Entities are groups under pairwise rules. A group that a change touches is worked out again whole, from the
names that hold now, with ties broken by content: so the result never depends on the graph's history.
"""
