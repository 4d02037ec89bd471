import re

import annotated
import pytest
from msgspec.structs import replace

from factloom.knowledge import KnowledgeBase, store, versions
from factloom.knowledge.align.alignment import align
from factloom.knowledge.corrections import Corrections
from factloom.knowledge.draft import Draft
from factloom.records import Document

MARKUP = re.compile(r"\[([^]|]+)\|[^]]*]")


class Graph:
    """The knowledge layer without the engine around it, for tests that build hundreds of versions."""

    def __init__(self, workspace):
        self.workspace = workspace
        workspace.mkdir()

    def update(self, sources, corrections=Corrections()):  # noqa: B008
        """Publish a version whose sources are these: by key, marked-up text or a list of findings."""
        apart = corrections.set_apart()
        with Draft(self.workspace) as draft:
            held = store.fingerprints(draft)
            with draft.transaction():
                for key in held.keys() - sources.keys():
                    store.remove(draft, key)
                for key, content in sources.items():
                    if held.get(key) != (fingerprint := repr((content, sorted(apart.get(key, ()))))):
                        store.put(draft, key, fingerprint, *read(content), apart.get(key, ()))
            align(draft, corrections)
            versions.publish(draft)
        return KnowledgeBase(self.workspace)


def read(content):
    """Return a document without the markup, and what the markup says."""
    if not isinstance(content, str):
        return Document("triples", "rdf"), content

    def plain(offset):
        return len(MARKUP.sub(r"\1", content[:offset]))

    def span(start, end):
        if content[start] == "[":
            return {"start": plain(start), "end": plain(end)}
        return {"start": plain(start - 1), "end": plain(start - 1) + end - start}

    found = [replace(finding, **span(finding.start, finding.end)) for finding in annotated.findings(content)]
    return Document(MARKUP.sub(r"\1", content)), found


@pytest.fixture
def new_graph(tmp_path):
    return lambda name: Graph(tmp_path / name)


@pytest.fixture
def graph(new_graph):
    return new_graph("kb")
