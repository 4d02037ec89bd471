import pytest

from factloom.knowledge import NotFoundError
from factloom.knowledge.corrections import Corrections, Reference
from factloom.records import Claim, Name, Predicate

SAME_AS = Predicate("http://www.w3.org/2002/07/owl#sameAs", "same as")
KNOWS = Predicate("http://example.org/knows", "knows")


def groups(kb):
    """The sources that mention each entity, as `a+b`."""
    return sorted("+".join(sorted({m.source for m in entity.mentions})) for entity in kb.entities())


def resource(name, label="", type=None):
    return Name(label or name, type, iri=f"http://example.org/{name}")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("[Marie Curie|Person]", "[MARIE CURIE|Person]"),
        ("[Łódź|Location]", "[Lodz|Location]"),
        ("[Acme, Inc.|Organization]", "[the Acme Corporation|Organization]"),
        ("[U.S. Steel|Organization]", "[US Steel|Organization]"),
        ("[Johnson & Johnson|Organization]", "[Johnson and Johnson|Organization]"),
        ("[Oslo|Location]", "[Oslo|]"),
        ("[U.S.|Location]", "[the United States|Location]"),
        ("[USA|]", "[United States of America|Location]"),
        ("[1867|Date]", "[1867|Date]"),
    ],
)
def test_spellings_of_one_name_are_one_entity(graph, first, second):
    assert groups(graph.update({"a": first, "b": second})) == ["a+b"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("[Washington|Person|George Washington]", "[George Washington|Location]"),
        ("[Curie|Person]", "[Curie|Person]"),
        ("[Curie|Person]", "[Marie Curie|Person]"),
        ("[Mr. Smith|Person]", "[Mr. Smith|Person]"),
        ("[the Board|Organization]", "[the Board|Organization]"),
        ("[Dept. of Computer Science|Organization]", "[Dept. of Computer Science|Organization]"),
        ("[1867|Date]", "[1867-11-07|Date]"),
        ("[UK|Organization]", "[United Kingdom|Organization]"),
        ("[C++|Miscellaneous]", "[C#|Miscellaneous]"),
    ],
)
def test_names_that_may_be_two_things_stay_apart(graph, first, second):
    assert groups(graph.update({"a": first, "b": second})) == ["a", "b"]


def test_a_country_is_found_by_a_name_that_no_source_uses(graph):
    kb = graph.update(
        {"a": "[United States|Location]", "b": "[United States|Location]", "c": "[U.S.|Location]"}
    )
    [country] = kb.entities("USA")
    assert {name.label: name.reason for name in country.names}["U.S."] == "another name of this country"
    assert kb.why("USA") == country


def test_the_most_mentioned_of_like_names_comes_first(graph):
    kb = graph.update({"a": "[Sam Lincoln|Person], [Abraham Lincoln|Person] and [Abraham Lincoln|Person]"})
    assert [entity.label for entity in kb.entities("Lincoln")] == ["Abraham Lincoln", "Sam Lincoln"]
    with pytest.raises(NotFoundError, match="Names like it: 'Abraham Lincoln', 'Sam Lincoln'"):
        kb.why("Lincoln")


def test_towns_of_one_name_in_two_regions_stay_apart(graph):
    kb = graph.update(
        {
            "a": "[Paris|Location] P17 [France|Location].",
            "b": "[Paris|Location], [Texas|Location].",
            "c": "[Paris|Location] P17 [United States|Location].",
        }
    )
    assert sorted({m.source for m in e.mentions} for e in kb.entities("Paris") if len(e.mentions) > 1) == [
        {"b", "c"}
    ]
    assert len(kb.entities("Paris")) == 2


@pytest.mark.parametrize(
    "doubtful",
    [
        "[Tokyo|Location] P17:0.7 [United States|Location]",
        "[Tokyo|Location], [Ireland|Location], [Spain|Location].",
        "[Tokyo|Location], [Ireland|Location] and [Spain|Location].",
    ],
)
def test_neither_a_guess_nor_a_list_of_places_makes_a_namesake(graph, doubtful):
    sources = {"a": "[Tokyo|Location], [Japan|Location].", "b": doubtful}
    assert len(graph.update(sources).entities("Tokyo")) == 1


def test_a_correction_can_name_an_untyped_resource_by_its_label(graph):
    sources = {"a": [Claim(resource("q1", "Oslo"), KNOWS, resource("q2", "Christiania"), 0, 1)]}
    assert len(graph.update(sources, Corrections(same=(("Oslo", "Christiania"),))).entities()) == 1


def test_people_born_generations_apart_are_two(graph):
    born = "[John Smith|Person] P569 [{}|Date]".format
    assert len(graph.update({"a": born(1580), "b": born(1938)}).entities("John Smith")) == 2
    assert len(graph.update({"a": born(1937), "b": born(1938)}).entities("John Smith")) == 1


def test_an_acronym_joins_its_definition_while_it_has_just_one(graph):
    sources = {
        "a": "The [World Health Organization|Organization] (WHO) met.",
        "b": "[WHO|Organization] said.",
    }
    entity = graph.update(sources).why("WHO")
    assert entity.label == "World Health Organization"
    assert ("WHO", "an acronym with just one definition, in a") in [(n.label, n.reason) for n in entity.names]
    sources["c"] = "The [White House Office|Organization] (WHO) met."
    assert groups(graph.update(sources)) == ["a", "b", "c"]


def test_the_iri_of_a_name_that_was_joined_still_resolves(graph):
    sources = {"a": "[Big Blue|Organization] P159 [Armonk|Location]", "b": "[IBM|Organization]"}
    [fact] = graph.update(sources).facts()
    [joined] = graph.update(sources, Corrections(same=(("IBM", "Big Blue"),))).facts(fact.subject.iri)
    assert joined.subject.label == "IBM"


def test_same_as_joins_resources_and_keeps_their_iris(graph):
    one, other = resource("one"), resource("other")
    kb = graph.update(
        {"a": [Claim(one, SAME_AS, other, 0, 1)], "b": [Claim(other, KNOWS, resource("third"), 0, 1)]}
    )
    assert [fact.subject.iri for fact in kb.facts(one.iri) if fact.predicate == KNOWS] == [other.iri]
    assert len(kb.entities()) == 2


def test_a_name_in_text_takes_the_iri_of_the_one_resource_with_that_label(graph):
    marie = resource("marie", "Marie Curie", "Person")
    sources = {"a": [Claim(marie, KNOWS, marie, 0, 1)], "b": "[Marie Curie|Person] P19 [Warsaw|Location]"}
    assert graph.update(sources).facts("Warsaw")[0].subject.iri == marie.iri
    sources["c"] = [Claim(resource("ship", "Marie Curie", "Person"), KNOWS, marie, 0, 1)]
    assert graph.update(sources).facts("Warsaw")[0].subject.iri.startswith("urn:")


def test_one_source_can_be_told_to_mean_another_thing_by_a_name(graph):
    sources = dict.fromkeys("abc", "[Mercury|Miscellaneous]")
    apart = Corrections(different=(("Mercury", Reference("Mercury", source="c")),))
    assert groups(graph.update(sources, apart)) == ["a+b", "c"]
    assert groups(graph.update(sources)) == ["a+b+c"]
