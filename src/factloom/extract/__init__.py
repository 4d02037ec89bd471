"""Extractors: each turns a document into the mentions and claims that it holds."""
