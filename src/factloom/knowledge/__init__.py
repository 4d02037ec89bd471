"""Claims to graph: store, align, infer, check and publish a version, and read any published one.

The file   database, schema/    open and create `knowledge.db`
           snapshot, draft      one version to read, and the next one to write
           terms, passages      how RDF terms and the text of sources are kept, and `words` indexed
A build    store → align/ → infer/ → check/ → versions, steered by ontology/
The user   corrections          their decisions, which `deciding` makes from what they type
           erasure, delta       forget sources; follow the changes
Reading    base                 `KnowledgeBase`, the door to all of it
           lookup, sources      from words to entities, and to sources
           listing, facts       which triples to list, and triples as `Fact`s
           browse/, search/, analysis/, sparql/, export/, with `caches` for what they keep of a version
Formats    rdf, dataset, provenance, spreadsheets
"""

from factloom.knowledge.base import KnowledgeBase
from factloom.knowledge.corrections import Reference
from factloom.knowledge.delta import Delta
from factloom.knowledge.errors import KnowledgeError, NotFoundError

__all__ = ["Delta", "KnowledgeBase", "KnowledgeError", "NotFoundError", "Reference"]
