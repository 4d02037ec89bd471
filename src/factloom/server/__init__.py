"""Doors onto a graph for other programs: the explorer, its JSON API and `/sparql` over HTTP, and MCP."""
