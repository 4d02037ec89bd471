import itertools
import json
import re

import pytest
from chat_server import ChatServer, completion, refusal

RADIUM = "Marie Curie discovered radium with Pierre Curie."


def saying(reply):
    return lambda instructions, message: reply


@pytest.mark.parametrize(
    ("question", "quote"),
    [
        ("Where was Marie Curie born?", "She was born in Warsaw in 1867."),
        ("when did marie curie die", "Curie died in Passy in 1934."),
        ("What is Ada Lovelace's birthplace?", "Ada Lovelace was born in London in 1815."),
        ("What holds the threads?", "A loom holds the warp threads under tension."),
        ("Where is Acme Looms based?", "Oslo"),
        ("Who is the mentor of Yvette Cauchois?", "mentorOf"),
        ("居里夫人出生在哪里？", "居里夫人出生于华沙"),
    ],
)
def test_the_sentence_that_answers_comes_first(kb, question, quote):
    answer = kb.ask(question)
    assert quote in answer.evidence[0].quotes[0].quote
    assert (answer.known, answer.sentences) == (None, ())
    quotes = [cited for finding in answer.evidence for cited in finding.quotes]
    assert all(kb.text(cited.source)[cited.start : cited.end] == cited.quote for cited in quotes)


def test_a_pronoun_counts_as_the_name_before_it(folder, build):
    folder.write("a.txt", "Baltic Turbines is a large firm. It does not supply Vestas.")
    [first] = build().ask("Does Baltic Turbines supply Vestas?", limit=1).evidence
    assert first.quotes[0].quote == "It does not supply Vestas."


def test_an_inferred_fact_comes_with_the_quotes_of_its_proof(kb):
    first = kb.ask("Whom does Irène Joliot know?").evidence[0]
    assert [(str(fact), fact.inferred) for fact in first.facts] == [
        ("Irène Joliot — knows → Yvette Cauchois", True)
    ]
    assert sorted("subPropertyOf" in cited.quote for cited in first.quotes) == [False, True]


def test_with_no_evidence_the_graph_does_not_know_and_no_model_is_asked(kb):
    answer = kb.ask("Who painted Guernica?", chat=lambda *_: pytest.fail("the model was asked"))
    assert (answer.known, answer.evidence) == (False, ())


@pytest.mark.parametrize(
    "reply",
    [
        "Radium was discovered by Marie Curie [1]. So did Pierre Curie [1].",
        "Radium was discovered by Marie Curie. [1] So did Pierre Curie.[1]",
        "- Radium was discovered by **Marie Curie** [1, 1].\n- So did Pierre Curie [1][1].",
    ],
)
def test_sentences_keep_their_citations_however_they_are_written(kb, reply):
    answer = kb.ask("Who discovered radium?", chat=saying(reply))
    assert answer.known
    assert [(said.text, said.cites) for said in answer.sentences] == [
        ("Radium was discovered by Marie Curie.", (1,)),
        ("So did Pierre Curie.", (1,)),
    ]
    assert answer.evidence[0].quotes[0].quote == RADIUM


@pytest.mark.parametrize(
    ("sentence", "fault"),
    [
        ("Marie Curie discovered radium.", "cites nothing"),
        ("Marie Curie discovered radium [99].", "no evidence [99]"),
        ("Marie Curie discovered radium [0].", "no evidence [0]"),
        ("Marie Curie discovered radium in 1898 [1].", "'1898'"),
        ("Radium was discovered by Henri Curie [1].", "'Henri'"),
        ("Becquerel discovered radium with Pierre Curie [1].", "'Becquerel'"),
        ("It glows faintly in the dark [1].", "something else"),
    ],
)
def test_a_sentence_that_its_citation_does_not_bear_out_is_withheld(kb, sentence, fault):
    answer = kb.ask("Who discovered radium?", chat=saying(sentence))
    assert (answer.known, answer.sentences) == (False, ())
    assert fault in answer.withheld[0].fault


def test_a_sentence_that_drops_the_not_of_its_evidence_is_withheld(folder, build):
    folder.write("a.txt", "Acme does not supply Borealis.")
    reply = "Acme supplies Borealis [1]. Acme doesn't supply Borealis [1]."
    answer = build().ask("Does Acme supply Borealis?", chat=saying(reply))
    assert [said.text for said in answer.sentences] == ["Acme doesn't supply Borealis."]
    assert "denies" in answer.withheld[0].fault


def test_a_name_that_the_evidence_lacks_is_pointed_out(kb):
    answer = kb.ask("Did Marie Curie discover radium in Lisbon?")
    assert (answer.evidence[0].quotes[0].quote, answer.missing) == (RADIUM, ("Lisbon",))


def test_a_model_may_say_that_the_evidence_does_not_answer(kb):
    answer = kb.ask("How tall was Marie Curie?", chat=saying("UNKNOWN."))
    assert (answer.known, answer.sentences, answer.withheld) == (False, (), ())
    assert answer.evidence


def clique(name, size):
    return "".join(f":{name}{a} :knows :{name}{b} ." for a, b in itertools.combinations(range(size), 2))


def test_an_overview_summarises_only_the_communities_that_changed(folder, build):
    summarised = []

    def chat(instructions, message):
        name = re.search(r"[a-z]+\d", message)[0]
        if instructions.startswith("Summarise"):
            summarised.append(name[:-1])
        return f"{name} knows others [1]."

    folder.write("weavers.ttl", clique("weaver", 5))
    folder.write("dyers.ttl", clique("dyer", 4))
    answer = build().ask("What are the main themes of these documents?", chat=chat)
    assert summarised == ["weaver", "dyer"]
    assert [finding.quotes[0].source for finding in answer.evidence] == ["docs/weavers.ttl", "docs/dyers.ttl"]
    assert answer.sentences[0].text == answer.evidence[0].summary
    folder.write("dyers.ttl", clique("dyer", 4).replace(":dyer3", ":dyer9"))
    build().ask("Anything?", chat=chat, overview=True)
    assert summarised == ["weaver", "dyer", "dyer"]
    leading = build().ask("What is this about?", limit=2).evidence
    assert [finding.quotes[0].source for finding in leading] == ["docs/weavers.ttl", "docs/dyers.ttl"]


def test_forgetting_a_source_erases_its_summaries(folder, build, cli, workspace):
    folder.write("a.ttl", clique("quokka", 4))
    folder.write("b.ttl", ":a :p :b .")
    build().ask("overview", chat=saying("quokka0 knows quokka1 [1]."))
    assert cli("forget", "docs/a.ttl").returncode == 0
    assert not [
        path for path in workspace.glob("analysis/**/*") if path.is_file() and b"quokka" in path.read_bytes()
    ]


def test_the_command_asks_the_model_that_the_environment_names(cli, library, monkeypatch):
    replies = [
        refusal(503, "busy"),
        completion("<think>[2]</think>Marie Curie did [1]. It was 1898 [1]."),
        refusal(401, "no"),
    ]
    ask = "ask", "Who discovered radium?", "-w", library
    assert RADIUM in cli(*ask).stdout
    with ChatServer(lambda _: replies.pop(0)) as server:
        monkeypatch.setenv("FACTLOOM_LLM_URL", server.url)
        assert json.loads(cli(*ask, "--evidence-only", "--json").stdout)["known"] is None
        assert not server.requests
        answered = cli(*ask, "--llm-model", "small")
        assert answered.stdout.startswith("Marie Curie did. [1]\n\n[1] docs/curie.txt")
        assert "1898" not in answered.stdout
        assert "withheld" in answered.stderr
        assert RADIUM in server.requests[0].passage
        refused = cli(*ask, "--llm-model", "small")
        assert (refused.returncode, refused.stdout) == (2, "")
        assert "--evidence-only" in refused.stderr
    assert cli("ask", "Guernica?", "--evidence-only", "-w", library).stdout == "The graph does not know.\n"


def test_the_command_keeps_to_the_workspaces_settings_and_budget(folder, build, cli):
    for name in ("weaver", "dyer", "fuller"):
        folder.write(f"{name}.ttl", clique(name, 4))
    build(llm={"model": "kept", "max_tokens": 100}, budget="2.5k tokens")
    with ChatServer(lambda _: "UNKNOWN") as server:
        ask = "ask", "What are the main themes?", "--llm-url", server.url
        stopped = cli(*ask)
        assert (stopped.returncode, len(server.requests)) == (2, 2)
        assert "2 calls, 2,000 tokens in" in stopped.stderr
        assert "budget of 2,500 tokens is used up" in stopped.stderr
        assert cli(*ask, "--budget", "9k tokens").returncode == 0
    assert [(one.body["model"], one.body["max_tokens"]) for one in server.requests] == [("kept", 100)] * 4
