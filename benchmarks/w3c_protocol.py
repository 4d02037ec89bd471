"""Run the W3C's SPARQL 1.1 protocol tests against `factloom serve`, on loopback.

    python benchmarks/w3c_protocol.py [FOLDER_OF_THE_TESTS]

A graph is named after its source, so the suite's names are rewritten. The server only reads, so a test of an
update passes if the update is refused.
"""

import re
import sys
import tempfile
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

import httpx
from harness import DATA
from rdflib import RDF, Graph, Namespace
from server_load import build, serving

MF = Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")
HT = Namespace("http://www.w3.org/2011/http#")
CNT = Namespace("http://www.w3.org/2011/content#")
RESULTS = {"application/sparql-results+json", "application/sparql-results+xml"}
FORMATS = {
    "boolean": RESULTS,
    "tabular": RESULTS | {"text/csv", "text/tab-separated-values"},
    "RDF": {"text/turtle", "application/n-triples", "application/rdf+xml"},
}


def renamed(text):
    return re.sub(r"http://[\w./]+/(data\d)\.rdf", r"file:///docs/\1.nt", text)


def send(http, manifest, request):
    value = manifest.value
    fields = parse_qsl(value(request, HT.absolutePath).partition("?")[2])
    headers = manifest.items(value(request, HT.headers) or RDF.nil)
    body = value(request, HT.body)
    return http.request(
        str(value(request, HT.methodName)),
        "/sparql?" + urlencode([(name, renamed(text)) for name, text in fields]),
        headers={str(value(header, HT.fieldName)): str(value(header, HT.fieldValue)) for header in headers},
        content=body and renamed(value(body, CNT.chars)).encode(value(body, CNT.characterEncoding)),
    )


def is_as_expected(reply, manifest, expected):
    statuses = {status[-3] for status in manifest.objects(expected, MF.expectedStatus)}
    kind, boolean = (manifest.value(expected, name) for name in (MF.expectedFormat, MF.expectedBoolean))
    return (
        str(reply.status_code)[0] in statuses
        and (kind is None or reply.headers["content-type"].partition(";")[0] in FORMATS[str(kind)])
        and (boolean is None or reply.json()["boolean"] == boolean.value)
    )


def outcomes(http, manifest):
    """Yield each test's name, and whether it passes."""
    for test in manifest.items(next(manifest.objects(None, MF.entries))):
        requests = list(manifest.items(manifest.value(manifest.value(test, MF.action), HT.requests)))
        name, replies = test.fragment, [send(http, manifest, request) for request in requests]
        if name.startswith("update"):
            yield name, replies[0].is_client_error
        else:
            expected = (manifest.value(request, HT.resp) for request in requests)
            yield name, all(map(is_as_expected, replies, [manifest] * len(replies), expected))


def main(root):
    folder = root / "sparql/sparql11/protocol"
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        (home / "docs").mkdir()
        for file in folder.glob("*.nt"):
            (home / "docs" / file.name).write_text(renamed(file.read_text()))
        build(home)
        with (
            serving(home) as port,
            httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as http,
        ):
            tests = dict(outcomes(http, Graph().parse(folder / "manifest.ttl")))
    updates = sum(name.startswith("update") for name in tests)
    print(f"SPARQL 1.1 protocol: {sum(tests.values())} of {len(tests)} pass, {updates} of them by refusal")
    missed = [name for name, passed in tests.items() if not passed]
    print(*missed, sep="\n")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if sys.argv[1:] else DATA / "w3c-rdf-tests"))
