"""Endpoints that refuse, stall, cut off and babble."""

import itertools
import json
import threading

import pytest
from chat_server import ChatServer, Response, completion, faithful, refusal

from factloom import PipelineDefinitionError

FACT = "Acme — supplies → Borealis"


@pytest.fixture(autouse=True)
def document(folder):
    folder.write("a.txt", "Acme supplies Borealis.")


def first(*responses):
    """Give these responses, and good answers after them."""
    waiting = list(responses)
    return lambda request: waiting.pop(0) if waiting else faithful(request)


def errors(standard):
    return " ".join(error.error for error in standard.result.errors)


def test_a_rate_limit_holds_back_every_call_for_as_long_as_it_asks(folder, server, standard):
    for name in "bcd":
        folder.write(f"{name}.txt", f"Acme employs {name.upper()}en.")
    server.answer = first(refusal(429, "Slow down", {"Retry-After": "1.5"}))
    assert len(standard(llm={"concurrency": 1})) == 4
    assert standard.result.success
    assert min(request.time for request in server.requests[1:]) - server.requests[0].time >= 1.5


def test_passing_faults_are_tried_again(folder, server, standard):
    folder.write("b.txt", "Acme employs Ben.")
    folder.write("c.txt", "Acme employs Cem.")
    server.answer = first(refusal(503, "Busy"), None, Response(200, b"<html>Gateway</html>"))
    assert (len(standard()), len(server.requests)) == (3, 6)


def test_a_reply_that_never_comes_times_out(server, standard):
    over = threading.Event()
    server.answer = lambda _: over.wait(60) and None
    standard(llm={"timeout": 0.2, "retries": 0})
    over.set()
    assert "gave no reply in 0.2 s" in errors(standard)


@pytest.mark.parametrize(
    ("response", "advice"),
    [
        (refusal(401, "Incorrect API key provided: {key}"), "Check the key in FACTLOOM_LLM_KEY"),
        (refusal(429, "You exceeded your quota", code="insufficient_quota"), "out of credit"),
        (Response(429, {"error": {"message": "No", "type": "insufficient_quota"}}), "out of credit"),
        (
            Response(400, [{"error": {"message": "API key not valid", "code": 400}}]),
            "400: API key not valid.",
        ),
        (Response(404, {"detail": "Not Found"}), "404: Not Found. Check the model's name, and the URL"),
        (refusal(404, "The model does not exist"), "Check the model's name"),
        (refusal(429, "Daily limit", {"Retry-After": "7200"}), "120 minutes"),
    ],
)
def test_a_refusal_that_no_retry_cures_fails_at_once(folder, server, standard, response, advice):
    for number in range(30):
        folder.write(f"{number}.txt", f"Acme supplies Shop{number}.")
    server.answer = lambda _: response._replace(
        body=json.dumps(response.body).replace("{key}", server.key).encode()
    )
    standard(llm={"concurrency": 2})
    assert standard.result.status == "failed"
    assert len(server.requests) <= 2
    assert advice in errors(standard)
    assert server.key not in errors(standard)


@pytest.mark.parametrize("response", [refusal(401, "No"), refusal(500, "Down"), refusal(400, "Odd")])
def test_an_endpoint_that_fails_takes_nothing_out_of_the_graph(folder, server, standard, response):
    standard()
    for number in range(30):
        folder.write(f"{number}.txt", f"Acme supplies Shop{number}.")
    folder.write("a.txt", "Acme supplies Borealis. It rains.")
    server.answer = lambda _: response
    assert standard(llm={"retries": 0, "concurrency": 1}) == [FACT]
    assert not standard.result.success
    assert len(server.requests) < 10 or response.status == 400


def test_a_document_keeps_its_old_text_and_quotes_until_the_new_text_is_read(folder, server, standard):
    folder.write("b.txt", "Cobalt supplies Dune.")
    before = standard()
    folder.write("a.txt", "It rained all week. Acme supplies Zephyr.")
    folder.write("c.txt", "Acme employs Cem.")
    server.answer = lambda request: refusal(500, "Down") if "Zephyr" in request.passage else faithful(request)
    assert standard(llm={"retries": 0}) == ["Acme — employs → Cem", *before]
    assert standard.kb.text("docs/a.txt") == "Acme supplies Borealis."
    assert standard.kb.facts("Borealis")[0].evidence[0].quote == "Acme supplies Borealis."
    server.answer = faithful
    assert "Acme — supplies → Zephyr" in standard()
    assert FACT not in standard()


def test_an_old_reading_is_not_stored_with_a_new_text_in_a_rebuilt_graph(folder, server, standard, workspace):
    folder.write("b.txt", "Cobalt supplies Dune.")
    standard()
    standard.kb.close()
    for file in workspace.glob("knowledge.db*"):
        file.unlink()
    folder.write("a.txt", "It rained all week, and then it snowed.")
    server.answer = lambda _: refusal(500, "Down")
    assert standard(llm={"retries": 0}) == ["Cobalt — supplies → Dune"]
    assert standard.result.status == "degraded"


def test_a_redirect_is_not_followed(server, standard):
    with ChatServer() as other:
        server.answer = lambda _: Response(307, b"", {"Location": other.url + "/chat/completions"})
        standard()
    assert other.requests == []
    assert "Redirects are not followed" in errors(standard)


def test_json_is_found_among_other_words(folder, server, standard):
    forms = ["```json\n%s\n```", "<think>{hmm}</think>%s", "Here it is: %s Enjoy!"]
    folder.write("b.txt", "Acme employs Ben.")
    folder.write("c.txt", "Acme employs Cem.")
    server.answer = lambda request: forms.pop() % json.dumps(faithful(request))
    assert len(standard()) == len(server.requests) == 3


def test_a_malformed_reply_is_asked_for_again(folder, server, standard):
    babble = ["I cannot help.", "", "{}", '{"claims": 7}', '{"claims": [1]}', '{"a":' * 9999 + "}"]
    for number in range(len(babble) - 1):
        folder.write(f"{number}.txt", f"Acme supplies Shop{number}.")
    server.answer = lambda request: faithful(request) if len(request.body["messages"]) > 2 else babble.pop()
    assert (len(standard()), len(server.requests)) == (6, 12)


def test_a_passage_that_stays_malformed_costs_its_document_until_the_next_build(folder, server, standard):
    folder.write("b.txt", "Cobalt supplies Dune.")
    server.answer = lambda request: "No." if "Cobalt" in request.passage else faithful(request)
    assert standard() == [FACT]
    assert standard.result.status == "degraded"
    assert [error.item for error in standard.result.errors] == ["docs/b.txt"]
    server.answer = faithful
    assert standard() == [FACT, "Cobalt — supplies → Dune"]
    assert len(server.requests) == 4


@pytest.mark.parametrize(
    "too_long",
    [
        completion('{"entities": [{"na', "length"),
        completion('{"entities": [{"na', "model_length"),
        refusal(400, "This model's maximum context length is 8 tokens"),
        refusal(400, "The prompt is longer than the maximum model length of 8"),
        refusal(500, "the request exceeds the available context size", code=500),
        refusal(429, "Request too large for this model on tokens per min", code="rate_limit_exceeded"),
    ],
)
def test_a_passage_that_is_too_long_for_the_model_is_read_in_halves(folder, server, standard, too_long):
    folder.write("a.txt", " ".join(f"Acme supplies Shop{number}." for number in range(8)))
    server.answer = lambda request: too_long if request.passage.count(".") > 2 else faithful(request)
    assert len(standard()) == 8
    assert standard.result.success


def test_what_was_complete_in_a_reply_that_stays_cut_off_is_kept_with_a_warning(server, standard, workspace):
    server.answer = lambda request: completion(
        json.dumps(faithful(request))[:-2] + ', {"quote": "Ac', "length"
    )
    assert standard() == [FACT]
    assert "cut off" in (workspace / "report.md").read_text()


def test_a_reply_that_is_cut_off_before_any_answer_is_asked_again_with_more_room(server, standard):
    server.answer = lambda request: (
        completion("", "length") if request.body["max_tokens"] < 9000 else faithful(request)
    )
    assert standard() == []
    assert "Raise `max_tokens`" in errors(standard)
    assert standard(llm={"max_tokens": 9000}) == [FACT]


@pytest.mark.parametrize(
    "choice",
    [
        {"message": {"content": None, "refusal": "I will not."}, "finish_reason": "stop"},
        {"message": {"content": '{"claims": []}'}, "finish_reason": "content_filter"},
    ],
)
def test_a_declined_passage_fails_its_document_after_one_call_and_is_not_kept(server, standard, choice):
    server.answer = first(Response(200, {"choices": [choice]}))
    assert (standard(), len(server.requests)) == ([], 1)
    assert "declined the passage" in errors(standard)
    assert standard() == [FACT]


def test_a_server_that_silently_reads_only_part_of_a_request_fails_the_build(folder, server, standard):
    label = "has a rather long and wordy name of number"
    properties = (f'<urn:p{n}> a owl:ObjectProperty; rdfs:label "{label} {n}".' for n in range(400))
    prefixes = ["@prefix owl: <http://www.w3.org/2002/07/owl#>."]
    prefixes += ["@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#>."]
    ontology = folder.path.parent / "large.ttl"
    ontology.write_text("\n".join([*prefixes, *properties]))
    server.answer = lambda request: completion(faithful(request), tokens=(2048, 100))
    standard(ontology=[str(ontology)])
    assert standard.result.status == "failed"
    assert "read only 2,048 tokens" in errors(standard)


def test_reasoning_that_a_server_counts_only_in_the_total_is_output(server, standard):
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1900}
    server.answer = lambda request: Response(200, completion(faithful(request)).body | {"usage": usage})
    standard()
    assert standard.result.metrics["llm_output_tokens"] == 900


def test_parameters_that_a_server_lacks_are_left_out_from_then_on(folder, server, standard):
    folder.write("b.txt", "Cobalt supplies Dune.")
    refused = itertools.count()

    def fussy(request):
        if "max_tokens" in request.body:
            words = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
        elif "temperature" in request.body:
            words = "'temperature' does not support 0 with this model."
        elif request.body["response_format"]["type"] != "json_object":
            words = "This response_format type is unavailable now"
        else:
            return faithful(request)
        next(refused)
        return refusal(400, words)

    server.answer = fussy
    assert len(standard(llm={"concurrency": 1})) == 2
    assert next(refused) == 3


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("URL", ""),
        ("URL", "localhost:8080"),
        ("URL", "http://127.0.0.1:port"),
        ("MODEL", ""),
        ("KEY", "two words"),
    ],
)
def test_a_wrong_setting_is_refused_before_any_work(monkeypatch, server, standard, workspace, name, value):
    monkeypatch.setenv(f"FACTLOOM_LLM_{name}", value)
    with pytest.raises(PipelineDefinitionError, match=f"FACTLOOM_LLM_{name}"):
        standard()
    assert not workspace.exists()
