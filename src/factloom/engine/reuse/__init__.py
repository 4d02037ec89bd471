"""Deciding what can be reused: fingerprints of code, values and files, and the saved results."""
