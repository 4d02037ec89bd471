"""The protocol, against a real server. Its small model proves the plumbing, and nothing about quality."""

import os

import pytest

from factloom.extract.language import Chat, LanguageModel, Message

URL = os.environ.get("FACTLOOM_TEST_LLM_URL")
pytestmark = pytest.mark.skipif(not URL, reason="needs FACTLOOM_TEST_LLM_URL: source .ci/language-model")

TEXT = "Marie Curie was born in Warsaw."


@pytest.fixture(autouse=True)
def real_server(monkeypatch):
    monkeypatch.setenv("FACTLOOM_LLM_URL", URL)
    monkeypatch.setenv("FACTLOOM_LLM_KEY", "test-key")
    monkeypatch.setenv("FACTLOOM_LLM_MODEL", "SmolLM2-135M-Instruct")


def test_a_real_model_is_held_to_the_ontology_and_paid_once(folder, build, workspace):
    ontology = folder.write("../life.ttl", ":bornIn rdfs:domain :Person ; rdfs:range :Location .")
    folder.write("curie.txt", TEXT)
    options = {"preset": "standard", "ontology": [str(ontology)], "llm": {"max_tokens": 200}}
    kb = build(**options)
    metrics, facts = build.result.metrics, kb.facts(inferred=False)
    assert build.result.success
    assert metrics["llm_input_tokens"] > 200 >= metrics["llm_output_tokens"] > 10
    assert kb.entities("Curie")
    assert {(fact.predicate.iri, fact.evidence[0].quote) for fact in facts} <= {
        ("http://example.org/bornIn", TEXT)
    }
    assert build(**options, force=True).facts(inferred=False) == facts
    assert (build.result.metrics["llm_replies_reused"], build.result.metrics.get("llm_calls")) == (1, None)


def test_a_real_server_follows_a_schema_and_says_when_it_cut_a_reply_off():
    schema = {"type": "object", "properties": {"word": {"enum": ["zebra"]}}, "required": ["word"]}
    with Chat(LanguageModel(max_tokens=30)) as chat:
        held = chat.complete([Message("user", "Name a fruit.")], schema | {"additionalProperties": False})
        endless = chat.complete([Message("user", "Write a long story about the sea.")])
    assert ("".join(held.text.split()), held.cut_off) == ('{"word":"zebra"}', False)
    assert (endless.output_tokens, endless.cut_off) == (30, True)


def test_a_real_server_refuses_a_wrong_key_at_once(folder, build, monkeypatch):
    monkeypatch.setenv("FACTLOOM_LLM_KEY", "wrong")
    folder.write("curie.txt", TEXT)
    build(preset="standard")
    assert build.result.status == "failed"
    assert "401" in build.result.errors[0].error
