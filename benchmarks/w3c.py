"""Run the W3C's Turtle, N-Triples and SPARQL 1.1 query tests through `build` and `query`.

    python benchmarks/w3c.py [FOLDER_OF_THE_TESTS]

It prints each suite's pass count and each miss, and fails if a miss has no known cause.
"""

import csv
import io
import re
import shutil
import sys
import tempfile
from collections import defaultdict
from decimal import Decimal
from pathlib import Path
from urllib.parse import unquote

import pyoxigraph as ox
from harness import DATA

from factloom import KnowledgeBase, build_knowledge_base
from factloom.knowledge import sparql
from factloom.knowledge.rdf import written_node

TESTS = DATA / "w3c-rdf-tests"
TURTLE_BASE = "https://w3c.github.io/rdf-tests/rdf/rdf11/rdf-turtle/"
XSD = "http://www.w3.org/2001/XMLSchema#"
NUMBERS = {XSD + name for name in ("integer", "decimal", "double", "float")}

EVERYTHING = "CONSTRUCT WHERE { ?s ?p ?o }"

CAUSES = {
    "the index holds a literal by value, so its spelling or derived datatype is not returned": (
        "cast-bool cast-decimal cast-double cast-float cast-int cast-string csv03 tsv03"
    ),
    "a path of length zero does not match an IRI that is in no triple": (
        "zero_or_more_set_end zero_or_more_set_start zero_or_one_set_end zero_or_one_set_start"
    ),
    "GROUP_CONCAT keeps a language tag that all its values share": "agg-groupconcat-04 agg-groupconcat-06",
    "BNODE(text) gives the same node in every solution": "bnode01",
    "a call of an unknown function is refused, though its syntax is valid": "test_4",
}
KNOWN_MISSES = {name: cause for cause, names in CAUSES.items() for name in names.split()}

ENTRIES = """
    PREFIX mf: <http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#>
    PREFIX qt: <http://www.w3.org/2001/sw/DataAccess/tests/test-query#>
    PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#>
    SELECT ?test ?kind ?file ?result (GROUP_CONCAT(DISTINCT COALESCE(STR(?d), "")) AS ?data)
           (GROUP_CONCAT(DISTINCT COALESCE(STR(?g), "")) AS ?graphs) {
        [] mf:entries/rdf:rest*/rdf:first ?test . ?test a ?kind ; mf:action ?action .
        OPTIONAL { ?action qt:query ?query } BIND (COALESCE(?query, ?action) AS ?file)
        OPTIONAL { ?action qt:data ?d } OPTIONAL { ?action qt:graphData ?g }
        OPTIONAL { ?test mf:result ?result }
    } GROUP BY ?test ?kind ?file ?result ORDER BY ?test"""


def entries(folder):
    """Yield a manifest's tests, with files by their names."""
    store = ox.Store()
    store.load(path=folder / "manifest.ttl", base_iri="file:///")
    rows = store.query(ENTRIES)
    for row in rows:
        fields = {v.value: row[v].value.replace("file:///", "") if row[v] else "" for v in rows.variables}
        yield fields | {key: fields[key].rpartition("#")[2] for key in ("test", "kind")}


def build(folder, names, scratch):
    """Build copies of some files, so that each source's key is its name."""
    home = Path(tempfile.mkdtemp(dir=scratch))
    (home / "no-statements.ttl").write_text("")  # so that a test with no data has a graph to ask
    copies = [shutil.copy(folder / name, home) for name in names] or [home / "no-statements.ttl"]
    return build_knowledge_base(copies, workspace=home / "kb", max_workers=1), home / "kb"


def by_value(term):
    """Spell a number in one way. The suites leave a result's lexical form open, but not its datatype."""
    numeric = isinstance(term, ox.Literal) and term.datatype.value in NUMBERS
    if numeric and re.fullmatch(r"[+-]?[\d.]+([eE][+-]?\d+)?", term.value):
        return ox.Literal(f"{Decimal(term.value).normalize() + 0:f}", datatype=term.datatype)
    return term


def canonical(triples, spelled=by_value):
    """Return what is the same for graphs that differ only in the labels of blank nodes."""
    dataset = ox.Dataset(ox.Quad(s, p, spelled(o)) for s, p, o, *_ in triples)
    dataset.canonicalize(ox.CanonicalizationAlgorithm.UNSTABLE)
    return set(dataset)


def as_graph(results, ordered):
    """Return solutions as a graph with a blank node for each row, or the answer to ASK."""
    if isinstance(results, ox.QueryBoolean):
        return bool(results)
    triples = []
    for number, row in enumerate(results):
        node = ox.BlankNode()
        triples.append((node, ox.NamedNode("row:number"), ox.Literal(number if ordered else 0)))
        triples += [(node, ox.NamedNode(f"column:{v.value}"), row[v]) for v in results.variables if row[v]]
    return canonical(triples)


def syntax_suite(folder, scratch):
    """Build all the files at once. Yield each test, and whether its source was read as it should be."""
    tests = list(entries(folder))
    result, workspace = build(folder, {unquote(test["file"]) for test in tests}, scratch)
    failed = {error.item for error in result.errors}
    with KnowledgeBase(workspace) as kb:
        stated = defaultdict(list)
        for fact in kb.facts(inferred=False):
            line = f"{written_node(fact.subject)} <{fact.predicate.iri}> {written_node(fact.object)} .\n"
            for cited in fact.evidence:
                stated[cited.source].append(line)
        for test in tests:
            passed = (test["file"] in failed) == ("Negative" in test["kind"])
            if passed and test["result"]:
                expected = list(ox.parse(path=folder / test["result"]))
                found = sparql.query(kb.snapshot, EVERYTHING, default_graphs=[f"file:///{test['file']}"])
                base = "file:///" if b"@base <file:" in (folder / test["file"]).read_bytes() else TURTLE_BASE
                queried = rebased(found.serialize("application/n-triples").decode(), base)
                exact = canonical(rebased("".join(stated[test["file"]]), base), as_written)
                passed = exact == canonical(expected, as_written) and canonical(queried) == canonical(
                    expected
                )
            yield test["test"], passed


def as_written(term):
    return term


def rebased(ntriples, base):
    """Give relative IRIs the base that the suite assumes."""
    return ox.parse(ntriples.replace("<file:///", f"<{base}"), ox.RdfFormat.N_TRIPLES)


def query_suite(folder, scratch):
    """Yield each test, and whether a graph built from its data answers as it should."""
    workspaces = {}
    for test in entries(folder):
        data, graphs = test["data"].split(), test["graphs"].split()
        names = frozenset(data + graphs)
        if names not in workspaces:
            workspaces[names] = build(folder, names, scratch)[1]
        text = (folder / test["file"]).read_text("utf-8")
        chosen = {} if not graphs or "FROM" in text else dataset_of(data, graphs)
        with KnowledgeBase(workspaces[names]) as kb:
            try:
                result = sparql.query(kb.snapshot, text, **chosen)
            except sparql.QueryError:
                result = None
        if result is None or "Syntax" in test["kind"]:
            passed = (result is None) == ("Negative" in test["kind"])
        else:
            passed = matches(
                result, folder / test["result"], ordered=bool(re.search(r"(?i)order by[^}]*$", text))
            )
        yield f"{folder.name}/{test['test']}", passed


def dataset_of(data, graphs):
    return {
        "default_graphs": [f"file:///{name}" for name in data],
        "named_graphs": [f"file:///{name}" for name in graphs],
    }


def matches(result, path, ordered):
    if path.suffix == ".csv":
        return csv_cells(result.serialize("text/csv").decode()) == csv_cells(path.read_text("utf-8"))
    if path.suffix == ".ttl":
        expected = list(ox.parse(path=path, base_iri="file:///"))
        if result.form == "graph":
            return canonical(ox.parse(result.serialize(), ox.RdfFormat.TURTLE)) == canonical(expected)
        return as_graph(solutions_of(result), False) == as_graph(result_set(expected), False)
    format = ox.QueryResultsFormat.from_extension(path.suffix[1:])
    wanted = re.sub(rb"<uri>([^:<]*)</uri>", rb"<uri>file:///\1</uri>", path.read_bytes())
    ours, theirs = (
        ox.parse_query_results(data, format) for data in (result.serialize(format.media_type), wanted)
    )
    return as_graph(ours, ordered) == as_graph(theirs, ordered)


def solutions_of(result):
    return ox.parse_query_results(result.serialize(), ox.QueryResultsFormat.JSON)


def result_set(quads):
    """Read solutions that are written in the suite's own RDF vocabulary."""
    store = ox.Store()
    store.extend(quads)
    prefixes = {"rs": "http://www.w3.org/2001/sw/DataAccess/tests/result-set#"}
    names = [row[0].value for row in store.query("SELECT ?v { [] rs:resultVariable ?v }", prefixes=prefixes)]
    columns = "".join(f'OPTIONAL {{ ?row_ rs:binding [ rs:variable "{n}" ; rs:value ?{n} ] }}' for n in names)
    return store.query(f"SELECT ?{' ?'.join(names)} {{ [] rs:solution ?row_ {columns} }}", prefixes=prefixes)


def csv_cells(text):
    return [
        ["_:" if cell.startswith("_:") else cell for cell in row] for row in csv.reader(io.StringIO(text))
    ]


def main(root):
    queries = sorted(
        p.parent for p in root.glob("sparql/sparql11/*/manifest.ttl") if p.parent.name != "protocol"
    )
    with tempfile.TemporaryDirectory() as scratch:
        suites = {
            "Turtle": dict(syntax_suite(root / "rdf/rdf11/rdf-turtle", scratch)),
            "N-Triples": dict(syntax_suite(root / "rdf/rdf11/rdf-n-triples", scratch)),
            "SPARQL 1.1 query": dict(test for folder in queries for test in query_suite(folder, scratch)),
        }
    unexplained = 0
    for suite, tests in suites.items():
        print(f"{suite}: {sum(tests.values())} of {len(tests)} pass")
        for name in (name for name, passed in tests.items() if not passed):
            cause = KNOWN_MISSES.get(name.rpartition("/")[2])
            print(f"    {name}: {cause or 'NO KNOWN CAUSE'}")
            unexplained += not cause
    print(f"Target, every miss has a known cause: {'missed' if unexplained else 'met'}")
    return bool(unexplained)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if sys.argv[1:] else TESTS))
