import os
import random

import pytest
from reasoner import claim

pyshacl = pytest.importorskip("pyshacl")

SEEDS = range(int(os.environ.get("FACTLOOM_TEST_SEEDS", "4")))
SH = "@prefix sh: <http://www.w3.org/ns/shacl#> ."
TARGETS = ["sh:targetClass :A", "sh:targetClass schema:Place", "sh:targetSubjectsOf :q", "sh:targetNode :a"]
CONSTRAINTS = [
    "sh:property [ sh:path :p ; sh:minCount 1 ; sh:maxCount 1 ]",
    "sh:property [ sh:path :p ; sh:class :B ]",
    "sh:property [ sh:path :q ; sh:or ([ sh:class :A ] [ sh:class schema:Place ]) ]",
    "sh:property [ sh:path :p ; sh:node [ sh:property [ sh:path :q ; sh:minCount 1 ; sh:class :B ] ] ]",
    "sh:property [ sh:path :q ; sh:not [ sh:path :p ; sh:not [ sh:path :p ; sh:class :B ] ] ]",
    "sh:property [ sh:path :p ; sh:disjoint :q ]",
    "sh:property [ sh:path :p ; sh:property [ sh:path :q ; sh:minCount 1 ] ]",
    "sh:property [ sh:path [ sh:inversePath :p ] ; sh:maxCount 0 ]",
]
DATA = [":{} :p :{} ."] * 6 + [":{} :q :{} ."] * 6 + [":{} a :A .", ":{} a :B ."] * 4
RARE = [":A rdfs:subClassOf :B .", ":{} :p [ :q :{} ] ."]


def source(rng):
    if rng.random() < 0.15:
        return [claim(f"{rng.choice('abc')} :{rng.choice('pq')} {rng.choice('abc')}", named=True)]
    return "".join(
        rng.choice(DATA * 3 + RARE).format(*rng.sample("abcdefg", 2)) for _ in range(rng.randint(1, 4))
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_any_history_breaks_the_shapes_that_a_clean_build_breaks(new_reasoner, seed):
    rng, kept = random.Random(seed), new_reasoner("kept")
    shapes = SH + "".join(f":S{n} {rng.choice(TARGETS)} ; {rng.choice(CONSTRAINTS)} ." for n in range(2))
    state, sources = (
        {"shapes": shapes, "ontology": ":g a :A ; :p :b ."},
        {key: source(rng) for key in "123456"},
    )
    kept.update(sources, **state)
    for step in range(6):
        if rng.random() < 0.4:  # a build that is killed before it publishes, and whose edit is then undone
            kept.update(sources | {rng.choice("123456"): source(rng)}, **state, publish=False)
        sources[rng.choice("123456")] = source(rng)
        clean = new_reasoner(str(step)).update(sources, **state)
        assert kept.update(sources, **state).conflicts() == clean.conflicts()


def test_an_update_validates_only_what_it_can_affect(reasoner, monkeypatch):
    shapes = f"{SH} :S sh:targetClass :A ; sh:property [ sh:path :p ; sh:class :B ] ."
    sources = {
        "many": "".join(f":a{n} a :A ; :p :b{n} . :b{n} a :B ." for n in range(300)),
        "one": ":x a :A ; :p :y .",
    }
    assert [conflict.subject.label for conflict in reasoner.update(sources, shapes=shapes).conflicts()] == [
        "x"
    ]
    seen, validate = [], pyshacl.validate
    monkeypatch.setattr(
        pyshacl, "validate", lambda data, **options: seen.append(data) or validate(data, **options)
    )
    assert reasoner.update(sources | {"new": ":y a :B ."}, shapes=shapes).conflicts() == []
    assert not any("example.org/a" in subject for data in seen for subject in data.subjects())


@pytest.mark.parametrize("pair", ["equals", "disjoint"])
def test_a_change_to_a_value_that_is_compared_with_its_own_property_is_seen(reasoner, pair):
    shapes = f"{SH} :S sh:targetNode :a ; sh:property [ sh:path :p ; sh:node [ sh:{pair} :q ] ] ."
    before = reasoner.update({"1": ":a :p :b ."}, shapes=shapes).conflicts()
    after = reasoner.update({"1": ":a :p :b .", "2": ":b :q :b ."}, shapes=shapes).conflicts()
    assert (len(before), len(after)) == ((1, 0) if pair == "equals" else (0, 1))
