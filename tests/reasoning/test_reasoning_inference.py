import pytest
from reasoner import claim, inferred

from factloom.extract.labels import RELATIONS
from factloom.knowledge import KnowledgeBase, KnowledgeError, ontology
from factloom.knowledge.corrections import Corrections, Statement
from factloom.knowledge.ontology import default

TRANSITIVE = ":in a owl:TransitiveProperty ."


def fact(kb, words):
    [found] = [f for f in kb.facts() if f"{f.subject.label} {f.predicate.label} {f.object.label}" == words]
    return found


def leaves(proof):
    return [leaf for premise in proof.premises for leaf in leaves(premise)] if proof.inferred else [proof]


def test_facts_that_only_prove_each_other_go_with_their_last_source(reasoner):
    axioms = ":p rdfs:subPropertyOf :q . :q rdfs:subPropertyOf :r . :r rdfs:subPropertyOf :q ."
    assert inferred(reasoner.update({"1": ":a :p :b .", "2": ":x :y :z ."}, axioms)) == {"a q b", "a r b"}
    assert inferred(reasoner.update({"2": ":x :y :z ."}, axioms)) == set()


def test_a_conclusion_outlives_one_of_its_two_proofs(reasoner):
    sources = {"1": ":a :in :b . :b :in :d .", "2": ":a :in :c . :c :in :d ."}
    reasoner.update(sources, TRANSITIVE)
    kb = reasoner.update({"2": sources["2"]}, TRANSITIVE)
    assert {leaf.evidence[0].source for leaf in leaves(kb.why(fact(kb, "a in d").id))} == {"2"}
    assert all(not change.fact.inferred for change in kb.diff())


def test_a_fact_is_inferred_only_while_no_source_states_it(reasoner):
    chain = {"1": ":a :in :b . :b :in :c ."}
    assert not fact(reasoner.update(chain | {"2": ":a :in :c ."}, TRANSITIVE), "a in c").inferred
    assert fact(reasoner.update(chain, TRANSITIVE), "a in c").inferred


def test_an_inferred_fact_is_as_sure_as_the_weakest_premise_of_its_best_proof(reasoner):
    weak = [claim("a :in b", 0.6), claim("b :in d", 0.99)]
    strong = [claim("a :in c", 0.9), claim("c :in d", 0.8)]
    assert fact(reasoner.update({"1": weak, "2": strong}, TRANSITIVE), "a in d").confidence == 0.8
    assert fact(reasoner.update({"1": weak}, TRANSITIVE), "a in d").confidence == 0.6


def test_a_rejected_fact_is_not_inferred_and_nothing_follows_from_it(reasoner):
    sources, axioms = {"1": ":a :p :b ."}, ":p rdfs:subPropertyOf :q . :q owl:inverseOf :r ."
    rejection = Corrections(reject=(Statement.of(fact(reasoner.update(sources, axioms), "a q b")),))
    assert inferred(reasoner.update(sources, axioms, corrections=rejection)) == set()
    assert inferred(reasoner.update(sources, axioms)) == {"a q b", "b r a"}


def test_what_follows_from_the_ontology_alone_is_no_fact(reasoner):
    classes = ":Cat rdfs:subClassOf :Pet . :Pet rdfs:subClassOf :Animal, [ a owl:Restriction ] ."
    assert inferred(reasoner.update({"1": ":tom a :Cat ."}, classes)) == {"tom type Pet", "tom type Animal"}
    assert "Cat subClassOf Animal" in inferred(reasoner.update({"1": classes}))


def test_a_proof_cites_the_ontology_and_ends_in_quotes(reasoner):
    axioms = ":uncle owl:propertyChainAxiom (:parent :brother) ; rdfs:subPropertyOf :kin ."
    axioms += ':kin rdfs:label "kin of" .'
    kb = reasoner.update({"1": ":a :parent :b .", "2": ":b :brother :c ."}, axioms)
    proof = kb.why(fact(kb, "a kin of c").id)
    assert "uncle subPropertyOf kin of" in proof.rule
    assert [premise.predicate.label for premise in proof.premises[0].premises] == ["parent", "brother"]
    for [evidence] in (leaf.evidence for leaf in leaves(proof)):
        assert kb.text(evidence.source)[evidence.start : evidence.end] == evidence.quote != ""


def test_a_long_chain_is_proved_by_its_shortest_path(reasoner):
    chain = "".join(f":n{n} :in :n{n + 1} .\n" for n in range(60))
    kb = reasoner.update({"1": chain + ":n2 :in :n58 ."}, TRANSITIVE)
    proof = kb.why(fact(kb, "n0 in n60").id)
    assert [premise.object.label for premise in proof.premises] == ["n1", "n2", "n58", "n59", "n60"]


def test_an_old_version_proves_its_facts_by_the_ontology_and_rules_that_it_had(reasoner):
    sources = {"1": ":a :in :b . :b :in :c ."}
    reasoner.update(sources, TRANSITIVE, "near: ?x :in :c -> ?x :near :c .")
    assert inferred(reasoner.update(sources)) == set()
    old = KnowledgeBase(reasoner.workspace, at=1)
    proof = old.why(fact(old, "a near c").id)
    assert (proof.rule, len(leaves(proof))) == ("near", 2)


def test_the_default_ontology_turns_any_fact_round_and_adds_no_types(reasoner):
    said = [claim(words, 0.55) for words in ("pierre P26 marie", "eve P25 marie", "marie P19 warsaw")]
    assert inferred(reasoner.update({"1": said})) == {"marie spouse pierre", "marie child eve"}


def test_the_default_ontology_chains_no_doubtful_link(reasoner):
    said = [claim("a P131 b", 0.52), claim("c P150 b", 0.7), claim("c P131 d", 0.45)]
    kb = reasoner.update({"1": said})
    assert {(f.subject.label, f.object.label) for f in kb.facts(inferred=True)} == {("b", "c"), ("a", "c")}


def test_the_default_ontology_puts_no_place_inside_itself(reasoner):
    kb = reasoner.update({"1": [claim("a P131 b"), claim("b P131 a"), claim("b P131 c")]})
    assert {(f.subject.label, f.object.label) for f in kb.facts(inferred=True)} == {("a", "c")}


def test_a_misreading_about_a_country_does_not_spread_to_its_towns(reasoner):
    said = ["Waco P131 Texas", "Texas P131 United_States", "United_States P131 Maryland", "Texas P131 Union"]
    kb = reasoner.update({"1": [claim(words, 0.99, named=True) for words in said]})
    assert {(f.subject.label, f.object.label) for f in kb.facts(inferred=True)} == {("Waco", "United States")}


def test_the_default_ontology_has_every_relation_of_the_extractor():
    known = {iri: relation.label for iri, relation in default.relations().items()}
    assert {relation.iri: relation.label for relation in RELATIONS.values()}.items() <= known.items()


def test_a_version_gives_its_axioms_for_export(reasoner):
    said = {
        tuple(term.value.split("/")[-1] for term in axiom)
        for axiom in ontology.axioms(reasoner.update({"1": ":a :b :c ."}, TRANSITIVE).snapshot)
    }
    assert {
        ("in", "22-rdf-syntax-ns#type", "owl#TransitiveProperty"),
        ("P36", "owl#inverseOf", "P1376"),
    } <= said


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("?x :age ?n, ?n >= 18 -> ?x a :Adult .", {"ann type Adult"}),
        ("?x :age ?n, ?n = 9.0 => ?x :young true, ?x a :Child", {"bob young true", "bob type Child"}),
        ("?x :age ?a, ?y :age ?b, ?a > ?b -> ?x :olderThan ?y", {"ann olderThan bob"}),
        ('?x "date of birth" ?d, ?d < 2000 -> ?x :era "old"@en # a comment', {"ann era old"}),
        ("?x ?p ?y, resource(?y) -> ?y :linked ?y", {"bob linked bob"}),
        (
            "?x :knows ?y -> ?y <urn:x:met> ?x\n?x <urn:x:met> ?y -> ?x a :Known",
            {"bob met ann", "bob type Known"},
        ),
    ],
)
def test_rules_match_compare_and_build_on_each_other(reasoner, rules, expected):
    data = ':ann :age 40 ; wdt:P569 "1986-05-01"^^xsd:date ; :knows :bob . :bob :age 9 .'
    assert inferred(reasoner.update({"1": data}, rules=rules)) == expected


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("?x :p ?y -> ?x :q ?z .", r"line 1: \?z is in no statement"),
        ("\n\n?x ex:p ?y -> ?y :q ?x .", "line 3: the prefix ex: is unknown"),
        ('?x "place of brith" ?y -> ?y :q ?x .', 'write "place of birth"'),
        ("?x :p ?y ?y :q ?z -> ?x :q ?z .", "expected a comma or ->"),
        ("?x :p ?y ->", "unfinished"),
        ("?x :p ?y, odd(?y) -> ?x :q ?y .", "is not a test"),
        ('?x :p "open -> ?x :q ?x .', "not a whole string"),
        ("?x :p ?y -> ?x != ?y .", "after -> there must be statements"),
    ],
)
def test_a_wrong_rule_is_refused_with_its_line(reasoner, rules, message):
    with pytest.raises(KnowledgeError, match=message):
        reasoner.update({"1": ":a :p :b ."}, rules=rules)
