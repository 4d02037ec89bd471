import base64
import io
import json
import shutil
import signal

import pytest
import samples
from PIL import Image

from factloom import KnowledgeBase, forget
from factloom.readers.pages import ocr

EX = "http://example.org/"


def relation(profile, label):
    return next(found for found in profile["relations"] if found["predicate"]["label"] == label)


def birth(api):
    [curie] = api("suggest", q="marie cur", limit=1)
    [tie] = relation(api("entity", iri=curie["iri"]), "place of birth")["ties"]
    [cited] = api("fact", id=tie["id"])["evidence"]
    return {name: cited[name] for name in ("source", "start", "end")}


@pytest.mark.parametrize("name", ["mill", "oslo", "norway", "odd"])
def test_an_entitys_page_has_the_facts_that_the_library_lists(api, home, name):
    profile = api("entity", iri=EX + name)
    ties = [tie for found in profile["relations"] for tie in found["ties"]]
    with KnowledgeBase(home / "kb") as kb:
        facts = kb.facts(EX + name)
    assert profile["facts"] == len(facts) > 0
    assert {(t["id"], t["inferred"], t["source"]) for t in ties} == {
        (f.id, f.inferred, min((e.source for e in f.evidence), default=None)) for f in facts
    }


def test_the_pages_of_a_hub_go_on_from_its_profile_and_hold_each_fact_once(api):
    made = relation(api("entity", iri=EX + "works"), "madeBy")
    labels, offset = [tie["other"]["label"] for tie in made["ties"]], len(made["ties"])
    assert (made["count"], made["incoming"], offset) == (300, True, 6)
    while offset is not None:
        page = api(
            "related", iri=EX + "works", predicate=EX + "madeBy", incoming="true", offset=offset, limit=98
        )
        labels, offset = labels + [tie["other"]["label"] for tie in page["items"]], page["next"]
    assert labels == [f"loom{n:03}" for n in range(300)]


def test_an_excerpt_is_cut_at_code_points_and_kept_inside_its_source(api, home):
    with KnowledgeBase(home / "kb") as kb:
        text = kb.text("docs/<i>odd.ttl")
    at = text.rindex("🧵")
    found = api("excerpt", source="docs/<i>odd.ttl", start=at, end=at + 1, margin=3)
    assert (found["before"], found["quote"], found["after"]) == (
        text[at - 3 : at],
        "🧵",
        text[at + 1 : at + 4],
    )
    assert api("excerpt", source="docs/<i>odd.ttl", start=0, end=10**9)["quote"] == text


def test_a_pictures_boxes_cover_the_ink_of_the_quote_and_no_other_line(api):
    picture = api("picture", **birth(api))
    image = Image.open(io.BytesIO(base64.b64decode(picture["image"].partition(",")[2]))).convert("L")
    [(left, top, width, height)] = picture["boxes"]
    assert picture["page"] == 2
    assert (left * 612, (top + height) * 792) == pytest.approx((72, 792 - 720 + 11 * 2.25), abs=3)
    box = [
        left * image.width,
        top * image.height,
        (left + width) * image.width,
        (top + height) * image.height,
    ]
    assert image.crop(box).getextrema()[0] < 100


def test_a_pdf_that_changed_since_the_build_is_not_shown(api, home, serve, tmp_path):
    shutil.copytree(home, tmp_path / "copy")
    pages = ["A short life.", "The winter was long.\n\nMarie Curie was born in Warsaw.\n\nA private note."]
    (tmp_path / "copy/docs/curie.pdf").write_bytes(samples.pdf(pages))
    refused = serve(tmp_path / "copy/kb").http.get("/api/picture", params=birth(api))
    assert refused.status_code == 404
    assert "changed since the build" in refused.json()["error"]


@pytest.mark.parametrize("make", [samples.pdf, samples.scanned_pdf])
def test_a_pdf_in_an_archive_has_a_picture_even_if_it_is_a_scan(folder, workspace, build, serve, make):
    if make is samples.scanned_pdf and not ocr.is_installed():
        pytest.skip("needs the ocr extra")
    folder.write("a.zip", samples.zipped({"in/a.pdf": make(["The winter was long and cold."])}))
    [source] = build().sources()
    picture = (
        serve(workspace).http.get("/api/picture", params={"source": source, "start": 4, "end": 19}).json()
    )
    assert (picture["page"], len(picture["boxes"])) == (1, make is samples.pdf)


@pytest.mark.parametrize(
    ("method", "path", "allowed"),
    [
        ("POST", "/api/search", {"GET", "HEAD"}),
        ("GET", "/api/correct", {"POST"}),
        ("PUT", "/sparql", {"GET", "HEAD", "POST"}),
        ("DELETE", "/", {"GET", "HEAD"}),
    ],
)
def test_a_wrong_method_is_told_the_right_ones(server, method, path, allowed):
    reply = server.http.request(method, path)
    assert (reply.status_code, set(reply.headers["allow"].split(", "))) == (405, allowed)


@pytest.mark.parametrize("path", ["/api/events", "/", "/api/overview", "/sparql?query=ASK{}", "/api/none"])
def test_head_has_the_headers_of_get_and_no_reply_may_be_stored(server, path):
    head = server.http.head(path)
    with server.http.stream("GET", path, timeout=30) as whole:
        for name in ("content-type", "content-length", "etag", "vary"):
            assert head.headers.get(name) == whole.headers.get(name)
    assert (head.status_code, head.headers["cache-control"]) == (whole.status_code, "no-store")


def test_a_fact_of_many_sources_can_be_had_with_a_few_quotes(folder, workspace, build, serve):
    for name in "abc":
        folder.write(f"{name}.ttl", ":a :p :b .")
    [fact] = build().facts()
    http = serve(workspace).http
    for asked, quotes in (("", 3), ("&quotes=2", 2)):
        assert len(http.get(f"/api/fact?id={fact.id}{asked}").json()["evidence"]) == quotes


def test_conflicts_and_changes_are_listed(api):
    [conflict] = api("conflicts")["items"]
    assert {fact["object"]["label"] for fact in conflict["facts"]} == {"1851", "1853"}
    changes = {(c["change"], c["fact"]["predicate"]["label"]) for c in api("changes")["items"]}
    assert changes == {("removed", "callsAt"), ("added", "opened")}
    first = api("changes", limit=1)
    assert first["items"] + api("changes", offset=first["next"])["items"] == api("changes")["items"]


@pytest.mark.parametrize(
    ("path", "status", "said"),
    [
        ("entity", 400, "iri"),
        ("entity?iri=urn:nobody", 404, "urn:nobody"),
        ("search?q=a&limit=0", 400, "limit"),
        ("search?q=a&limt=3", 400, "limt"),
        ("fact?id=0123456789abcdef", 404, "0123456789abcdef"),
        ("changes?target=9", 404, "latest is 2"),
        (f"excerpt?source=a&start={10**30}&end=1", 400, "start"),
    ],
)
def test_a_wrong_request_is_told_what_is_wrong(server, path, status, said):
    reply = server.http.get(f"/api/{path}")
    assert reply.status_code == status
    assert said in reply.json()["error"]


@pytest.mark.parametrize("words", ["", '"', "a* OR (", "\0", "🧵", "NEAR(a b)"])
def test_any_words_can_be_searched_for(api, words):
    assert set(api("search", q=words)) == {"entities", "facts", "passages"}


def test_openapi_describes_endpoints_that_answer_and_types_that_exist(api, server):
    description = api("openapi.json")
    references = {
        part.partition('"')[0] for part in json.dumps(description).split("#/components/schemas/")[1:]
    }
    assert {"Profile", "Proof"} <= references <= set(description["components"]["schemas"])
    for path, operations in description["paths"].items():
        required = any(parameter["required"] for parameter in operations["get"].get("parameters", []))
        with server.http.stream("GET", path) as reply:
            assert reply.status_code == (400 if required else 200), path


def test_the_server_follows_builds_forgetting_and_a_workspace_made_anew(folder, workspace, build, serve):
    workspace.mkdir()
    http = serve(workspace).http

    def shown():
        return {
            change["fact"]["object"]["label"] for change in http.get("/api/changes?base=0").json()["items"]
        }

    assert http.get("/api/about").json()["version"] == 0
    folder.write("a.ttl", ":a :p :first .")
    secret = folder.write("b.ttl", ":a :p :secret .")
    build()
    assert shown() == {"first", "secret"}
    everything = {"query": "SELECT * { GRAPH ?g { ?s ?p ?o } }"}
    assert "org/secret" in http.get("/sparql", params=everything).text
    forget(secret, workspace=workspace)
    assert shown() == {"first"}
    assert "org/secret" not in http.get("/sparql", params=everything).raise_for_status().text
    assert not [
        file for file in workspace.rglob("*") if file.is_file() and b"org/secret" in file.read_bytes()
    ]
    shutil.rmtree(workspace)
    folder.remove("a.ttl")
    build()
    assert shown() == {"secret"}


def test_ctrl_c_ends_the_server_while_a_page_follows_its_events(home, serve):
    running = serve(home / "kb")
    with running.http.stream("GET", "/api/events") as events:
        lines = events.iter_lines()
        assert json.loads(next(lines).removeprefix("data: "))["record"]["status"] == "completed"
        running.process.send_signal(signal.SIGINT)
        assert running.process.wait(60) == 0


def test_a_graph_in_a_newer_format_is_refused_at_the_start(cli, folder, workspace, build):
    folder.write("a.ttl", ":a :p :b .")
    build().snapshot.db.execute("PRAGMA user_version = 999")
    refused = cli("serve", "--port", "0")
    assert (refused.returncode, "Upgrade factloom" in refused.stderr) == (2, True)


def test_a_missing_workspace_and_a_busy_port_are_explained(cli, server, workspace):
    assert "factloom build" in cli("serve").stderr
    workspace.mkdir()
    busy = cli("serve", "--port", server.url.rpartition(":")[2])
    assert (busy.returncode, "--port" in busy.stderr) == (2, True)
