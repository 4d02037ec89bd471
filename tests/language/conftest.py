import pytest
from chat_server import ChatServer

KEY = "sk-test-4f9a1c77e2b0"


@pytest.fixture
def server(monkeypatch):
    """A chat server that the environment names. It reports sentences of the form "A supplies B."."""
    with ChatServer() as running:
        running.key = KEY
        monkeypatch.setenv("FACTLOOM_LLM_URL", running.url)
        monkeypatch.setenv("FACTLOOM_LLM_KEY", KEY)
        monkeypatch.setenv("FACTLOOM_LLM_MODEL", "test-model")
        yield running


@pytest.fixture
def standard(build, server):
    """Build with the `standard` preset, and return the stated facts as text. `standard.kb` is the graph."""

    def run(*sources, **options):
        run.kb = build(*sources, preset="standard", **options)
        run.result = build.result
        return sorted(str(fact) for fact in run.kb.facts(inferred=False))

    return run
