"""The readers as a build uses them: in worker processes, with the real extractor behind them."""

import json
import subprocess
import sys

import samples

PARAGRAPH = (
    "Émile Zola was born in Paris on 2 April 1840. He married Alexandrine Meley in 1870, and wrote "
    "“Germinal” in 1885."
)


def said_by(kb):
    """Each source's facts."""
    said = {}
    for fact in kb.facts():
        for evidence in fact.evidence:
            said.setdefault(evidence.source.removeprefix("docs/"), set()).add(str(fact))
    return said


def test_one_paragraph_gives_the_same_facts_in_every_format_and_encoding(folder, build):
    files = samples.in_every_format(PARAGRAPH) | {
        "a.csv": f'text\n"{PARAGRAPH}"'.encode(),
        "a.xlsx": samples.xlsx({"S": [[PARAGRAPH]]}),
        "a.ods": samples.ods({"S": [["Notes"], [PARAGRAPH]]}),
    }
    for name, data in files.items():
        folder.write(name, data)
    said = said_by(build())
    assert build.result.success
    assert any("Émile Zola" in fact and "Paris" in fact for fact in said["plain.txt"])
    assert said == dict.fromkeys(files, said["plain.txt"])


def test_a_row_and_a_sentence_speak_of_one_entity(folder, build):
    folder.write("people.csv", "name;born;employer\nMarie Curie;07.11.1867;University of Paris\n")
    folder.write("life.txt", "Marie Curie was born in Warsaw. She taught at the University of Paris.")
    kb = build()
    for name in ("Marie Curie", "University of Paris"):
        (entity,) = (entity for entity in kb.entities(name) if entity.label == name)
        assert {mention.source for mention in entity.mentions} == {"docs/people.csv", "docs/life.txt"}
    born = next(fact for fact in kb.facts("Marie Curie") if fact.predicate.label == "born")
    assert (born.object.label, born.evidence[0].location) == ("1867-11-07", "row 2, column born")


def test_a_mapping_in_the_options_joins_two_tables_and_a_text(folder, build):
    folder.write("firms.csv", "no,title\n007,Siemens\n")
    folder.write("orders.csv", "order id,buyer\nA-1,007\n")
    folder.write("a.txt", "Siemens is a company based in Munich.")
    kb = build(
        tables=[
            {"key": "no", "label": "title", "type": "Organization"},
            {"references": {"buyer": "Organization"}},
        ]
    )
    (firm,) = kb.entities("Siemens")
    assert {mention.source for mention in firm.mentions} == {
        "docs/firms.csv",
        "docs/orders.csv",
        "docs/a.txt",
    }
    assert [fact.object.iri for fact in kb.facts() if fact.predicate.label == "buyer"] == [firm.iri]


def test_a_table_keeps_its_facts_when_its_running_text_is_in_another_language(folder, build):
    story = "Die Firma wurde im Jahr der Flut von einem Kaufmann gegründet und liegt seitdem am Ufer."
    folder.write("a.csv", f"name,size,text\nAcme,5,{story}")
    assert said_by(build()) == {"a.csv": {"Acme — size → 5"}}
    assert "running text" in str(build.result.record.warnings)


def test_a_file_that_cannot_be_read_is_named_with_its_cause(folder, build):
    folder.write("good.csv", "name,size\nAcme,5")
    folder.write("dates.csv", "name,opened\nAcme,01/02/2024")
    folder.write("locked.pdf", samples.encrypted_pdf())
    folder.write("blank.txt", " \n")
    assert list(said_by(build())) == ["good.csv"]
    errors = {error.item: error.error for error in build.result.errors}
    assert errors.keys() == {"docs/dates.csv", "docs/locked.pdf"}
    assert "date_order" in errors["docs/dates.csv"]
    assert "passwords:" in errors["docs/locked.pdf"]
    assert [skipped.item for skipped in build.result.skipped] == ["docs/blank.txt"]


def test_the_configuration_names_a_file_of_readers(folder, tmp_path, cli):
    folder.write("a.rev", b"5,emcA\nezis,eman")
    (tmp_path / "mine.py").write_text(
        "from factloom.readers import read, register_reader\n"
        "register_reader('.rev')(lambda data: read(data[::-1], 'a.csv'))"
    )
    (tmp_path / "factloom.yaml").write_text("sources: [docs]\nsteps: [mine.py]")
    assert cli("build").returncode == 0
    assert "Acme — size → 5" in cli("facts").stdout


SCRIPT = """
import json
from factloom import KnowledgeBase, build_knowledge_base
from factloom.readers import read, register_reader

def header():
    return {header!r}

@register_reader(".mp3")
def tags(data):
    return read(header().encode() + data, "tags.csv")

result = build_knowledge_base(["docs"], workspace="kb", max_workers=2)
with KnowledgeBase("kb") as kb:
    print(json.dumps([result.stages["parse"].computed, sorted(map(str, kb.facts()))]))
"""


def test_a_user_s_reader_runs_in_a_build_and_a_change_to_it_redoes_the_work(folder, tmp_path):
    def run(header):
        (tmp_path / "run.py").write_text(SCRIPT.format(header=header))
        done = subprocess.run([sys.executable, "run.py"], cwd=tmp_path, capture_output=True, check=True)
        return json.loads(done.stdout)

    folder.write("a.mp3", b"Bolero,1928")
    folder.write("b.zip", samples.zipped({"b.mp3": b"Tapiola,1926"}))
    assert run("name,year\n") == [2, ["Bolero — year → 1928", "Tapiola — year → 1926"]]
    assert run("name,year\n")[0] == 0
    assert run("name,released\n") == [2, ["Bolero — released → 1928", "Tapiola — released → 1926"]]
