import json
import random

import networkx
import pytest

from factloom import KnowledgeBase, KnowledgeError

EX = "http://example.org/"


def labels(found):
    return [node.label for node in found.entities]


@pytest.mark.parametrize(
    ("typed", "label"),
    [
        ("marie cu", "Marie Curie"),
        ("LOVELACE", "Ada Lovelace"),
        ("sko", "Škoda Auto"),
        ("joliot irene", "Irène Joliot"),
        ("研究所", "镭学研究所"),
        ("sorbon", "sorbonne"),
        (EX + "yvette", "Yvette Cauchois"),
    ],
)
def test_an_entity_is_found_as_its_name_is_typed(kb, typed, label):
    assert labels(kb.search(typed))[0] == label


def test_the_very_name_comes_before_many_that_contain_it(folder, build):
    longer = "".join(f':n{n} rdfs:label "Oslo Mill {n}" .' for n in range(400))
    folder.write("a.ttl", longer + ':oslo rdfs:label "Oslo" ; a schema:City .')
    assert labels(build().search("oslo", limit=3))[0] == "Oslo"


def test_the_words_after_a_name_choose_among_its_facts(kb):
    assert str(kb.search("Irène Joliot works").facts[0]) == "Irène Joliot — worksAt → 镭学研究所"
    assert kb.search("Irène Joliot priz").facts[0].object.label == "1"
    assert {fact.predicate.label for fact in kb.search("curie born").facts} == {
        "place of birth",
        "date of birth",
    }


@pytest.mark.parametrize(
    ("typed", "quote"),
    [
        ("tension thread", "A loom holds the warp threads under tension."),
        ("older weav", "Weaving is older than writing."),
        ("华沙", "居里夫人出生于华沙，后来在巴黎工作。"),
        ("清华大学", "清华大学位于北京。"),
        ("boleslav", "Škoda Auto\tMladá Boleslav"),
    ],
)
def test_a_passage_is_the_sentence_with_the_words(kb, typed, quote):
    (passage,) = kb.search(typed).passages
    assert passage.quote == quote == kb.text(passage.source)[passage.start : passage.end]


def test_the_words_after_a_name_choose_the_sentence(kb):
    assert kb.search("curie born").passages[0].quote == "She was born in Warsaw in 1867."


def test_chinese_characters_must_stand_together(kb):
    assert not kb.search("华京").passages


def test_a_sentence_far_into_a_long_source_is_found_whole(folder, build):
    sentence = "The keeper, Dr. Wu, counted " + "many, " * 30 + "many quokkas."
    folder.write(
        "a.txt", "it rained all day long. " * 120 + "Then it stopped. " + sentence + " So it went." * 99
    )
    assert [passage.quote for passage in build().search("quokka").passages] == [sentence]


def test_any_text_is_only_words(kb):
    rng = random.Random(1)
    pieces = [*"\"'*^():-+{}\\%_ \0\ud7ff居²ßİ", "NEAR", "OR", "NOT", "curie", "words:", "x" * 2000, "\u0301"]
    for _ in range(150):
        typed = "".join(rng.choices(pieces, k=rng.randrange(6)))
        assert len(kb.search(typed, limit=2).entities) <= 2
        assert len(kb.ask(typed, limit=2).evidence) <= 2


def test_search_reads_one_version(folder, build, workspace):
    folder.write("a.ttl", ':a rdfs:label "Quokka" .')
    build()
    folder.write("a.ttl", ':a rdfs:label "Wombat" .')
    now, before = build().search("quokka"), KnowledgeBase(workspace, at=1).search("quokka")
    assert (now.entities, now.facts, now.passages) == ((), (), ())
    assert (labels(before), len(before.facts), len(before.passages)) == (["Quokka"], 1, 1)


def test_a_path_goes_either_way_along_stated_facts(kb):
    chain = kb.path("镭学研究所", EX + "quartier")
    assert [fact.predicate.label for fact in chain] == ["worksAt", "mentorOf", "worksAt", "locatedIn"]
    assert all(fact.evidence for fact in chain)
    assert kb.path(EX + "quartier", "镭学研究所") == chain[::-1]
    assert kb.path("镭学研究所", EX + "quartier", max_length=3) == []


def test_sharing_a_class_or_a_number_is_no_path(kb):
    assert kb.path("Irène Joliot", EX + "hermit") == []


def test_an_end_that_is_unknown_or_ambiguous_is_refused(folder, build):
    folder.write("a.ttl", ':a rdfs:label "Mill" ; :p :c . :b rdfs:label "Mill" .')
    kb = build()
    with pytest.raises(KnowledgeError, match="no entity 'Nobody'"):
        kb.path(EX + "a", "Nobody")
    with pytest.raises(KnowledgeError, match=f"{EX}a\n  {EX}b"):
        kb.path("Mill", EX + "c")


def test_paths_are_as_short_as_those_of_networkx(folder, build):
    graph = networkx.gnm_random_graph(60, 70, seed=2)
    folder.write("a.ttl", "".join(f":n{a} :p :n{b} ." for a, b in graph.edges))
    kb, rng = build(), random.Random(2)
    for _ in range(80):
        start, end = rng.sample([node for node in graph if graph.degree[node]], 2)
        chain = kb.path(f"{EX}n{start}", f"{EX}n{end}", max_length=60)
        assert len(chain) == networkx.shortest_path_length(graph, start).get(end, 0)
        at = f"{EX}n{start}"
        for fact in chain:
            (at,) = {fact.subject.iri, fact.object.iri} - {at}
        assert at == f"{EX}n{end if chain else start}"


def test_the_commands_print_text_and_json(cli, library):
    printed = cli("search", "acme", "loo", "-w", library).stdout
    assert all(part in printed for part in ("Entities", "Acme Looms — ", "docs/firms.csv"))
    assert json.loads(cli("search", "radium", "--json", "-w", library).stdout)["passages"][0]["start"] == 73
    assert (
        "Irène Joliot — mentorOf → Yvette Cauchois" in cli("path", "Joliot", "Cauchois", "-w", library).stdout
    )
