"""Reasoning through a real build and the command line."""

import json
import subprocess
import sys

import pytest
from reasoner import HEADER, inferred

from factloom import KnowledgeBase, PipelineDefinitionError, correct

SHAPES = """@prefix sh: <http://www.w3.org/ns/shacl#> .
    :People sh:targetClass :Person ;
        sh:property [ sh:path :age ; sh:minCount 1 ; sh:maxInclusive 150 ;
                      sh:message "Give a likely age." ] ."""


@pytest.fixture
def write(tmp_path):
    def write(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes((HEADER * name.endswith(".ttl") + text).encode(encoding))
        return str(tmp_path / name)

    return write


def test_the_commands_print_a_proof_and_both_sides_of_a_conflict(folder, write, cli):
    folder.write("a.ttl", ":m :born :warsaw ; :parent :w . :w :parent :j .")
    folder.write("b.ttl", ":m :born :paris .")
    folder.write("c.ttl", ":m :born :warsaw .")
    ontology = write("o.ttl", ":born a owl:FunctionalProperty . :parent a owl:TransitiveProperty .")
    assert cli("build", "docs", "--ontology", ontology).returncode == 0
    [fact] = map(json.loads, cli("facts", "--inferred", "--json").stdout.splitlines())
    assert "transitive property" in cli("why", fact["id"]).stdout
    [conflict] = map(json.loads, cli("conflicts", "--json").stdout.splitlines())
    assert [fact["object"]["label"] for fact in conflict["facts"]] == ["warsaw", "paris"]
    assert conflict["preferred"] == conflict["facts"][0]["id"]
    shown = cli("conflicts").stdout
    assert all(words in shown for words in ("✓ m — born → warsaw", "docs/b.ttl", "more independent sources"))


def test_the_last_side_that_the_user_chose_is_preferred(folder, workspace, build):
    for year in (1867, 1868):
        folder.write(f"{year}.ttl", f":m wdt:P569 {year} .")
    for fact in build().facts():
        correct("prefer", fact.id, workspace=workspace)
        with KnowledgeBase(workspace) as kb:
            assert kb.conflicts()[0].preferred == fact.id


def test_an_edit_to_the_ontology_or_the_rules_is_followed_and_no_edit_makes_no_version(folder, write, build):
    folder.write("a.ttl", ":a :p :b .")
    rule = "prefix : <http://example.org/>\r\n?x :q ?y -> ?y :{} ?x .\r\n"
    options = {
        "ontology": [write("o.ttl", ":p rdfs:subPropertyOf :q .")],
        "rules": [write("my.rules", rule.format("r"))],
    }
    assert inferred(build(**options)) == {"a q b", "b r a"}
    write("my.rules", rule.format("r"), "utf-16")
    assert build().version.id == 1
    write("my.rules", rule.format("s"))
    assert inferred(build()) == {"a q b", "b s a"}
    write("o.ttl", ":p rdfs:subPropertyOf :z .")
    assert inferred(build()) == {"a z b"}


def test_a_build_without_inference_withdraws_it_and_the_next_brings_it_back(folder, build):
    folder.write("a.ttl", ":a wdt:P26 :b ; wdt:P569 1900, 1901 .")
    for without, facts, conflicts in (([], 1, 1), (["infer"], 0, 0), (["check"], 1, 0), ([], 1, 1)):
        kb = build(without=without)
        assert (len(inferred(kb)), len(kb.conflicts())) == (facts, conflicts)


def test_shapes_are_checked_against_inferred_facts_too(folder, write, build):
    pytest.importorskip("pyshacl")
    folder.write("a.ttl", ":knows rdfs:range :Person . :a a :Person ; :age 200 ; :knows :b .")
    old, ageless = build(shapes=[write("shapes.ttl", SHAPES)]).conflicts()
    assert (old.subject.label, [f.object.label for f in old.facts], old.preferred) == ("a", ["200"], None)
    assert (ageless.subject.label, ageless.predicate.label, ageless.facts) == ("b", "age", ())
    assert "Give a likely age." in ageless.reason
    folder.write("b.ttl", ":b :age 30 .")
    assert len(build().conflicts()) == 1
    assert build(shapes=[]).conflicts() == []


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT $this { SERVICE <urn:x> { $this ?p ?o } }", "never connects"),
        ("SELECT $this FROM <urn:x> { $this ?p ?o }", "never connects"),
        ("SELECT $this { {", "not valid SPARQL"),
    ],
)
def test_a_shape_whose_query_is_wrong_or_would_connect_is_refused(folder, write, build, query, message):
    pytest.importorskip("pyshacl")
    folder.write("a.ttl", ":a a :Person ; :age 3 .")
    build(shapes=[write("shapes.ttl", f'{SHAPES} :People sh:sparql [ sh:select "{query}" ] .')])
    assert message in build.result.errors[0].error


@pytest.mark.parametrize(
    ("option", "name", "text", "message"),
    [
        ("ontology", "o.ttl", ":a :b", "o.ttl cannot be read"),
        ("ontology", "o.txt", "Cats are pets.", "o.txt is not RDF"),
        ("rules", "my.rules", "\n?x a ?c -> ?y a ?c", "my.rules, line 2"),
    ],
)
def test_a_wrong_file_is_refused_before_any_work(
    folder, workspace, write, build, option, name, text, message
):
    folder.write("a.ttl", ":a :p :b .")
    with pytest.raises(PipelineDefinitionError, match=message):
        build(**{option: [write(name, text)]})
    assert not workspace.exists()


def test_runaway_inference_is_stopped_and_publishes_nothing(folder, build):
    folder.write("a.ttl", ":mail a owl:InverseFunctionalProperty .")
    build(inference_effort=0.001)
    folder.write("b.ttl", "".join(f':p{n} :mail "none" .\n' for n in range(300)))
    assert build().version.id == 1
    assert "prp-ifp" in build.result.errors[0].error
    folder.write("b.ttl", ':a :mail "x" . :b :mail "x" .')
    assert inferred(build()) == {"a sameAs b", "b sameAs a"}


def test_a_build_with_nothing_changed_parses_no_ontology(folder, workspace, write, build):
    pytest.importorskip("pyshacl")
    folder.write("a.ttl", ":a :p :b .")
    build(ontology=[write("o.ttl", ":p rdfs:subPropertyOf :q .")], shapes=[write("shapes.ttl", SHAPES)])
    code = f"""import sys, factloom
assert factloom.build_knowledge_base([{str(folder.path)!r}], {str(workspace)!r}).success
assert not {{"pyoxigraph", "rdflib", "pyshacl"}} & sys.modules.keys()"""
    subprocess.run([sys.executable, "-c", code], check=True)
