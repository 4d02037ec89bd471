"""Seeded random histories over a few names, so that cycles, rivals and shared premises are the rule."""

import os
import random

import owlrl
import pytest
import rdflib
from reasoner import EX, HEADER, claim

from factloom.knowledge import KnowledgeBase
from factloom.knowledge.corrections import Corrections, Statement

SEEDS = range(int(os.environ.get("FACTLOOM_TEST_SEEDS", "9")))
THINGS, CLASSES, PROPERTIES = "abcde", "ABCD", "pqr"
INFERRING = [
    ":{p} a owl:TransitiveProperty",
    ":{p} a owl:SymmetricProperty",
    ":{p} a owl:InverseFunctionalProperty",
    ":{p} rdfs:subPropertyOf :{q}",
    ":{p} owl:equivalentProperty :{q}",
    ":{p} owl:inverseOf :{q}",
    ":{p} rdfs:domain :{A}",
    ":{p} rdfs:range :{A}",
    ":{p} owl:propertyChainAxiom (:{q} :{r})",
    ":{p} owl:propertyChainAxiom (:{q} :{r} :{q})",
    ":{A} rdfs:subClassOf :{B}",
    ":{A} owl:equivalentClass :{B}",
    ":{A} owl:equivalentClass [ owl:intersectionOf (:{B} :{C}) ]",
    ":{A} owl:equivalentClass [ owl:unionOf (:{B} :{C}) ]",
    ":{A} owl:equivalentClass [ owl:onProperty :{p} ; owl:someValuesFrom :{B} ]",
    ":{A} owl:equivalentClass [ owl:onProperty :{p} ; owl:hasValue :{a} ]",
    ":{A} rdfs:subClassOf [ owl:onProperty :{p} ; owl:allValuesFrom :{B} ]",
    ":{A} owl:hasKey (:{p} :{q})",
]
RESTRICTING = [
    ":{p} a owl:FunctionalProperty",
    ":{p} a owl:AsymmetricProperty",
    ":{A} owl:disjointWith :{B}",
    ":{A} rdfs:subClassOf [ owl:onProperty :{p} ; owl:maxCardinality 1 ]",
    ":{A} rdfs:subClassOf [ owl:onProperty :{p} ; owl:maxQualifiedCardinality 1 ; owl:onClass :{B} ]",
]
DATA = [":{a} :{p} :{b}"] * 12 + [":{a} a :{A}"] * 5 + [":{a} owl:sameAs :{b}"]
PLACES = [":{a} wdt:P131 :{b}", ":{a} wdt:P19 :{b}", ':{a} rdfs:label "France"', ':{a} rdfs:label "Poland"']
RULES = ["", "", "?x :p ?y, ?y :q ?z -> ?z :r ?x .", "?x :p ?y, ?y a :A, ?x != ?y -> ?x a :A, conflict(?y) ."]


def turtle(rng, templates, count):
    def one():
        pools = {"ab": THINGS, "ABC": CLASSES, "pqr": PROPERTIES}
        return rng.choice(templates).format(**{k: rng.choice(pool) for ks, pool in pools.items() for k in ks})

    return "".join(f"{one()} .\n" for _ in range(count))


def prose(rng):
    relations = [":p", ":q", ":r", "P131", "P131", "P19", "P26", "P150", "P1376", "P36"]
    said = (" ".join(map(rng.choice, (THINGS, relations, THINGS))) for _ in range(4))
    return [claim(words, rng.choice([0.5, 0.7, 0.85, 0.95])) for words in said]


def change(rng, state, kb):
    sources, key, draw = dict(state["sources"]), rng.choice("12345"), rng.random()
    if draw < 0.15:
        return state | {"ontology": turtle(rng, INFERRING + RESTRICTING * 2, 4)}
    if draw < 0.2:
        return state | {"rules": rng.choice(RULES)}
    if (
        draw < 0.32
        and kb
        and (facts := [f for f in kb.facts() if "_:" not in f"{f.subject.iri}{f.object.iri}"])
    ):
        rejected = rng.sample(facts, min(len(facts), rng.randrange(3)))
        return state | {"corrections": Corrections(reject=tuple(map(Statement.of, rejected)))}
    if draw < 0.5:
        sources.pop(key, None)
    elif draw < 0.7:
        sources[key] = prose(rng)
    else:
        sources[key] = turtle(rng, DATA + PLACES, 4) + turtle(rng, INFERRING + RESTRICTING, rng.randrange(2))
    return state | {"sources": sources}


def everything(kb):
    facts = kb.facts()
    return facts, kb.conflicts(), [kb.why(fact.id) for fact in facts[:: len(facts) // 4 + 1]]


def history(rng, reasoner, length):
    """Yield the state of each published version. Some drafts are left unpublished, as by a kill."""
    state, kb = {"sources": {"0": ":a :p :b ."}, "ontology": turtle(rng, INFERRING + RESTRICTING, 4)}, None
    for _ in range(length):
        for _ in range(rng.randint(1, 2)):
            state = change(rng, state, kb)
        kb = reasoner.update(**state, publish=(publish := rng.random() < 0.8))
        if publish:
            yield state, kb


@pytest.mark.parametrize("seed", SEEDS)
def test_any_history_ends_in_the_facts_conflicts_and_proofs_of_a_clean_build(new_reasoner, seed):
    kept = new_reasoner("kept")
    for step, (state, kb) in enumerate(history(random.Random(seed), kept, 10)):
        assert everything(kb) == everything(new_reasoner(f"clean{step}").update(**state))


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 3])
def test_forgetting_a_source_leaves_each_version_as_if_it_had_never_been_read(new_reasoner, seed):
    kept = new_reasoner("kept")
    versions = {kb.version.id: state for state, kb in history(random.Random(seed), kept, 6)}
    kept.forget("0")
    for number, state in versions.items():
        if state.get("corrections", Corrections()) == Corrections():
            sources = {key: content for key, content in state["sources"].items() if key != "0"}
            clean = new_reasoner(f"clean{number}").update(**state | {"sources": sources})
            assert everything(KnowledgeBase(kept.workspace, number)) == everything(clean)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_inferred_fact_has_a_proof_that_ends_in_quotes_and_explains_its_confidence(reasoner, seed):
    def check(proof):
        if proof.inferred:
            assert proof.rule
            assert proof.confidence == min(map(check, proof.premises))
        else:
            assert proof.evidence
        return proof.confidence

    *_, (_, kb) = history(random.Random(seed), reasoner, 8)
    for fact in kb.facts()[:: kb.version.facts // 25 + 1]:
        check(kb.why(fact.id))


@pytest.mark.parametrize("seed", SEEDS)
def test_what_is_said_of_things_equals_what_owlrl_concludes(reasoner, seed):
    rng = random.Random(seed)
    text = turtle(rng, INFERRING, 6) + turtle(rng, DATA, 9)
    graph = rdflib.Graph().parse(data=HEADER + text)
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(graph)

    def of_things(triples):
        named = ((s, p, o) for s, p, o in triples if s[:-1] == o[:-1] == EX and s[-1] in THINGS)
        return {(s, p, o) for s, p, o in named if not (s == o and p.endswith("sameAs"))}

    facts = reasoner.update({"a": text}).facts()
    ours = of_things((f.subject.iri, f.predicate.iri, f.object.iri or "") for f in facts)
    assert ours == of_things(tuple(map(str, triple)) for triple in graph)
