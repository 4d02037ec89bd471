import json
import random
import unicodedata

import pytest
import rdflib
from rdflib.compare import isomorphic

from factloom.extract.rdf import extract
from factloom.readers import NoTextError, UnreadableError, read
from factloom.records import Claim, Mention, Name

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")

EX = "http://example.org/"
XSD = "http://www.w3.org/2001/XMLSchema#"
TURTLE = f"""@prefix : <{EX}> .
:marie :name "Marie Skłodowska"@pl ; :born "1867-11-07"^^<{XSD}date> ; :knows [ :name "Pierre" ] ."""
XML = """<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE rdf:RDF [<!ENTITY ex "http://example.org/">]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="&ex;">
  <rdf:Description rdf:about="&ex;irene"><name>Irène</name></rdf:Description>
</rdf:RDF>"""


def claims(data, name="a.ttl", **options):
    document = read(data.encode() if isinstance(data, str) else data, name, **options)
    return [found for found in extract(document) if isinstance(found, Claim)]


@pytest.mark.parametrize(
    ("syntax", "name"),
    [
        *[("turtle", "a.ttl"), ("nt", "a.nt"), ("nquads", "a.nq"), ("trig", "a.trig"), ("xml", "a.rdf")],
        *[
            ("json-ld", "a.jsonld"),
            ("xml", "a.xml"),
            ("xml", "a.owl"),
            ("turtle", "a.owl"),
            ("nquads", "a.rdf"),
        ],
    ],
)
def test_every_syntax_gives_the_same_statements(syntax, name):
    graph = rdflib.Graph().parse(data=TURTLE)
    dataset = rdflib.Dataset()
    dataset.graph(rdflib.URIRef(EX + "g")).parse(data=TURTLE)
    saved = (dataset if syntax in ("nquads", "trig") else graph).serialize(format=syntax)
    found = rdflib.Dataset(default_union=True)
    found.parse(data=read(saved.encode(), name).text, format="nquads")
    merged = rdflib.Graph()
    merged += found.triples((None, None, None))
    assert isomorphic(graph, merged)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_gives_one_text_however_it_was_saved(encoding):
    assert read(TURTLE.replace("\n", "\r\n").encode(encoding), "a.ttl") == read(TURTLE.encode(), "a.ttl")


def test_xml_may_declare_its_encoding_and_entities():
    (claim,) = claims(XML.encode("latin-1"), "a.rdf")
    assert (claim.subject.iri, claim.object.label) == (EX + "irene", "Irène")


def test_literals_and_iris_survive_exactly_in_text_that_is_nfc():
    rng = random.Random(1)
    pieces = [*'"\\\n\r\t\0 .<>@^é\u2028\x85😀\u212b', "e\u0301", "\u0338", "_:b1", "<<", "\\u0041", " .\n"]
    values = ["".join(rng.choices(pieces, k=rng.randrange(7))) for _ in range(500)]
    lines = (f"<{EX}e\u0301\u00a0> <{EX}p> {json.dumps(value, ensure_ascii=False)} .\n" for value in values)
    document = read("".join(lines).encode(), "a.nt")
    found = [claim for claim in extract(document) if isinstance(claim, Claim)]
    assert [claim.object for claim in found] == [Name(value, datatype=XSD + "string") for value in values]
    assert {claim.subject.iri for claim in found} == {f"{EX}e\u0301\u00a0"}
    assert unicodedata.is_normalized("NFC", document.text)
    assert [document.text[claim.start : claim.end] for claim in found] == document.text.split("\n")[:-1]


def test_a_resource_has_its_best_label_and_type_and_one_mention():
    text = f"""@prefix : <{EX}> . @prefix foaf: <http://xmlns.com/foaf/0.1/> .
        @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
        :marie :uses :lab ; a :Chemist, foaf:Person ; rdfs:label "Maria"@pl ; foaf:name "Marie Curie" .
        :lab a :Room, <http://www.w3.org/2002/07/owl#NamedIndividual> . :uses rdfs:label "works in"@en-GB ."""
    names = [found.name for found in extract(read(text.encode(), "a.ttl")) if isinstance(found, Mention)]
    assert names[:2] == [Name("Marie Curie", "Person", EX + "marie"), Name("", "Room", EX + "lab")]
    assert len(names) == len(set(names))
    assert claims(text)[0].predicate.label == "works in"


def test_a_named_graph_is_the_claims_location():
    (claim,) = claims(f"<{EX}g> {{ <{EX}a> <{EX}b> 1 }}", "a.trig")
    assert claim.location == f"graph <{EX}g>"


def test_the_schema_org_context_is_built_in():
    page = {"@context": "https://schema.org", "@type": "Organization", "name": "Acme", "url": EX}
    found = {claim.predicate.iri: claim for claim in claims(json.dumps(page), "a.json")}
    assert found["http://schema.org/url"].object.iri == EX
    assert found["http://schema.org/name"].subject == Name("Acme", "Organization", "_:b1")


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.ttl", f"<{EX}a> <{EX}b> 1 .\n<{EX}a> <{EX}b> .".encode(), "line 2"),
        ("a.ttl", f'\n<{EX}a> <{EX}b> "é" .'.encode("cp1252"), "Line 2 is not UTF-8"),
        ("a.ttl", f"<{EX}a> <{EX}b> 1 {{| <{EX}c> 2 |}} .".encode(), "RDF 1.2"),
        ("a.rdf", XML.encode("latin-1").removesuffix(b"</rdf:RDF>"), "damaged"),
        ("a.jsonld", b'{"@id": "http://example.org/a", "http://example.org/b": [1, ', "damaged"),
        ("a.owl", b'<Ontology xmlns="http://www.w3.org/2002/07/owl#" ontologyIRI="a:b"/>', "OWL/XML"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(name, data, message):
    with pytest.raises(UnreadableError, match=message):
        read(data, name)


def test_a_file_with_no_statements_is_skipped():
    with pytest.raises(NoTextError, match="no RDF statements"):
        read(f"@prefix : <{EX}> .".encode(), "a.ttl")


def test_nothing_that_a_file_names_is_fetched(project, listener):
    project.write("imports.ttl", f":ontology <http://www.w3.org/2002/07/owl#imports> <{listener}> .")
    project.write("remote.jsonld", json.dumps({"@context": listener, "name": "Acme"}))
    project.write("entity.rdf", XML.replace('"http://example.org/"', f'SYSTEM "{listener}"'))
    kb = project.build()
    errors = {error.item: error.error for error in project.result.errors}
    assert errors.keys() == {"docs/remote.jsonld", "docs/entity.rdf"}
    assert "fetches nothing" in errors["docs/remote.jsonld"]
    assert [fact.object.iri for fact in kb.facts(inferred=False)] == [listener]


def test_blank_nodes_and_relative_iris_of_two_files_stay_apart(project):
    for name in ("a.ttl", "b.ttl"):
        project.write(name, "_:x :p 1 . <#me> :p 2 . :shared :p 3 .")
    kb = project.build()
    subjects = [[f.subject.iri for f in kb.facts() if f.object.label == value] for value in "123"]
    assert len(subjects[0]) == 2
    assert subjects[1:] == [["file:///docs/a.ttl#me", "file:///docs/b.ttl#me"], [EX + "shared"]]


def test_every_fact_quotes_its_file(curie):
    evidence = [cited for fact in curie.kb.facts(inferred=False) for cited in fact.evidence]
    assert {cited.source for cited in evidence} == {"docs/people.ttl", "docs/more.ttl", "docs/firms.csv"}
    assert all(curie.kb.text(cited.source)[cited.start : cited.end] == cited.quote for cited in evidence)
