import sys

import duckdb
import networkx
import pandas
import pyarrow.parquet
import pytest
import rdflib

from factloom import KnowledgeError
from factloom.knowledge.export import FORMATS

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")

EX = "http://example.org/"
NOTE = '<b>&"quoted",\r\nline\x1b[31m\0'


def count(kb, pattern):
    return len(kb.query(f"SELECT DISTINCT ?s ?p ?o ?g {{ {pattern} }}"))


def exported(curie, tmp_path, name):
    curie.kb.export(tmp_path / name)
    return tmp_path / name


def rows_of(path):
    return pandas.read_csv(path, dtype=str, keep_default_na=False, engine="pyarrow").to_dict("records")


def node_count(kb):
    ends = {
        (n.iri or n.label, n.datatype, n.language) for fact in kb.facts() for n in (fact.subject, fact.object)
    }
    return len(ends | {(entity.iri, None, None) for entity in kb.entities() if entity.iri})


@pytest.mark.parametrize("name", ["g.ttl", "g.nt", "g.jsonld"])
def test_rdflib_reads_back_the_facts_and_the_ontology(curie, tmp_path, name):
    graph = rdflib.Graph().parse(exported(curie, tmp_path, name))
    assert len(graph) == count(curie.kb, "{ ?s ?p ?o } UNION { GRAPH fl:ontology { ?s ?p ?o } }")
    links = [
        [end.iri for end in (f.subject, f.predicate, f.object)] for f in curie.kb.facts() if f.object.iri
    ]
    assert all(tuple(map(rdflib.URIRef, link)) in graph for link in links if "_:" not in str(link))
    assert (rdflib.URIRef(EX + "odd"), None, rdflib.Literal(NOTE)) in graph
    assert (None, rdflib.RDFS.label, rdflib.Literal("居里夫人", lang="zh")) in graph


@pytest.mark.parametrize(("name", "syntax"), [("g.trig", "trig"), ("g.nq", "nquads")])
def test_rdflib_reads_back_the_provenance(curie, tmp_path, name, syntax):
    dataset = rdflib.Dataset()
    dataset.parse(exported(curie, tmp_path, name), format=syntax)
    assert len(list(dataset.quads())) == count(curie.kb, "{ ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } }")
    quotes = dataset.graph(rdflib.URIRef("urn:factloom:provenance")).objects(None, rdflib.PROV.value)
    assert sorted(map(str, quotes)) == sorted(e.quote for fact in curie.kb.facts() for e in fact.evidence)


def test_networkx_reads_back_graphml(curie, tmp_path):
    read = networkx.read_graphml(exported(curie, tmp_path, "g.graphml"), force_multigraph=True)
    for graph in (read, curie.kb.to_networkx()):
        assert len(graph) == node_count(curie.kb)
        assert sorted(key for *_, key in graph.edges(data="fact")) == sorted(f.id for f in curie.kb.facts())
        assert graph.nodes[EX + "marie"] == {"label": "Marie Curie", "type": "Person"}
        (edge,) = graph[EX + "marie"][EX + "warsaw"].values()
        assert (edge["sources"], edge["inferred"], edge["source"]) == (2, False, "docs/more.ttl")


def test_tables_have_a_row_for_each_fact(curie, tmp_path):
    facts = curie.kb.facts()
    parquet = exported(curie, tmp_path, "g.parquet")
    from_csv = pandas.read_csv(exported(curie, tmp_path, "g.csv"), dtype={"id": str})
    for frame in (from_csv, duckdb.read_parquet(str(parquet)).df(), curie.kb.to_dataframe()):
        assert list(frame["id"]) == [fact.id for fact in facts]
        assert list(frame["inferred"]) == [fact.inferred for fact in facts]
        assert list(frame["quote"].dropna()) == [fact.evidence[0].quote for fact in facts if fact.evidence]
    rows = pyarrow.parquet.read_table(parquet).to_pylist()
    assert [row["object"] for row in rows] == [fact.object.label for fact in facts]
    assert [[e["source"] for e in row["evidence"]] for row in rows] == [
        [e.source for e in f.evidence] for f in facts
    ]


def test_neo4j_files_have_every_node_that_a_relationship_names(curie, tmp_path):
    folder = exported(curie, tmp_path, "g.neo4j")
    (folder / "notes.txt").write_text("mine")
    curie.kb.export(folder, "neo4j")
    nodes, edges = rows_of(folder / "nodes.csv"), rows_of(folder / "relationships.csv")
    labels = {node["id:ID"]: node[":LABEL"] for node in nodes}
    assert (len(labels), len(edges)) == (node_count(curie.kb), len(curie.kb.facts()))
    assert all(edge[":START_ID"] in labels and edge[":END_ID"] in labels for edge in edges)
    assert labels[EX + "marie"] == "Entity;Person"
    assert (folder / "notes.txt").read_text() == "mine"


def test_no_cell_becomes_a_formula(curie, tmp_path):
    for path in (exported(curie, tmp_path, "g.csv"), exported(curie, tmp_path, "g.neo4j") / "nodes.csv"):
        cells = {cell for row in rows_of(path) for cell in row.values()}
        assert {cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))} == {"-3.5"}
        assert {"'=1+1", NOTE} < cells


def test_no_part_of_a_cell_becomes_a_formula_where_tabs_or_semicolons_end_cells(new_project, tmp_path):
    new_project().write("a.ttl", r':a :p "x\t=1+1;@A1\t-5" .').build().export(tmp_path / "g.csv")
    assert [row["object"] for row in rows_of(tmp_path / "g.csv")] == ["x\t'=1+1;'@A1\t-5"]


def test_an_export_does_not_depend_on_history(new_project):
    direct, winding = new_project(), new_project()
    winding.write("z.ttl", ":z :p [ :q 2 ], :a .").write("gone.ttl", ":z :q :b .").build()
    (winding.docs / "gone.ttl").unlink()
    for project in (direct, winding):
        kb = project.write("a.ttl", ":a :p :b, 1 .").write("z.ttl", ":z :p [ :q 2 ], :a .").build()
        for format in FORMATS.keys() - {"html"}:
            kb.export(project.home / "out" / format, format)
    one, other = (
        {p.name: p.read_bytes() for p in x.home.glob("out/**/*") if p.is_file()} for x in (direct, winding)
    )
    assert one == other


def test_a_failed_export_loses_nothing(curie, tmp_path, monkeypatch):
    (tmp_path / "g.parquet").write_text("the last export")
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(KnowledgeError, match=r"pip install \"factloom\[frames\]\""):
        curie.kb.export(tmp_path / "g.parquet")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        ("g.parquet", "the last export")
    ]
    with pytest.raises(KnowledgeError, match="is a source of this graph"):
        curie.kb.export(curie.docs / "firms.csv")
    with pytest.raises(KnowledgeError, match="cannot be written"):
        curie.kb.export(tmp_path / "g.parquet" / "g.ttl")


def test_the_command_exports_any_version(curie, tmp_path):
    assert f"Wrote {len(curie.kb.facts())} facts" in curie.run("export", tmp_path / "new" / "g.csv").stderr
    assert curie.run("export", tmp_path / "empty.txt", "--format", "csv", "--at", 0).returncode == 0
    assert rows_of(tmp_path / "empty.txt") == []
    unknown = curie.run("export", "g.xyz")
    assert unknown.returncode == 2
    assert "turtle (.ttl)" in unknown.stderr
