import itertools
import os
import random
import re
import subprocess
import sys

from lxml import etree
from markdown_it import MarkdownIt

from factloom.build.correcting import correct
from factloom.knowledge import analysis

EX = "http://example.org/"


def clique(name, size):
    return "".join(f":{name}{a} :knows :{name}{b} ." for a, b in itertools.combinations(range(size), 2))


def summary(project):
    return (project.workspace / "analysis" / "summary.md").read_text("utf-8")


def test_the_summary_has_every_part_and_keeps_labels_as_text(project):
    project.write(
        "a.ttl", clique("a", 5) + clique("b", 4) + ':a0 :owns :b0 ; rdfs:label "<img src=x> | *a*\\n![](y)" .'
    )
    project.write("one.ttl", ":loom :built 1 . :built a <http://www.w3.org/2002/07/owl#FunctionalProperty> .")
    project.write("two.ttl", ":loom :built 2 .")
    project.write("bare.csv", "company\nAcme Looms\n")
    kb = project.build()
    page = etree.HTML(MarkdownIt("commonmark").enable("table").render(summary(project)))
    rows = [["".join(cell.itertext()) for cell in row] for row in page.iter("tr")]
    assert rows[1] == ["<img src=x> | *a* ![](y)", "", "5"]
    assert all(row in rows for row in (["knows", "16", "0"], ["b0; b1; b2; b3", "4"], ["docs/bare.csv"]))
    assert ["loom", "built", "1; 2"] in rows
    pictures = [etree.parse(project.workspace / "analysis" / image.get("src")) for image in page.iter("img")]
    assert [picture.findtext("{*}title") for picture in pictures] == [
        "Facts by relation",
        "The largest communities",
    ]
    assert "<img src=x> | *a* ![](y)" in pictures[1].getroot().itertext()
    assert [
        [m.iri.removeprefix(EX) for m in found.members] for found in analysis.communities(kb.snapshot)
    ] == [
        ["a0", "a1", "a2", "a3", "a4"],
        ["b0", "b1", "b2", "b3"],
    ]


def test_communities_depend_on_neither_history_nor_the_process(new_project):
    rng = random.Random(5)
    links = [f":n{rng.randrange(80)} :p :n{rng.randrange(80)} ." for _ in range(160)]
    direct, winding = new_project(), new_project()
    direct.write("a.ttl", "".join(links)).build()
    winding.write("a.ttl", "".join(links[::-2]) + clique("gone", 5)).build()
    winding.write("a.ttl", "".join(links[::-1])).build()
    program = (
        "import sys, factloom; from factloom.knowledge.analysis import communities;"
        "print(communities(factloom.KnowledgeBase(sys.argv[1]).snapshot))"
    )
    one, other = (
        subprocess.check_output(
            [sys.executable, "-c", program, p.workspace], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for p, seed in ((direct, "1"), (winding, "2"))
    )
    assert one == other
    assert one.count(b"Community(") > 3
    assert summary(direct).replace("Version 1", "Version 2") == summary(winding)


def test_a_small_update_keeps_the_outline_and_says_so(project):
    project.write("a.ttl", clique("a", 12)).build()
    project.write("b.ttl", ":a0 :owns :b .").build()
    assert "Version 2 has 67 facts" in summary(project)
    assert "those of version 1: only 1 fact came or went" in summary(project)
    written = (project.workspace / "analysis" / "summary.md").stat().st_mtime_ns
    project.build()
    assert (project.workspace / "analysis" / "summary.md").stat().st_mtime_ns == written
    (project.docs / "a.ttl").unlink()
    project.build()
    assert "those of version" not in summary(project)
    assert "knows" not in summary(project)
    assert not (project.workspace / "analysis" / "communities.svg").exists()


def test_a_small_update_of_a_large_graph_leaves_the_outline_to_a_larger_one(project, monkeypatch):
    monkeypatch.setitem(analysis.network.SCOPES, "shallow", analysis.network.Scope(100, 50, 3))
    project.write("a.ttl", clique("a", 30)).build()
    project.write("b.ttl", clique("b", 7)).build()
    project.write("c.ttl", clique("c", 3)).build()
    assert "those of version 1: only 24 facts" in summary(project)
    project.write("d.ttl", clique("d", 4)).build()
    assert "those of version" not in summary(project)


def test_sources_without_facts_follow_every_small_update(project):
    def silent():
        assert "those of version 1" in summary(project)
        return re.findall(r"docs/(\w+)", summary(project).partition("gave no facts")[2])

    project.write("a.ttl", clique("a", 20)).write("b.ttl", ":b :p 1 .").write(
        "c.csv", "company\nAcme\n"
    ).build()
    kb = project.write("c.csv", "company,city\nAcme,Oslo\n").write("d.csv", "company\nBolt\n").build()
    assert silent() == ["d"]
    rejected = kb.facts(EX + "b")[0].id
    correct("reject", rejected, workspace=project.workspace)
    (project.docs / "d.csv").unlink()
    project.build()
    assert silent() == ["b"]


def test_a_sample_finds_the_key_entities_and_their_counts_are_exact(project, monkeypatch):
    monkeypatch.setitem(
        analysis.network.SCOPES, "shallow", analysis.network.Scope(facts=300, links=50, rows=3)
    )
    project.write("a.ttl", "".join(f":p{n} :livesIn :town{n.bit_length()} ." for n in range(2048))).build()
    assert "sample of 14.6%" in summary(project)
    assert "| town11 |  | 1,024 |\n| town10 |  | 512 |\n| town9 |  | 256 |\n\n" in summary(project)
