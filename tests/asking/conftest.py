import pytest

from factloom import KnowledgeBase, build_knowledge_base

SOURCES = {
    "curie.txt": (
        "Marie Curie was a physicist and chemist. She was born in Warsaw in 1867. "
        "Marie Curie discovered radium with Pierre Curie.\n\nCurie died in Passy in 1934."
    ),
    "lovelace.txt": "Ada Lovelace was born in London in 1815. She wrote about the Analytical Engine.",
    "weaving.txt": "A loom holds the warp threads under tension. Weaving is older than writing.",
    "zh.txt": "清华大学位于北京。居里夫人出生于华沙，后来在巴黎工作。",
    "firms.csv": "company,headquarters\nAcme Looms,Oslo\nŠkoda Auto,Mladá Boleslav\n",
    "family.ttl": """
        @prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
        :mentorOf rdfs:subPropertyOf :knows .
        :irene a :Chemist ; rdfs:label "Irène Joliot" ; :mentorOf :yvette ; :worksAt :institute ; :prizes 1 .
        :yvette rdfs:label "Yvette Cauchois" ; :worksAt :sorbonne .
        :institute rdfs:label "镭学研究所" . :sorbonne :locatedIn :quartier .
        :hermit a :Chemist ; :prizes 1 .
    """,
}


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """The workspace of a graph of prose, a table and RDF."""
    home = tmp_path_factory.mktemp("library")
    (home / "docs").mkdir()
    for name, text in SOURCES.items():
        (home / "docs" / name).write_text(text, "utf-8")
    result = build_knowledge_base([home / "docs"], workspace=home / "kb", max_workers=1)
    assert result.success, result.errors
    return home / "kb"


@pytest.fixture
def kb(library):
    with KnowledgeBase(library) as opened:
        yield opened
