import select
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from rdflib import RDFS, Graph, Literal, Namespace
from rdflib.plugins.stores.sparqlstore import SPARQLStore

EX = Namespace("http://example.org/")
AROUND = f"SELECT ?place {{ <{EX.mill}> <{EX.within}> ?place }} ORDER BY ?place"
DIRECT = {"content-type": "application/sparql-query"}


@pytest.mark.parametrize(("method", "format"), [("GET", "xml"), ("POST", "json"), ("POST_FORM", "xml")])
def test_rdflibs_store_reads_the_graph(server, method, format):
    store = SPARQLStore(f"{server.url}/sparql", method=method, returnFormat=format, context_aware=False)
    graph = Graph(store)
    assert [row.place for row in graph.query(AROUND)] == [EX.norway, EX.oslo]
    assert graph.value(EX.mill, RDFS.label) == Literal("Old Mill")


def test_rdflibs_store_asks_constructs_and_reads_a_sources_own_graph(server):
    store = SPARQLStore(f"{server.url}/sparql")
    assert list(Graph(store, "file:///docs/guide.ttl")) == [(EX.mill, EX.opened, Literal(1853))]
    assert store.query(f"ASK {{ <{EX.mill}> ?p ?o }}").askAnswer
    assert len(store.query(f"CONSTRUCT WHERE {{ ?s <{EX.madeBy}> ?o }}").graph) == 300


@pytest.mark.parametrize(
    ("query", "accept", "media_type", "holds"),
    [
        (AROUND, "*/*", "application/sparql-results+json", '"bindings"'),
        (AROUND, "application/json", "application/sparql-results+json", '"bindings"'),
        (AROUND, "text/csv;q=0.5, application/sparql-results+xml", "application/sparql-results+xml", "<uri>"),
        (AROUND, "*/*, text/csv", "text/csv", "place\r\n"),
        (AROUND, "text/*, text/csv;q=0", "text/tab-separated-values", "?place"),
        (f"DESCRIBE <{EX.mill}>", "*/*", "text/turtle", "Old Mill"),
        (AROUND, "image/png", "application/json", "can be sent as"),
    ],
)
def test_the_format_follows_the_accept_header(server, query, accept, media_type, holds):
    reply = server.http.get("/sparql", params={"query": query}, headers={"accept": accept})
    assert reply.headers["content-type"].partition(";")[0] == media_type
    assert holds in reply.text


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        ({"data": {"update": "CLEAR ALL"}}, 400),
        ({"content": "CLEAR ALL", "headers": {"content-type": "application/sparql-update"}}, 400),
        ({"content": "DELETE WHERE { ?s ?p ?o }", "headers": DIRECT}, 400),
        ({"content": "SELECT {", "headers": DIRECT}, 400),
        ({"content": "ASK {}".encode("utf-16"), "headers": DIRECT}, 400),
        ({"data": {"query": ["ASK {}", "ASK {}"]}}, 400),
        ({"content": "ASK {}"}, 415),
        ({"content": "ASK {}" + " " * 2**20, "headers": DIRECT}, 413),
    ],
)
def test_updates_and_malformed_requests_are_refused(server, request_, status):
    reply = server.http.post("/sparql", **request_)
    assert reply.status_code == status
    assert reply.json()["error"]


def test_an_address_in_another_encoding_is_refused_not_misread(server):
    asked = "/sparql?query=SELECT('{}'AS?x){{}}"
    assert "é" in server.http.get(asked.format("%C3%A9")).text
    assert "not UTF-8" in server.http.get(asked.format("%E9")).json()["error"]


def test_a_posted_query_file_may_begin_with_a_byte_order_mark(server):
    reply = server.http.post("/sparql", content="ASK {}".encode("utf-8-sig"), headers=DIRECT)
    assert reply.json()["boolean"]


def test_a_query_cannot_make_the_server_connect_anywhere(server):
    with socket.create_server(("127.0.0.1", 0)) as own:
        query = f"SELECT * {{ SERVICE<http://127.0.0.1:{own.getsockname()[1]}/>{{ ?s ?p ?o }} }}"
        assert server.http.get("/sparql", params={"query": query}).status_code == 400
        assert not select.select([own], [], [], 0)[0]


def test_a_slow_query_is_stopped_while_others_are_answered(home, serve):
    http = serve(home / "kb", "--timeout", "4").http
    assert http.get("/sparql", params={"query": "ASK {}"}).json()["boolean"]
    endless = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l . ?m ?o ?p }"
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(http.get, "/sparql", params={"query": endless})
        answered = 0
        while not slow.done():
            answered += http.get("/sparql", params={"query": "ASK {}"}).is_success and not slow.done()
    assert answered >= 2
    assert slow.result().status_code == 503
    assert "time limit" in slow.result().json()["error"]
