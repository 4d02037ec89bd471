import csv
import io
import json
import random
import shutil
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from xml.etree import ElementTree

import pytest
import rdflib

from factloom import KnowledgeBase, KnowledgeError
from factloom.build.correcting import correct
from factloom.knowledge import sparql
from factloom.knowledge.terms import RDF, Term

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")

EX = "http://example.org/"
P = f"PREFIX : <{EX}> "
EVERYTHING = "SELECT * { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } UNION { GRAPH ?g {} } }"
DIGITS = "".join(f"VALUES ?v{n} {{ 0 1 2 3 4 5 6 7 8 9 }} " for n in range(14))
ENDLESS = f"SELECT (COUNT(*) AS ?n) {{ :marie ?p ?o {DIGITS} }}"


def values(result):
    return sorted(value for row in result for value in row.values())


def test_rows_are_plain_values_and_terms_are_exact(curie):
    result = curie.kb.query(
        P
        + "SELECT ?who ?n ?name ?none (?n / 4 AS ?part) "
        + "{ ?who :prizes ?n ; rdfs:label ?name } ORDER BY lang(?name)"
    )
    first = {"who": EX + "marie", "n": 2, "name": "Marie Curie", "none": None, "part": Decimal("0.5")}
    assert (len(result), next(iter(result))) == (2, first)
    assert next(result.terms())[2] == Term("Marie Curie", RDF + "langString", "en")


def test_ask_sees_inferred_facts(curie):
    assert curie.kb.query(P + "ASK { :warsaw :near :poland }")
    assert not curie.kb.query(P + "ASK { :poland :near :warsaw }")


def test_construct_gives_triples_in_every_rdf_format(curie):
    result = curie.kb.query(P + "CONSTRUCT { ?o :home ?s } { ?s wdt:P19 ?o }")
    assert list(result) == [{"subject": EX + "warsaw", "predicate": EX + "home", "object": EX + "marie"}]
    for media_type in result.media_types[:4]:
        assert len(rdflib.Graph().parse(data=result.serialize(media_type), format=media_type)) == 1
    with pytest.raises(KnowledgeError, match="Choose from: csv, turtle"):
        result.serialize("text/tab-separated-values")


@pytest.mark.parametrize("format", ["json", "xml", "csv", "tsv"])
def test_another_library_reads_each_result_format(curie, format):
    data = curie.kb.query("SELECT ?s { ?s wdt:P19 [] }").serialize(sparql.MEDIA_TYPES[format])
    assert [str(row[0]) for row in rdflib.query.Result.parse(io.BytesIO(data), format)] == [EX + "marie"]


def test_entities_that_rdf_does_not_describe_have_a_label_and_a_type(curie):
    assert values(curie.kb.query("SELECT ?name { [] a schema:Organization ; rdfs:label ?name }")) == [
        "Acme Looms"
    ]


def test_the_default_graph_of_an_rdf_file_is_that_file(project):
    kb = project.write("a.ttl", ':a a :Loom ; schema:name "A" ; :p [ :q :b ] .').build()
    assert values(kb.query("SELECT (COUNT(*) AS ?n) { ?s ?p ?o }")) == [4]
    assert kb.query("ASK { GRAPH fl:ontology { wdt:P19 rdfs:label [] } }")
    assert kb.query('SELECT ?graph { BIND ("from a paragraph" AS ?graph) }')
    assert not (project.workspace / "sparql" / "provenance").exists()


def test_provenance_is_in_prov_terms_and_each_source_is_a_graph(curie):
    rows = curie.kb.query(
        """SELECT * { GRAPH fl:provenance {
             ?fact rdf:predicate wdt:P19 ; fl:confidence ?confidence ; fl:inferred false ;
                   prov:wasDerivedFrom ?e .
             ?e prov:value ?quote ; fl:start ?start ; prov:wasQuotedFrom/rdfs:label ?source
           } } ORDER BY ?source"""
    )
    (fact,) = (fact for fact in curie.kb.facts() if fact.predicate.iri.endswith("P19"))
    assert [(r["fact"], r["confidence"], r["source"], r["start"], r["quote"]) for r in rows] == [
        (f"urn:factloom:fact:{fact.id}", 1, cited.source, cited.start, cited.quote) for cited in fact.evidence
    ]
    graphs = curie.kb.query("SELECT ?g { GRAPH ?g { ?s wdt:P19 ?o } }")
    assert values(graphs) == ["file:///docs/more.ttl", "file:///docs/people.ttl"]
    assert (
        len(sparql.query(curie.kb.snapshot, "SELECT * { ?s ?p ?o }", default_graphs=values(graphs)[:1])) == 1
    )


@pytest.mark.parametrize(
    "group",
    [
        "SELECT (COUNT(*) AS ?n) { ?s wdt:P19 _:town }",
        "?s ?p ?o { select ?s { ?s wdt:P19 [] } LIMIT 1 } # }\n FILTER (?o != '}')",
        "VALUES ?s { :marie } FILTER NOT EXISTS { ?s :prizes ?n }",
        "?s wdt:P19 ?o MINUS { ?x :prizes ?n }",
        "VALUES ?v { 1.5e0 '1'^^xsd:int 'a  b'@en-GB } FILTER (?v<=-1.0 || ?v!=2&&?v>=1) FILTER (!(?v<1))",
        "GRAPH ?h { SELECT ?n { ?s :prizes ?n } }",
    ],
)
def test_a_group_under_a_graph_variable_is_answered_as_if_for_each_graph(curie, group):
    graphs = ["file:///docs/more.ttl", "file:///docs/people.ttl"]
    named = "".join(f"FROM NAMED <{graph}> " for graph in graphs)

    def rows(graph):
        return list(curie.kb.query(f"{P} SELECT * {named} {{ GRAPH {graph} {{ {group} }} }}"))

    expected = [sorted((row | {"g": graph}).items()) for graph in graphs for row in rows(f"<{graph}>")]
    assert expected
    assert sorted(str(sorted(row.items())) for row in rows("?g")) == sorted(map(str, expected))


def test_a_subquery_runs_in_every_graph_unless_they_are_too_many(curie):
    text = "SELECT ?g ?n { GRAPH ?g { SELECT (COUNT(*) AS ?n) { ?s wdt:P19 ?o } } }"
    counts = {row["g"].rpartition("/")[2]: row["n"] for row in curie.kb.query(text)}
    assert (len(counts), counts["more.ttl"], counts["firms.csv"]) == (5, 1, 0)
    assert len(sparql.query(curie.kb.snapshot, text, named_graphs=[f"a:{n}" for n in range(1000)])) == 1000
    with pytest.raises(sparql.QueryError, match=r"SELECT inside `GRAPH \?g`.*FROM NAMED"):
        sparql.query(curie.kb.snapshot, text, named_graphs=[f"a:{n}" for n in range(1001)])


def test_a_fact_of_two_default_graphs_matches_once(curie):
    text = """PREFIX d: <docs/> SELECT ?o ?g FROM d:more.ttl FROM <docs/people.ttl> FROM NAMED d:more.ttl
              { ?s wdt:P19 ?o GRAPH ?g { ?s ?p ?o } }"""
    assert list(curie.kb.query(text)) == [{"o": EX + "warsaw", "g": "file:///docs/more.ttl"}]


def test_xml_results_are_well_formed_whatever_a_literal_holds(curie):
    for text, format in (("SELECT * {}", "xml"), ("CONSTRUCT WHERE {}", "rdfxml")):
        result = curie.kb.query(P + text.replace("{}", "{ :odd :note ?o }"))
        tree = ElementTree.fromstring(result.serialize(sparql.MEDIA_TYPES[format]))
        assert "line\ufffd[31m\ufffd" in "".join(tree.itertext())


@pytest.mark.parametrize(
    "text",
    [
        "SELECT * { SERVICE <URL> { ?s ?p ?o } }",
        "SELECT * { sErViCe<URL>{ ?s ?p ?o } }",
        "SELECT * { ?s ?p ?o.SERVICESILENT<URL>{} }",
        "SELECT * { SERVICE#comment\n<URL> {} }",
        "PREFIX : <URL> SELECT * { SERVICE:a {} }",
        "SELECT * { VALUES ?u { <URL> } SERVICE?u {} }",
        "ASK { FILTER (1<2)SERVICE<URL>{} FILTER(2>1) }",
        "ASK { BIND (1 AS ?a) FILTER(?a<2)SERVICE#>'\n<URL>{} #'\n}",
        "PREFIX trueservice: <a:> PREFIX : <URL> ASK { ?s ?p trueSERVICE:a {} }",
        "ASK { FILTER EXISTS { { SELECT * { SERVICE <URL> {} } } } }",
        r"ASK { SERV\u0049CE <URL> {} }",
    ],
)
def test_service_is_refused_however_it_is_spelled(curie, listener, text):
    with pytest.raises(sparql.QueryError, match=r"SERVICE is refused|not valid SPARQL") as raised:
        curie.kb.query(text.replace("URL", listener), timeout=20)
    assert not isinstance(raised.value, sparql.QueryLimitError)


def test_the_word_service_is_no_fault_and_from_fetches_nothing(curie, listener):
    text = f"""PREFIX service: <{EX}> SELECT ?service ?Service FROM <{listener}> {{ # SERVICE <x> {{}}
               BIND ("SERVICE <x> {{}}" AS ?service) BIND (service:Service AS ?Service) }}"""
    assert values(curie.kb.query(text)) == ["SERVICE <x> {}", EX + "Service"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("INSERT DATA { <a:a> <a:b> <a:c> }", "Updates are refused"),
        ("PREFIX : <a:>\nDELETE WHERE { ?s ?p ?o }", "Updates are refused"),
        ("LOAD <URL>", "Updates are refused"),
        ("ASK { SERVICE <URL> {} }", "SERVICE is refused"),
        ("SELECT *\n{ ?s ?p }", r"line 2, near `\{ \?s \?p \}`"),
        ("SELECT * { ?s nope:p ?o }", "prefix is not declared"),
        ("Who was born in Warsaw?", "no SELECT.*factloom ask"),
        ("SELECT * { ?s ?p ?o } LIMT 3", r"LIMT 3`\.$"),
        ("SELECT * { ?s ?p [ ?q ?o }", 'expected .*"]"'),
        ("ASK { FILTER (<a:f>(1)) }", "a:f"),
        ("ASK " + "{" * 100_000 + "}" * 100_000, "nesting"),
        ("ASK {}" + " " * 1_000_000, "longer than"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_query_is_refused_with_its_cause(curie, listener, text, message):
    with pytest.raises(sparql.QueryError, match=message):
        curie.kb.query(text.replace("URL", listener))


def test_a_query_is_stopped_at_its_limits(curie):
    with pytest.raises(sparql.QueryLimitError, match=r"time limit of 0\.3 s"):
        curie.kb.query(P + ENDLESS, timeout=0.3)
    with pytest.raises(sparql.QueryLimitError, match="100,000 bytes"):
        sparql.query(curie.kb.snapshot, P + f"SELECT * {{ :marie ?p ?o {DIGITS} }}", max_bytes=100_000)


def test_a_slow_query_stalls_neither_a_build_nor_queries_of_the_next_version(project):
    import psutil

    project.write("a.ttl", ":marie :p 1 .").build().query("ASK {}")
    slow = subprocess.Popen(
        project.command("query", P + ENDLESS, "--timeout", 300), stderr=subprocess.DEVNULL
    )
    while not (evaluators := psutil.Process(slow.pid).children()):
        assert slow.poll() is None
        time.sleep(0.01)
    try:
        assert values(project.write("a.ttl", ":marie :p 2 .").build().query("SELECT ?o { ?s ?p ?o }")) == [2]
        assert slow.poll() is None
    finally:
        evaluators[0].kill()
        slow.wait()


def random_statements(rng):
    objects = [":a", ":b", ":c", "1", "01", '"1"^^xsd:int', '"x"', "[ :p :a ]"]
    statements = [f":{rng.choice('abc')} :{rng.choice('pq')} {rng.choice(objects)} ." for _ in range(3)]
    extras = [
        ":p rdfs:subPropertyOf :r .",
        ':a rdfs:label "Acme Looms" ; a schema:Organization .',
        ":a wdt:P40 :b .",
    ]
    return " ".join(statements + rng.sample(extras, 1))


def test_an_updated_index_equals_a_fresh_one_forwards_and_backwards(project):
    rng = random.Random(3)
    project.write("bulk.ttl", "".join(f":n{n} :next :n{n + 1} ." for n in range(200)))
    updated = {}
    for step in range(4):
        project.write(f"{rng.randrange(2)}.ttl", random_statements(rng))
        project.write(
            "firms.csv", f"company,headquarters\n{rng.choice(['Acme Looms', 'ACME LOOMS AS'])},Oslo\n"
        )
        if step == 2:
            (project.docs / "firms.csv").unlink()
        kb = project.build()
        if step == 3:
            correct("reject", kb.facts(EX + "n7")[0].id, workspace=project.workspace)
        updated[kb.version.id] = set(kb.query(EVERYTHING).terms())
    for version in (2, 1):
        assert set(KnowledgeBase(project.workspace, version).query(EVERYTHING).terms()) == updated[version]
    assert len(list(project.workspace.glob("sparql/provenance/*"))) == 2
    assert not list(project.workspace.glob("sparql/provenance/*/LOG.old*"))
    for version, rows in updated.items():
        shutil.rmtree(project.workspace / "sparql")
        assert set(KnowledgeBase(project.workspace, version).query(EVERYTHING).terms()) == rows


def test_an_updated_index_keeps_an_inferred_type_when_another_is_stated(project):
    project.write("bulk.ttl", "".join(f":n{n} :next :n{n + 1} ." for n in range(50)))
    project.write("people.csv", "name,place of birth\nMarie Curie,Warsaw\n")
    project.write("terms.ttl", "<urn:factloom:column:place_of_birth> rdfs:domain schema:Person .")
    people = "SELECT ?person { ?person a schema:Person }"
    [curie] = values(project.build().query(people))
    assert values(project.write("more.ttl", f"<{curie}> a :Chemist .").build().query(people)) == [curie]


def test_the_index_survives_kills_crowds_damage_and_a_rebuilt_graph(project):
    count = "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }"
    kb = project.write("a.ttl", "".join(f":n{n} :p {n} ." for n in range(3000))).build()
    with subprocess.Popen(project.command("query", count), stdout=subprocess.DEVNULL) as killed:
        while killed.poll() is None and not any(project.workspace.glob("sparql/facts/*/CURRENT")):
            time.sleep(0.001)
        killed.kill()

    together = threading.Barrier(4)

    def ask(_):
        together.wait()
        return values(KnowledgeBase(project.workspace).query(count))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, range(4))) == [[3000]] * 4

    for table in project.workspace.glob("sparql/facts/*/*.sst"):
        table.write_bytes(b"damaged")
    assert values(kb.query(count)) == [3000]

    kb.close()
    for file in project.workspace.glob("knowledge.db*"):
        file.unlink()
    assert values(project.write("a.ttl", ":a :p 1 .").build().query(count)) == [1]


def test_the_command_prints_a_table_json_and_safe_csv(curie):
    table = curie.run("query", "SELECT * { ?s ?p [ rdfs:label 'Warsaw' ] }")
    assert table.stdout.split() == ["s", "p", EX + "marie", "wdt:P19"]
    notes = P + "SELECT ?o { :odd ?p ?o }"
    assert "\x1b" not in curie.run("query", notes).stdout
    assert (
        len(
            json.loads(curie.run("query", "-", "--format", "json", stdin=notes).stdout)["results"]["bindings"]
        )
        == 4
    )
    (curie.home / "notes.rq").write_text(notes, "utf-8-sig")
    cells = {
        row["o"]
        for row in csv.DictReader(io.StringIO(curie.run("query", "notes.rq", "--format", "csv").stdout))
    }
    assert cells > {"'=1+1", "' @SUM(A1)", "-3.5"}
    refused = curie.run("query", "DROP ALL")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "Updates are refused" in refused.stderr
