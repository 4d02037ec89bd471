import random

import pytest

from factloom.knowledge import KnowledgeBase, NotFoundError
from factloom.knowledge.corrections import Corrections, Reference, Statement
from factloom.records import Claim, Name, Predicate

NAMES = [
    *("[Paris|Location]", "[PARIS|Location]", "[Paris|Person]", "[Paris|]", "[France|Location]"),
    *("[Texas|Location]", "[Acme Inc|Organization]", "[Acme|Organization]", "[AW|Organization]", "[Acme|]"),
    *("[John Smith|Person]", "[Smith|Person]", "[Acme Works|Organization]", "[Art World|Organization]"),
]
SENTENCES = [
    "[Acme Works|Organization] (AW)",
    "[Art World|Organization] (AW)",
    "[John Smith|Person] P569 [1580|Date]",
    "[John Smith|Person] P569 [1938|Date]",
    "[Paris|Location] P17 [France|Location]",
    "[Paris|Location], [Texas|Location]",
]
RESOURCES = [
    Name("John Smith", "Person", "http://example.org/john"),
    Name("John Smith", "Person", "http://example.org/jack"),
    Name("john", None, "http://example.org/john"),
    Name("Acme", "Organization", "http://example.org/acme"),
    Name("", None, "http://example.org/acme"),
    Name("", None, "_:x"),
]
RELATIONS = [
    Predicate("http://www.w3.org/2002/07/owl#sameAs", "same"),
    Predicate("http://example.org/p", "p"),
]
LABELS = ["Paris", "PARIS", "Acme", "Acme Inc", "AW", "Smith", "John Smith", "http://example.org/john"]


def random_source(rng):
    def sentence():
        claim = f"{rng.choice(NAMES)} P{rng.choice([17, 1])}:{rng.choice([0.6, 0.95])} {rng.choice(NAMES)}"
        return rng.choice([claim, rng.choice(SENTENCES)])

    if rng.random() < 0.25:
        return [Claim(rng.choice(RESOURCES), rng.choice(RELATIONS), rng.choice(RESOURCES), 0, 1)]
    return ". ".join(sentence() for _ in range(rng.randint(1, 3)))


def random_corrections(rng, facts):
    scoped = (rng.choice(LABELS), Reference(rng.choice(LABELS), source=rng.choice("abcdef")))
    return Corrections(
        same=tuple(tuple(rng.sample(LABELS, 2)) for _ in range(rng.randint(0, 2))),
        different=tuple(rng.choice([tuple(rng.sample(LABELS, 2)), scoped]) for _ in range(rng.randint(0, 2))),
        reject=tuple(map(Statement.of, rng.sample(facts, min(len(facts), 2)))),
    )


def contents(kb):
    return kb.facts(), kb.entities(), (kb.version.sources, kb.version.entities, kb.version.facts)


@pytest.mark.parametrize("seed", range(12))
def test_any_history_gives_the_graph_of_a_fresh_build_and_keeps_every_version(new_graph, seed):
    rng, graph = random.Random(seed), new_graph("kb")
    sources, corrections, published, facts = {}, Corrections(), {}, []
    for step in range(15):
        for key in rng.sample("abcdef", rng.randint(0, 2)):
            sources[key] = random_source(rng)
        if sources and rng.random() < 0.3:
            del sources[rng.choice(sorted(sources))]
        if rng.random() < 0.3:
            corrections = random_corrections(rng, facts)
        with (
            graph.update(sources, corrections) as kb,
            new_graph(str(step)).update(sources, corrections) as fresh,
        ):
            assert contents(kb) == contents(fresh)
            assert (kb.version.facts, kb.version.entities) == (len(kb.facts()), len(kb.entities()))
            published[kb.version.id], facts = contents(kb), kb.facts()
    for version, then in published.items():
        with KnowledgeBase(graph.workspace, at=version) as kb:
            assert contents(kb) == then


def test_diff_lists_the_facts_that_went_and_came(graph):
    graph.update({"a": "[Acme|Organization] P159 [Oslo|Location]"})
    kb = graph.update({"a": "[Acme|Organization] P159 [Bergen|Location]"})
    assert [(change.change, change.fact.evidence[0].quote) for change in kb.diff()] == [
        ("removed", "Acme P159 Oslo"),
        ("added", "Acme P159 Bergen"),
    ]
    assert [change.change for change in kb.diff(2, 0)] == ["removed"]
    assert [(v.id, v.added, v.removed) for v in kb.versions()] == [(1, 1, 0), (2, 1, 1)]


def test_an_update_that_changes_nothing_publishes_nothing(graph):
    sources = {"a": "[Acme|Organization] P159 [Oslo|Location]"}
    assert [graph.update(sources).version.id for _ in range(2)] == [1, 1]
    with pytest.raises(NotFoundError, match="no version 2: the latest is 1"):
        KnowledgeBase(graph.workspace, at=2)
