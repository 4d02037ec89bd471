import pytest
from reasoner import claim, inferred

from factloom.knowledge import KnowledgeBase
from factloom.knowledge.corrections import Corrections, Statement

FUNCTIONAL = ":born a owl:FunctionalProperty ."


def sides(kb):
    return [sorted(fact.object.label for fact in conflict.facts) for conflict in kb.conflicts()]


def preferred(kb):
    [conflict] = kb.conflicts()
    return next((fact.object.label for fact in conflict.facts if fact.id == conflict.preferred), None)


def test_sources_that_disagree_keep_their_sides_and_make_no_two_things_one(reasoner):
    kb = reasoner.update({"1": ":m :born :warsaw .", "2": ":m :born :paris . :p :born :paris ."}, FUNCTIONAL)
    [conflict] = kb.conflicts()
    assert {(f.object.label, f.evidence[0].source) for f in conflict.facts} == {
        ("warsaw", "1"),
        ("paris", "2"),
    }
    assert (conflict.subject.label, conflict.predicate.label, conflict.preferred) == ("m", "born", None)
    assert inferred(kb) == set()


def test_two_values_in_one_rdf_source_are_one_thing_as_owl_says_until_they_are_parted(reasoner):
    assert "a sameAs b" in inferred(reasoner.update({"1": ":m :born :a, :b ."}, FUNCTIONAL))
    assert inferred(reasoner.update({"1": ":m :born :a .", "2": ":m :born :b ."}, FUNCTIONAL)) == set()


@pytest.mark.parametrize(
    ("one", "other", "agree"),
    [
        ('"1867"^^xsd:gYear', '"1867-11-07"^^xsd:date', True),
        ('"1867-11"^^xsd:gYearMonth', '"1867-11-07T10:00:00"^^xsd:dateTime', True),
        ('"1867-11-07T23:30:00Z"^^xsd:dateTime', '"1867-11-08T00:30:00+01:00"^^xsd:dateTime', True),
        ("1867", '"1867-11-07"^^xsd:date', True),
        ("1.0", "1", True),
        ('"1867"', '"7 November 1867"', True),
        ('"1867"', '"1867-11-07"^^xsd:date', True),
        ('"1868"^^xsd:gYear', '"1867-11-07"^^xsd:date', False),
        ('"1867-11-08"^^xsd:date', '"1867-11-07"^^xsd:date', False),
        ('"8 November 1867"', '"7 November 1867"', False),
        ('"red"', '"blue"', False),
        (":warsaw", ":mazovia . :warsaw wdt:P131 :mazovia", True),
        (":warsaw", ":east . :warsaw :locatedIn :mazovia . :mazovia :partOf :east", True),
        (":warsaw", ":warszawa . :warsaw owl:sameAs :warszawa", True),
        (":Warsaw", ":Poland", True),
        (":Texas", ":USA", True),
        (":Paris", ":Texas . :Paris wdt:P17 :USA", True),
        (":Warsaw", ":France . :Warsaw wdt:P17 :Poland", False),
        (":Poland", ":France", False),
        (":Anna", ":Chad", False),
        (":warsaw", ":lodz . :warsaw wdt:P17 :Poland . :lodz wdt:P17 :Poland", False),
        (":ann", ":eve . :ann :ancestor :eve . :ancestor a owl:TransitiveProperty", False),
    ],
)
def test_values_conflict_only_if_both_cannot_be_true(reasoner, one, other, agree):
    kb = reasoner.update({"1": f":m :born {one} .", "2": f":m :born {other} ."}, FUNCTIONAL)
    assert len(kb.conflicts()) == (not agree)


def test_a_value_that_agrees_with_every_side_is_not_one(reasoner):
    dates = ['"1867"^^xsd:gYear', '"1867-11-07"^^xsd:date', '"1867-11-09"^^xsd:date']
    assert sides(reasoner.update({d: f":m wdt:P569 {d} ." for d in dates})) == [["1867-11-07", "1867-11-09"]]


def test_a_conflict_ends_when_a_third_source_shows_that_one_place_lies_in_the_other(reasoner):
    sources = {"1": ":m wdt:P19 :ochota .", "2": ":m wdt:P19 :mazovia .", "3": ":ochota wdt:P131 :warsaw ."}
    assert sides(reasoner.update(sources)) == [["mazovia", "ochota"]]
    assert sides(reasoner.update(sources | {"4": ":mazovia wdt:P150 :warsaw ."})) == []
    assert sides(KnowledgeBase(reasoner.workspace, at=1)) == [["mazovia", "ochota"]]


def test_one_text_that_gives_two_values_is_no_disagreement(reasoner):
    assert sides(reasoner.update({"1": [claim("m P19 ochota"), claim("m P19 mazovia")]})) == []
    assert sides(reasoner.update({"1": [claim("m P19 ochota")], "2": [claim("m P19 mazovia")]})) != []


def test_one_text_that_gives_two_values_the_other_way_round_is_no_disagreement(reasoner):
    one, other = claim("bonn P1376 germany"), claim("berlin P1376 germany")
    assert sides(reasoner.update({"1": [one, other]})) == []
    assert sides(reasoner.update({"1": [one], "2": [other]})) == [["berlin", "bonn"]]


def test_a_text_that_reports_both_sides_does_not_settle_their_conflict(reasoner):
    one, other = claim("m P19 warsaw"), claim("m P19 paris")
    assert sides(reasoner.update({"1": [one], "2": [other], "3": [one, other]})) == [["paris", "warsaw"]]


def test_sources_conflict_however_sure_their_readings_are(reasoner):
    sources = {"1": [claim("m P19 warsaw", 0.55)], "2": [claim("m P19 lodz", 0.55)]}
    assert sides(reasoner.update(sources)) == [["lodz", "warsaw"]]


@pytest.mark.parametrize(
    ("one", "other", "agree"),
    [
        ("Warsaw", "France", False),
        ("London", "United_Kingdom", True),
        ("Ochota", "Poland", True),
        ("Chicago", "New_York", False),
        ("Brooklyn", "New_York", True),
        ("Tromsø", "Singapore", False),
        ("York", "New_York_City", False),
        ("Virginia", "West_Virginia", False),
    ],
)
def test_places_from_text_conflict_unless_one_may_be_in_the_other(reasoner, one, other, agree):
    kb = reasoner.update({place: [claim(f"Ann P19 {place}", named=True)] for place in (one, other)})
    assert len(kb.conflicts()) == (not agree)


def test_a_value_without_a_name_is_no_side_and_joins_no_sides(reasoner):
    sources = {"1": ":m :born :warsaw .", "2": ":m :born [] ."}
    assert sides(reasoner.update(sources, FUNCTIONAL)) == []
    kb = reasoner.update(sources | {"3": ":m :born :paris ."}, FUNCTIONAL)
    assert (sides(kb), inferred(kb)) == ([["paris", "warsaw"]], set())


def test_sources_that_break_a_qualified_cardinality_conflict_and_join_nothing(reasoner):
    axiom = (
        ":P rdfs:subClassOf [ owl:onProperty :born ; owl:onClass :Town ; owl:maxQualifiedCardinality 1 ] ."
    )
    kb = reasoner.update({town: f":m a :P ; :born :{town} . :{town} a :Town ." for town in "ab"}, axiom)
    assert (sides(kb), inferred(kb)) == ([["a", "b"]], set())


@pytest.mark.parametrize("limit", ["owl:maxCardinality 1", "owl:maxQualifiedCardinality 1 ; owl:onClass :P"])
def test_a_cardinality_on_an_inverse_joins_the_values_of_one_source_alone(reasoner, limit):
    axiom = f":Firm rdfs:subClassOf [ owl:onProperty [ owl:inverseOf :leads ] ; {limit} ] ."
    kinds, one, other = ":f a :Firm . :a a :P . :b a :P .", ":a :leads :f .", ":b :leads :f ."
    assert "a sameAs b" in inferred(reasoner.update({"0": kinds, "1": one + other}, axiom))
    assert inferred(reasoner.update({"0": kinds, "1": one, "2": other}, axiom)) == set()


def test_sides_that_agree_support_each_other(reasoner):
    dates = ['"1867"^^xsd:gYear', '"1867-11-07"^^xsd:date', '"1868"^^xsd:gYear']
    assert preferred(reasoner.update({d: f":m wdt:P569 {d} ." for d in dates})).startswith("1867")


def test_a_longer_form_of_a_name_is_no_other_value(reasoner):
    said = ["Acme P159 Dallas", "Acme P159 Downtown_Dallas"]
    assert sides(reasoner.update({words: [claim(words, named=True)] for words in said})) == []


def test_the_preferred_side_is_the_chosen_one_then_by_priority_then_by_independent_sources(reasoner):
    sources = {
        **{f"copies/{n}": ":m :born :paris ." for n in range(3)},
        **{f"news/{n}": f":m :born :warsaw ; :seen {n} ." for n in range(2)},
        "docs/registry/m.ttl": ":m :born :lodz .",
    }
    kb = reasoner.update(sources, FUNCTIONAL)
    assert preferred(kb) == "warsaw"
    for priority in (["registry/"], ["*.ttl", "news"], ["./docs/registry/m.ttl"]):
        assert preferred(reasoner.update(sources, FUNCTIONAL, priority=priority)) == "lodz"
    choice = Corrections(prefer=(Statement.of(kb.facts("paris")[0]),))
    kb = reasoner.update(sources, FUNCTIONAL, corrections=choice, priority=["registry"])
    assert (preferred(kb), sides(kb)) == ("paris", [["lodz", "paris", "warsaw"]])


def test_disjoint_classes_conflict_through_what_is_inferred(reasoner):
    axioms = ":Person owl:disjointWith :Firm . :employs rdfs:domain :Firm ."
    kb = reasoner.update(
        {"1": ":ford a :Person .", "2": ":ford :employs :x .", "3": ":ford :employs :y ."}, axioms
    )
    assert sides(kb) == [["Firm", "Person"]]
    assert "Person disjointWith Firm" in kb.conflicts()[0].reason
    assert sides(reasoner.update({"1": ":ford a :Person ."}, axioms)) == []


def test_things_that_are_the_same_share_one_conflict(reasoner):
    sources = {"1": ":m wdt:P569 1867 ; owl:sameAs :n .", "2": ":n wdt:P569 1868 ."}
    assert sides(reasoner.update(sources)) == [["1867", "1868"]]


def test_a_value_outside_the_datatype_of_its_property_is_a_conflict(reasoner):
    axioms = ":age rdfs:range xsd:nonNegativeInteger . :born rdfs:range xsd:date ."
    data = ':a :age 3 ; :born "1867"^^xsd:gYear . :b :age -1 . :c :age "old" .'
    assert sides(reasoner.update({"1": data}, axioms)) == [["-1"], ["old"]]


def test_a_rule_can_declare_a_conflict(reasoner):
    rule = '"Died before being born": ?x wdt:P569 ?born, ?x wdt:P570 ?died, ?died < ?born -> conflict(?x) .'
    kb = reasoner.update(
        {"1": ":a wdt:P569 1900 ; wdt:P570 1890 . :b wdt:P569 1900 ; wdt:P570 1990 ."}, rules=rule
    )
    assert sides(kb) == [["1890", "1900"]]
    assert kb.conflicts()[0].reason.startswith("Died before being born.")
