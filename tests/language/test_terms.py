"""The user's own vocabulary."""

import io

import openpyxl
import pytest
from chat_server import answer, claim

from factloom import PipelineDefinitionError

TRIAL = "Patients took acetylsalicylic\nacid daily. Aspirin blocks platelet kinases."


def seen(kb, label):
    """Return the type of the entity with this label, and the words of its mentions."""
    found = [entity for entity in kb.entities() if entity.label == label]
    assert len(found) <= 1
    return (found[0].type, [mention.text for mention in found[0].mentions]) if found else None


@pytest.fixture
def listed(folder, build):
    """Build one text with one term list."""

    def run(text, terms, name="terms.txt", **options):
        folder.write("a.txt", text)
        return build(terms=[str(folder.write(f"../{name}", terms))], **options)

    return run


def workbook(*rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("terms.txt", "# drugs\n[Drug]\naspirin | acetylsalicylic acid\n\n[Enzyme]\nkinase\n"),
        ("terms.txt", "[Drug]\r\naspirin|acetylsalicylic acid \r\n[Enzyme]\r\nkinase".encode("utf-16")),
        (
            "terms.csv",
            "\ufeffTerm,Type,Aliases\r\naspirin,Drug,ASA; acetylsalicylic acid\r\nkinase,Enzyme,\r\n",
        ),
        ("terms.csv", "type;name;synonyms\nDrug;aspirin;acetylsalicylic acid\nEnzyme;kinase;\n"),
        (
            "terms.xlsx",
            workbook(
                ["term", "type", "aliases"], ["aspirin", "Drug", "acetylsalicylic acid"], ["kinase", "Enzyme"]
            ),
        ),
        (
            "terms.json",
            '[{"term": "aspirin", "type": "Drug", "aliases": ["ASA", "acetylsalicylic acid"]},'
            '{"term": "kinase", "type": "Enzyme"}]',
        ),
        (
            "terms.ttl",
            ':a a :Drug ; rdfs:label "aspirin" ; <http://www.w3.org/2004/02/skos/core#altLabel> '
            '"acetylsalicylic acid" . :k a :Enzyme ; rdfs:label "kinase" .',
        ),
    ],
    ids=lambda value: value if str(value).startswith("terms.") else "",
)
def test_a_term_list_adds_entities_in_any_format(listed, name, content):
    kb = listed(TRIAL, content, name)
    assert seen(kb, "aspirin") == ("Drug", ["acetylsalicylic\nacid", "Aspirin"])
    assert seen(kb, "kinase") == ("Enzyme", ["kinases"])


SCRIPTS = [
    ("WHO", "Nobody who read the WHO report agreed.", ["WHO"]),
    ("Sable", "A sable coat was sold by Sable.", ["Sable"]),
    ("Heat Pump", "We fitted a heat-pump there.", ["heat-pump"]),
    ("ion", "The station has an ion trap.", ["ion"]),
    ("C++", "We like C, and we like C++.", ["C++"]),
    ("Crohn's disease", "She studies Crohn’s disease.", ["Crohn’s disease"]),
    ("青蒿素", "屠呦呦发现了青蒿\n素，用于治疗疟疾。", ["青蒿\n素"]),
    ("GPU", "这台机器有两块ＧＰＵ和一块GPU卡。", ["ＧＰＵ", "GPU"]),
    (
        "Wärmepumpe",
        "Die Wärmepumpe wurde gestern von unserem Nachbarn im Keller eingebaut.",
        ["Wärmepumpe"],
    ),
    ("аспирин", "Аспирин снижает температуру и уменьшает боль.", ["Аспирин"]),
    ("कम", "कमी है, पानी कम है।", ["कम"]),
]


def test_a_term_is_found_as_whole_words_in_any_script(folder, listed):
    for number, (_, text, _) in enumerate(SCRIPTS):
        folder.write(f"{number}.txt", text)
    kb = listed("Nothing.", "\n".join(["[Thing]", *(term for term, _, _ in SCRIPTS)]))
    assert {term: seen(kb, term) for term, _, _ in SCRIPTS} == {
        term: ("Thing", found) for term, _, found in SCRIPTS
    }


def test_a_term_renames_what_the_model_found_and_keeps_its_facts(listed):
    kb = listed("Marie Curie was born in Warsaw.", "[City]\nWarszawa | Warsaw")
    assert "Marie Curie — place of birth → Warszawa" in map(str, kb.facts())
    assert seen(kb, "Warsaw") is None


def test_a_longer_name_around_a_term_stays(listed):
    kb = listed("Marie Curie studied at the University of Paris. She loved Paris.", "[location]\nParis")
    assert seen(kb, "Paris") == ("Location", ["Paris", "Paris"])
    assert seen(kb, "University of Paris")


def test_terms_name_the_ends_of_a_language_models_claims(folder, server, standard):
    folder.write("zh.txt", "阿司匹林抑制环氧合酶。")
    terms = folder.write(
        "../terms.csv", "term,type,aliases,iri\naspirin,Drug,阿司匹林,http://example.org/aspirin\n"
    )
    server.answer = lambda request: answer({}, claim("阿司匹林", "抑制", "环氧合酶", request.passage))
    assert standard(terms=[str(terms)]) == ["aspirin — 抑制 → 环氧合酶"]
    assert standard.kb.facts()[0].subject.iri == "http://example.org/aspirin"


def test_an_ontology_gives_its_individuals_labels_and_not_its_classes(folder, build):
    ontology = folder.write(
        "../parts.ttl",
        ':Part a owl:Class ; rdfs:label "part" . :feeds a owl:ObjectProperty ; rdfs:label "feeds" .'
        ':p7 a :Part ; rdfs:label "bilge pump"@en, "舱底泵"@zh .',
    )
    folder.write("a.txt", "One part feeds the bilge pump.\n\n舱底泵坏了。")
    kb = build(ontology=[str(ontology)])
    [pump] = [entity for entity in kb.entities() if (entity.iri or "").startswith("http://example.org/")]
    assert (pump.iri, seen(kb, "bilge pump")) == ("http://example.org/p7", ("Part", ["bilge pump", "舱底泵"]))


def test_a_pattern_adds_what_it_matches_outside_code(folder, build):
    folder.write("a.md", "We closed OPS-12 after order no.\n4711.\n\n```\nOPS-99\n```\n")
    kb = build(patterns={"Ticket": r"\bOPS-\d+", "Order": r"order no\. (?P<name>\d+)", "Nothing": "z*"})
    assert [seen(kb, label) for label in ("OPS-12", "4711", "OPS-99")] == [
        ("Ticket", ["OPS-12"]),
        ("Order", ["4711"]),
        None,
    ]


def test_a_new_term_costs_only_the_documents_that_hold_it(folder, build, listed):
    folder.write("b.txt", "Nothing of note was said.")
    listed(TRIAL, "aspirin")
    assert seen(listed(TRIAL, "aspirin\nkinase"), "kinase")
    assert (build.result.stages["extract"].computed, build.result.stages["extract"].reused) == (1, 1)
    assert seen(listed(TRIAL, ""), "kinase") is None


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("terms.csv", "aspirin,Drug\nkinase,Enzyme\n", "has no column `term`"),
        ("terms.csv", "term,type\naspirin,Drug\n,Enzyme\nheparin,Drug\n", "Row 3 of .* has no term"),
        ("terms.csv", "term,iri\naspirin,my drug\n", "not an IRI"),
        ("terms.txt", "aspirin\tDrug\n", "has columns"),
        ("terms.md", "- aspirin\n", "name it .txt"),
    ],
)
def test_a_wrong_term_list_is_refused(listed, name, content, words):
    with pytest.raises(PipelineDefinitionError, match=words):
        listed(TRIAL, content, name)


def test_a_wrong_pattern_is_refused(listed):
    with pytest.raises(PipelineDefinitionError, match="pattern for Ticket"):
        listed(TRIAL, "", patterns={"Ticket": "OPS-("})
