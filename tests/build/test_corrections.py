import pytest

from factloom import KnowledgeBase, KnowledgeError, NotFoundError, Reference, correct, forget
from factloom.knowledge import erasure


def said(workspace, at=None):
    with KnowledgeBase(workspace, at) as kb:
        return sorted(str(fact) for fact in kb.facts(inferred=False))


def holders(workspace, word):
    """The files of a workspace that hold a word, in any case."""
    files = (file for file in workspace.rglob("*") if file.is_file())
    return [file.name for file in files if word.lower().encode() in file.read_bytes().lower()]


def test_a_rejected_fact_stays_out_of_every_build_until_that_is_undone(folder, build, workspace):
    folder.write("a.ttl", ":acme :in :oslo, :atlantis .")
    [wrong] = build().facts("atlantis")
    assert correct("reject", wrong.id, workspace=workspace).removed == 1
    folder.write("b.ttl", ":acme :in :atlantis .")
    build()
    assert said(workspace) == ["acme — in → oslo"]
    assert correct("reject", wrong.id[:8], workspace=workspace, undo=True).added == 1
    assert len(build().facts("atlantis")[0].evidence) == 2


def test_names_can_be_joined_and_parted_again(folder, build, workspace):
    folder.write("a.csv", "company,city\nBig Blue,Armonk\nIBM,Endicott\n")
    before = said(build().workspace)
    correct("same", "IBM", "Big Blue", workspace=workspace)
    assert {fact.subject.label for fact in build().facts(inferred=False)} == {"IBM"}
    correct("different", "Big Blue", "IBM", workspace=workspace)
    assert said(workspace) == before


def test_one_source_can_be_set_apart(folder, build, workspace):
    for name in "ab":
        folder.write(f"{name}.csv", f"company,city\nMercury,{name}ville\n")
    assert len(build().entities("Mercury")) == 1
    assert correct("different", "Mercury", Reference("Mercury", source="b.csv"), workspace=workspace) is None
    assert len(build().entities("Mercury")) == 2


def test_a_decision_about_nothing_is_refused(folder, build, workspace):
    folder.write("a.csv", "company,city\nBig Blue,Armonk\n")
    build()
    with pytest.raises(NotFoundError, match="Did you mean 'Big Blue'"):
        correct("same", "Blue", "Armonk", workspace=workspace)
    with pytest.raises(NotFoundError, match="no fact"):
        correct("reject", "0123456789", workspace=workspace)
    assert not (workspace / "corrections.yaml").exists()


def test_a_broken_corrections_file_stops_the_build_before_it_drops_a_decision(folder, build, workspace):
    folder.write("a.ttl", ":a :p :b .")
    build()
    for text in ("sme: [[a, b]]", "same: [[a, b]]\nsame: [[c, d]]"):
        (workspace / "corrections.yaml").write_text(text)
        with pytest.raises(KnowledgeError, match=r"corrections\.yaml is not valid"):
            build()


def test_forgetting_leaves_no_byte_of_a_source_in_any_file(folder, build, workspace):
    folder.write("public.ttl", ":acme :in :oslo .")
    folder.write("private/a.ttl", ":acme :pays :Zanzibar . :Zanzibar wdt:P131 :oslo .")
    folder.write("private/b.txt", "Quentin Zanzibar was born in Oslo in 1950.")
    folder.write("private/broken.ttl", ":Zanzibar Zanzibar")
    kb = build()
    correct("reject", kb.facts("pays")[0].id, workspace=workspace)
    folder.write("private/a.ttl", ":acme :owes :Zanzibar .")
    folder.remove("private/b.txt")
    assert build().query("ASK { ?s ?p <http://example.org/Zanzibar> }")
    assert holders(workspace, "Zanzibar")

    assert forget(folder.path / "private", workspace) == ["docs/private/a.ttl", "docs/private/b.txt"]
    assert holders(workspace, "Zanzibar") == []
    assert said(workspace, at=1) == said(workspace) == ["acme — in → oslo"]
    assert forget(folder.path / "private", workspace) == []
    assert build().sources() == ["docs/public.ttl"]
    assert holders(workspace, "Zanzibar") == []


def test_naming_a_forgotten_source_brings_it_back(folder, build, workspace):
    for name in ("a", "b"):
        folder.write(f"private/{name}.ttl", f":{name} :p :o .")
    build()
    forget("docs/private", workspace)
    assert build(folder.path / "private/a.ttl").sources() == ["docs/private/a.ttl"]
    assert len(build(folder.path / "private").sources()) == 2


def test_forgetting_what_was_never_there_is_refused(folder, build, workspace):
    folder.write("a.ttl", ":a :p :o .")
    build()
    with pytest.raises(NotFoundError, match="Nothing was forgotten"):
        forget(["docs/a.ttl", "docs/typo.ttl"], workspace)
    assert said(workspace) == ["a — p → o"]


def test_forgetting_reaches_what_a_source_said_under_an_earlier_name(folder, build, workspace):
    folder.write("public.ttl", ":acme :in :oslo .")
    for text in (":acme :pays :Zanzibar .", ":acme :owes :Zanzibar ."):
        folder.write("draft.ttl", text)
        build()
    folder.rename("draft.ttl", "final.ttl")
    build()
    forget("final.ttl", workspace)
    assert holders(workspace, "Zanzibar") == []


@pytest.mark.parametrize("kind", ["different", "reject"])
def test_parting_what_a_source_calls_the_same_parts_entities_and_facts(folder, build, workspace, kind):
    folder.write("a.ttl", ":a <http://www.w3.org/2002/07/owl#sameAs> :b ; :age 3 . :b :age 4 .")
    [same] = (fact.id for fact in build().facts(inferred=False) if fact.predicate.label == "sameAs")
    about = [same] if kind == "reject" else ["http://example.org/a", "http://example.org/b"]
    correct(kind, *about, workspace=workspace)
    kb = build()
    assert [(fact.subject.label, fact.object.label) for fact in kb.facts()] == [("a", "3"), ("b", "4")]
    assert kb.why("http://example.org/b").iri == "http://example.org/b"
    correct(kind, *about, workspace=workspace, undo=True)
    assert len(build().facts()) == 6


def test_forgetting_reaches_a_decision_about_what_was_inferred_from_a_source(folder, build, workspace):
    folder.write("axioms.ttl", ":pin <http://www.w3.org/2000/01/rdf-schema#subPropertyOf> :code . :a :p :b .")
    folder.write("secret.ttl", ':a :pin "xyzzy" .')
    correct("reject", build().facts(inferred=True)[0].id, workspace=workspace)
    forget(folder.path / "secret.ttl", workspace)
    assert not holders(workspace, "xyzzy")


def test_a_build_after_forgetting_the_last_decision_publishes_nothing(folder, build, workspace):
    folder.write("a.ttl", ":a :p :b .")
    secret = folder.write("secret.ttl", ':c :pin "xyzzy" .')
    version = correct("reject", build().facts("http://example.org/c")[0].id, workspace=workspace)
    forget(secret, workspace)
    assert build().version.id == version.id


def test_a_query_during_forgetting_leaves_no_index_of_the_source(folder, build, workspace, monkeypatch):
    folder.write("a.ttl", ":a :p :b .")
    folder.write("secret.ttl", ':a :pin "xyzzy" .')
    kb, erase = build(), erasure.erase
    monkeypatch.setattr(erasure, "erase", lambda *given: (kb.query("ASK { ?s ?p ?o }"), erase(*given)))
    forget("secret.ttl", workspace)
    assert not (workspace / "sparql").exists()


def test_a_correction_takes_no_options_from_a_file_that_the_workspace_never_used(
    folder, build, workspace, monkeypatch
):
    folder.write("a.csv", "company,city\nBig Blue,Armonk\nIBM,Endicott\n")
    [fact] = build().facts("Endicott", inferred=False)
    monkeypatch.chdir(folder.write("../other/factloom.yaml", "aliases: {IBM: [Big Blue]}").parent)
    correct("reject", fact.id, workspace=workspace)
    assert [line.partition(" —")[0] for line in said(workspace)] == ["Big Blue"]


def test_a_correction_keeps_the_depth_of_the_summary(folder, build, workspace):
    for number in range(101):
        folder.write(f"{number}.ttl", f":a{number} :p :b .")
    correct("reject", build().facts()[0].id, workspace=workspace)
    assert "standard" in (workspace / "analysis/summary.md").read_text()
