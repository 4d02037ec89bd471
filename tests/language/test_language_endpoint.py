"""Text goes only to a server that the user names, and a key only to the server that it is for."""

import json

import pytest
from chat_server import ChatServer, refusal


@pytest.fixture
def mine(folder, monkeypatch):
    """A chat server that the environment does not name."""
    folder.write("a.txt", "Acme supplies Borealis.")
    for name in ("FACTLOOM_LLM_URL", "FACTLOOM_LLM_KEY", "FACTLOOM_LLM_MODEL", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-openai-77e2b0")
    with ChatServer() as running:
        yield running


def test_the_openai_variables_are_used_only_once_their_server_is_named(folder, mine, cli, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", mine.url)
    folder.write("../factloom.yaml", json.dumps({"llm": {"model": "large", "max_tokens": 77}}))
    assert '--llm-url "$OPENAI_BASE_URL"' in cli("build", "docs", "--preset", "standard").stderr
    assert mine.requests == []
    assert cli("build", "docs", "--llm-url", mine.url, "--llm-model", "small").returncode == 0
    assert "Borealis" in cli("ask", "Whom does Acme supply?").stdout
    [request] = mine.requests
    assert request.headers["Authorization"] == "Bearer sk-openai-77e2b0"
    assert (request.body["model"], request.body["max_tokens"]) == ("small", 77)


def test_no_key_for_another_server_is_sent(mine, cli, workspace, monkeypatch):
    mine.answer = lambda _: refusal(401, "Who are you?")
    with ChatServer() as usual:
        monkeypatch.setenv("FACTLOOM_LLM_URL", usual.url)
        monkeypatch.setenv("FACTLOOM_LLM_KEY", "sk-usual-4f9a1c")
        refused = cli("build", "docs", "--llm-url", mine.url + "?token=4f9a1c", "--llm-model", "small")
    assert (usual.requests, mine.requests[0].headers.get("Authorization")) == ([], None)
    assert "No key was sent" in refused.stdout
    assert not any(b"4f9a1c" in path.read_bytes() for path in workspace.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("arguments", "settings", "way_out"),
    [
        (["--preset", "standard", "--model", "gpt-4o"], {}, "--llm-model"),
        (["--preset", "standard"], {}, "`--preset fast` needs no language model"),
        (["--preset", "fast", "--llm-model", "gpt-4o"], {}, "uses no language model"),
        (["--llm-model", "gpt-4o"], {}, "--llm-url https://api.openai.com/v1"),
        ([], {"llm": {"api_key": "sk-1"}}, "FACTLOOM_LLM_KEY"),
    ],
)
def test_a_first_guess_is_shown_the_way(folder, mine, cli, arguments, settings, way_out):
    folder.write("../factloom.yaml", json.dumps(settings))
    refused = cli("build", "docs", *arguments)
    assert refused.returncode == 2
    assert way_out in refused.stderr
