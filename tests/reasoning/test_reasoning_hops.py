"""Rules that go a hop at a time must conclude just what the rules do as they are written."""

import os
import random

import pytest
from msgspec.structs import replace
from reasoner import EX, claim

from factloom.knowledge import KnowledgeError, check
from factloom.knowledge.corrections import Corrections, Statement
from factloom.knowledge.dataset import PREFIXES
from factloom.knowledge.infer import budget, closure
from factloom.records import Predicate

SEEDS = range(int(os.environ.get("FACTLOOM_TEST_SEEDS", "6")))
THINGS = "abcdefg"
ONTOLOGY = ":in a owl:TransitiveProperty . :key a owl:InverseFunctionalProperty ."
MORE = ["", ":in a owl:SymmetricProperty .", ":in owl:inverseOf wdt:P131 .", ":b rdfs:subClassOf :c ."]
SUBCLASS, TYPE, SAME = PREFIXES["rdfs"] + "subClassOf", PREFIXES["rdf"] + "type", PREFIXES["owl"] + "sameAs"
THEMES = [
    [EX + "in"],
    [EX + "in", PREFIXES["wdt"] + "P131"],
    [SUBCLASS, SUBCLASS, TYPE],
    [SAME, SAME, EX + "p"],
    [SAME, EX + "key", EX + "key", EX + "in"],
]


def claims(rng, relations):
    """Most lead to the next thing, so that chains are long, and the rest cut across them."""
    for _ in range(4):
        at = rng.randrange(len(THINGS) - 1)
        end = THINGS[at + 1] if rng.random() < 0.65 else rng.choice(THINGS)
        said = claim(f"{THINGS[at]} :p {end}", rng.choice([0.4, 0.6, 0.9, 1, 1]))
        yield replace(said, predicate=Predicate(rng.choice(relations), ""))


@pytest.mark.parametrize("seed", SEEDS)
def test_hops_pass_rejected_and_doubtful_facts_in_any_history(new_reasoner, monkeypatch, seed):
    rng, relations = random.Random(seed), THEMES[seed % len(THEMES)]
    hopping, plain = new_reasoner("hopping"), new_reasoner("plain")
    sources, rejected, ontology = {key: list(claims(rng, relations)) for key in "123"}, [], ONTOLOGY
    for _ in range(6):
        state = {"ontology": ontology, "corrections": Corrections(reject=tuple(map(Statement.of, rejected)))}
        facts = hopping.update(sources, **state).facts()
        with monkeypatch.context() as patch:
            patch.setattr(closure, "by_hops", iter)
            assert facts == plain.update(sources, **state).facts()
        sources = sources | {rng.choice("1234"): list(claims(rng, relations))[: rng.randrange(5)]}
        if rng.random() < 0.5:
            rejected = rng.sample(facts, min(len(facts), rng.randrange(4)))
        if rng.random() < 0.2:
            ontology = ONTOLOGY + rng.choice(MORE)


@pytest.mark.parametrize(
    ("ontology", "line"),
    [
        (ONTOLOGY, ":n{0} :in :n{1} ."),
        ("", ":n{0} rdfs:subClassOf :n{1} . :x{0} a :n{0} ."),
        ("", ":n{0} owl:sameAs :n{1} . :n{0} :p {0} ."),
        (ONTOLOGY, ':n{0} :key "none" ; :p {0} .'),
    ],
)
def test_making_and_cutting_a_chain_cost_by_what_is_concluded(reasoner, monkeypatch, ontology, line):
    length = 80
    monkeypatch.setattr(budget, "STEPS", 1500 * length**2)
    monkeypatch.setattr(budget, "STEPS_PER_FACT", 0)
    lines = [line.format(n, n + 1) for n in range(length)]
    whole = reasoner.update({"1": "".join(lines)}, ontology).version.facts
    del lines[length // 2]
    assert length**2 / 5 < reasoner.update({"1": "".join(lines)}, ontology).version.facts < whole


def test_a_chain_that_is_too_long_is_refused_long_before_the_limit(reasoner, monkeypatch):
    spent = []
    spend = budget.Budget.spend
    monkeypatch.setattr(budget.Budget, "spend", lambda self, count: spent.append(count) or spend(self, count))
    monkeypatch.setattr(budget, "CONCLUSIONS", 0)
    with pytest.raises(KnowledgeError, match="prp-trp"):
        reasoner.update(
            {"1": "".join(f":n{n} :in :n{n + 1} ." for n in range(400))}, ":in a owl:TransitiveProperty ."
        )
    assert sum(spent) < 400 * budget.CONCLUSIONS_PER_FACT / 4


def test_thousands_of_values_where_one_is_allowed_cost_no_more_than_their_number(reasoner, monkeypatch):
    monkeypatch.setattr(budget, "CONCLUSIONS", 0)
    kb = reasoner.update({"1": "".join(f":ann wdt:P569 {year} ." for year in range(1000, 3000))})
    assert check.count_conflicts(kb.snapshot) == 1


def test_a_small_edit_of_a_large_ontology_may_cost_what_its_first_build_did(reasoner, monkeypatch):
    monkeypatch.setattr(budget, "CONCLUSIONS", 0)
    classes = "".join(f":c{n} rdfs:subClassOf :top ." for n in range(500))
    reasoner.update({"1": ":a a :c1 ."}, classes)
    kb = reasoner.update({"1": ":a a :c1 ."}, f"{classes} :top rdfs:subClassOf :all .")
    assert {fact.object.label for fact in kb.facts(inferred=True)} == {"top", "all"}
