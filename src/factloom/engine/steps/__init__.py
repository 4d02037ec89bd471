"""Pipelines as data: steps of registered types, and the files that list them."""
