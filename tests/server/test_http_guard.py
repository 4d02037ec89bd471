import shutil

import httpx
import pytest

DOORS = ["/api/overview", "/api/events", "/api/openapi.json", "/sparql?query=ASK{}"]


def test_by_default_it_binds_loopback_and_changes_nothing(server):
    assert server.link == f"{server.url}/"
    for path, fields in {
        "correct": {"kind": "reject", "about": ["0" * 16]},
        "steer": {"command": "stop"},
    }.items():
        reply = server.http.post(f"/api/{path}", json=fields)
        assert (reply.status_code, "--edit" in reply.text) == (403, True)


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:1", 200),
        ("[::1]:8420", 200),
        ("other.test", 400),
        ("localhost.other.test", 400),
        ("127.0.0.1.other.test:80", 400),
        ("192.0.2.1", 400),
    ],
)
def test_a_foreign_host_header_is_refused(server, host, status):
    assert {server.http.get(path, headers={"host": host}).status_code for path in ("/", "/api/about")} == {
        status
    }


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "http://other.test"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1"},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_a_page_of_another_site_gets_nothing(server, headers):
    assert {server.http.get(door, headers=headers).status_code for door in DOORS} == {403}


def test_editing_needs_the_token_and_a_request_from_its_own_pages(home, serve, tmp_path):
    shutil.copytree(home, tmp_path / "copy")
    running = serve(tmp_path / "copy/kb", "--edit")
    http, signed = running.http, running.signed
    for headers in ({}, {"authorization": "Bearer wrong"}, {"authorization": "Bearer é".encode()}):
        assert {http.get(door, headers=headers).status_code for door in DOORS} == {401}
    [conflict] = http.get("/api/conflicts", headers=signed).json()["items"]
    fields = {"kind": "reject", "about": [conflict["facts"][0]["id"]]}
    assert http.post("/api/correct", json=fields).status_code == 401
    assert (
        http.post("/api/correct", json=fields, headers=signed | {"origin": "http://other.test"}).status_code
        == 403
    )
    assert http.post("/api/correct", data=fields, headers=signed).status_code == 415
    assert not (tmp_path / "copy/kb/corrections.yaml").exists()
    assert http.post("/api/correct", json=fields, headers=signed).json()["id"] == 3
    assert http.get("/api/conflicts", headers=signed).json()["items"] == []
    idle = http.post("/api/steer", json={"command": "pause"}, headers=signed)
    assert idle.is_client_error
    assert "run" in idle.json()["error"]


@pytest.mark.parametrize("options", [("--host", "0.0.0.0"), ("--allow-host", "graph.test")])
def test_another_address_or_name_needs_the_token(home, serve, options):
    running = serve(home / "kb", *options)
    host = {"host": "graph.test" if "graph.test" in options else "192.0.2.1"}
    assert running.http.get("/api/about", headers=host).status_code == 401
    assert running.http.get("/api/about", headers=host | running.signed).status_code == 200
    assert running.http.get("/api/about", headers={"host": "other.test"} | running.signed).status_code == 400


def test_a_token_that_could_be_guessed_is_refused(cli, workspace):
    workspace.mkdir()
    assert "12 or more" in cli("serve", "--edit", "--token", "abc").stderr


def test_only_what_is_in_the_graph_is_served(server, home):
    (home / "private.pdf").write_text("private")
    for source in ("private.pdf", "docs/../private.pdf", str(home / "private.pdf")):
        for name in ("excerpt", "picture"):
            assert (
                server.http.get(f"/api/{name}", params={"source": source, "start": 0, "end": 5}).status_code
                == 404
            )
    for path in (b"/../records.py", b"/%2e%2e/records.py", b"/knowledge.db"):
        assert (
            server.http.send(httpx.Request("GET", server.url, extensions={"target": path})).status_code == 404
        )
