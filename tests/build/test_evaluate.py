"""Scoring a graph against a gold file."""

import json

import pytest

from factloom import PipelineDefinitionError, evaluate

GOLD = """subject,predicate,object,source
the Acme Corp.,based in,OSLO,a.ttl
Acme,based in,Bergen,a.ttl
Acme,founded,7 November 1867,a.ttl
Acme,http://example.org/staff,"1,500",docs/a.ttl
Big B | Borealis,supplies,Acme,a.ttl
Big B | Borealis,supplies,acme,a.ttl
"""


@pytest.fixture
def score(folder, build, workspace):
    folder.write(
        "a.ttl",
        """:acme a schema:Organization ; rdfs:label "Acme" ; :basedIn :oslo, :lima ; :supplies :borealis ;
           :founded "1867-11-07"^^xsd:date ; :staff 1500 ; :owns :mill .
           :oslo rdfs:label "Oslo" . :borealis rdfs:label "Borealis" .""",
    )
    folder.write("b.ttl", ':acme :basedIn :bergen . :bergen rdfs:label "Bergen" .')
    build()
    return lambda gold, name="gold.csv": evaluate(folder.write(f"../{name}", gold), workspace)


def test_facts_are_scored_in_the_golds_sources_and_predicates(score):
    result = score(GOLD)
    assert (result.facts.gold, result.facts.found, result.facts.judged, result.facts.correct) == (5, 3, 5, 3)
    assert (result.facts.precision, result.facts.recall, result.facts.f1) == pytest.approx((0.6, 0.6, 0.6))
    assert (result.by_predicate["based in"].precision, result.by_predicate["founded"].recall) == (0.5, 1)
    assert {fact.object.label for fact in result.unexpected} == {"lima", "Borealis"}
    assert [(miss.gold.object, list(map(str, miss.instead))) for miss in result.missed] == [
        ("Bergen", []),
        ("Acme", ["Acme — supplies → Borealis"]),
    ]
    assert result.not_judged >= 1


def test_a_row_without_a_source_holds_for_all(score):
    result = score('{"subject": "Acme", "predicate": "based_in", "object": "Bergen"}\n', "gold.jsonl")
    assert (result.facts.recall, result.facts.judged) == (1, 3)


def test_entities_are_scored_with_their_types(score):
    result = score("entity,type,source\nAcme,organization,b.ttl\nBergen,Person,b.ttl\nLima,,b.ttl\n")
    assert (result.entities.gold, result.entities.found, result.entities.judged) == (3, 1, 2)
    assert [node.label for node in result.unexpected_entities] == ["Bergen"]
    assert result.facts.f1 is None


@pytest.mark.parametrize(
    ("gold", "words"),
    [
        ("Acme,based in,Oslo\nAcme,owns,mill\n", "no column `subject`"),
        ("subject,predicate,object\nAcme,based in,\n", "Row 2 of .* is not complete"),
        ("subject,predicate,object,source\nAcme,owns,mill,c.ttl\n", "Row 2 of .* no source 'c.ttl'"),
        ("subject,predicate,object\n", "has no rows"),
        ("", "has no rows"),
    ],
)
def test_a_wrong_gold_file_is_refused(score, gold, words):
    with pytest.raises(PipelineDefinitionError, match=words):
        score(gold)


def test_the_command_prints_scores_and_errors_and_can_fail_a_check(score, cli):
    score(GOLD)
    printed = cli("evaluate", "gold.csv")
    assert (printed.returncode, printed.stdout.count("0.60")) == (0, 3)
    assert "the graph has: Acme — supplies → Borealis" in printed.stdout
    checked = cli("evaluate", "gold.csv", "--json", "--fail-under", "0.7")
    assert (checked.returncode, json.loads(checked.stdout)["facts"]["found"]) == (1, 3)


def test_an_earlier_version_can_be_scored(score, folder, build, workspace, cli):
    score(GOLD)
    folder.write("a.ttl", ":x :y :z .")
    build()
    assert evaluate(folder.path.parent / "gold.csv", workspace).facts.found == 0
    assert json.loads(cli("evaluate", "gold.csv", "--at", 1, "--json").stdout)["facts"]["found"] == 3


def test_a_column_with_the_right_name_wins_over_one_that_might_stand_for_it(score):
    assert score("subject,predicate,object,value\nAcme,based in,Oslo,high\n").facts.found == 1
