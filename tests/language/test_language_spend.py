"""Nothing is paid for twice, nothing past the budget, and nothing goes where the user did not send it."""

import json
import random
import signal
import subprocess
import sys
import threading
from collections import Counter

import pytest
from chat_server import ChatServer, completion, faithful

from factloom import PipelineDefinitionError, forget

PRICES = {"input_price": 1, "output_price": 10, "max_tokens": 200}


def paragraphs(count, seed=0):
    """Return paragraphs of about 150 tokens, each of which states one fact."""
    rng, words = (
        random.Random(seed),
        ["rain", "falls", "over", "quiet", "harbour", "towns", "every", "spring"],
    )
    fillers = (" ".join(f"The {' '.join(rng.choices(words, k=12))}." for _ in range(7)) for _ in range(count))
    return [f"Acme supplies Shop{seed}x{number}. {filler}" for number, filler in enumerate(fillers)]


def holders(workspace, word):
    return [
        path.name for path in workspace.rglob("*") if path.is_file() and word.encode() in path.read_bytes()
    ]


def test_a_small_edit_pays_for_the_passages_around_it_alone(folder, server, standard):
    text = paragraphs(80)
    folder.write("a.txt", "\n\n".join(text))
    assert len(standard()) == 80
    whole = len(server.requests)
    folder.write("a.txt", "\n\n".join(["Cobalt supplies Dune.", *text]))
    assert len(standard()) == 81
    assert 1 <= len(server.requests) - whole <= 2 < whole / 5


def test_a_rename_a_copy_new_line_breaks_and_lost_checkpoints_cost_nothing(
    folder, server, standard, workspace
):
    text = "\n\n".join(paragraphs(12))
    folder.write("a.txt", text)
    folder.write("twin.txt", text)
    facts, paid = standard(), len(server.requests)
    assert paid == len({request.passage for request in server.requests})
    folder.rename("a.txt", "b.txt")
    folder.write("twin.txt", text.replace(" quiet ", "\nquiet "))
    for file in workspace.glob("checkpoints.db*"):
        file.unlink()
    assert standard(llm={"concurrency": 2, "max_tokens": 5000}) == facts
    assert len(server.requests) == paid


def test_another_model_is_asked_afresh(folder, server, standard, monkeypatch):
    folder.write("a.txt", "Acme supplies Borealis.")
    standard()
    monkeypatch.setenv("FACTLOOM_LLM_MODEL", "better")
    standard()
    assert [request.body["model"] for request in server.requests] == ["test-model", "better"]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_build_killed_half_way_repeats_only_the_calls_in_flight(folder, server, standard, workspace, how):
    for seed in range(3):
        folder.write(f"{seed}.txt", "\n\n".join(paragraphs(40, seed)))
    answered, in_flight, full, over = [], [], threading.Event(), threading.Event()
    lock = threading.Lock()

    def stalling(request):
        with lock:
            is_late = len(answered) >= 20
            (in_flight if is_late else answered).append(request.passage)
            if len(in_flight) == 4:
                full.set()
        return over.wait(120) and None if is_late else faithful(request)

    server.answer = stalling
    command = [sys.executable, "-m", "factloom", "build", folder, "-w", workspace, "--preset", "standard"]
    with subprocess.Popen(command, cwd=folder.path.parent, stderr=subprocess.DEVNULL) as process:
        try:
            assert full.wait(120)
            process.send_signal(how)
            assert process.wait(60) in (130, -signal.SIGKILL)
        finally:
            process.kill()
            over.set()
    if how == signal.SIGINT:
        spent = json.loads((workspace / "stats.json").read_text())["metrics"]
        assert (spent["llm_calls"], spent["llm_input_tokens"], spent["llm_calls_unanswered"]) == (
            20,
            20_000,
            4,
        )
    server.answer = faithful
    assert len(standard()) == 120
    times = Counter(request.passage for request in server.requests)
    assert {passage for passage, count in times.items() if count > 1} == set(in_flight)
    assert len(in_flight) == 4 < 30 < len(times)


@pytest.mark.parametrize(("budget", "most_calls"), [(0.011, 5), ("6k tokens", 5)])
def test_a_budget_stops_the_run_and_the_next_carries_on(
    folder, server, standard, workspace, budget, most_calls
):
    for number in range(12):
        folder.write(f"{number}.txt", f"Acme supplies Shop{number}.")
    assert standard(llm=PRICES, budget=budget) == []
    assert standard.result.status == "stopped"
    assert most_calls - 1 <= len(server.requests) <= most_calls
    assert standard.result.metrics["llm_cost"] == pytest.approx(0.002 * len(server.requests))
    assert "budget" in (workspace / "report.md").read_text()
    assert len(standard(budget=1)) == len(server.requests) == 12


def test_a_call_whose_reply_is_lost_counts_against_the_budget(folder, server, standard):
    folder.write("a.txt", "Acme supplies Borealis.")
    server.answer = lambda _: None
    standard(budget="7k tokens")
    assert standard.result.status == "stopped"
    assert standard.result.metrics["llm_calls_unanswered"] == len(server.requests) == 1


@pytest.mark.parametrize(
    ("budget", "words"), [("5", "prices"), ("lots", "not an amount"), (-1, "not an amount")]
)
def test_a_budget_that_cannot_be_kept_is_refused(folder, standard, budget, words):
    folder.write("a.txt", "Acme supplies Borealis.")
    with pytest.raises(PipelineDefinitionError, match=words):
        standard(budget=budget)


def test_a_dry_run_estimates_what_is_left_to_pay_and_sends_nothing(folder, server, cli, workspace):
    folder.write("../factloom.yaml", json.dumps({"preset": "standard", "llm": PRICES}))
    folder.write("a.txt", "\n\n".join(paragraphs(20)))
    before = json.loads(cli("build", "docs", "--dry-run", "--json").stdout)["estimate"]
    assert server.requests == []
    printed = cli("build", "docs").stdout
    assert before["calls"] == len(server.requests)
    assert before["cost"] == pytest.approx((before["input_tokens"] + 10 * before["output_tokens"]) / 1e6)
    assert f"{len(server.requests) * 1000:,} tokens in" in printed
    folder.write("b.txt", "Cobalt supplies Dune.")
    assert "1 call," in cli("build", "--dry-run").stdout


def test_a_server_that_counts_no_tokens_still_has_a_spend(folder, server, standard):
    folder.write("a.txt", "Acme supplies Borealis.")
    server.answer = lambda request: completion(faithful(request), tokens=(None, None))
    standard()
    assert standard.result.metrics["llm_input_tokens"] > standard.result.metrics["llm_output_tokens"] > 20


def test_the_model_can_be_kept_for_the_depths_sample(folder, server, standard):
    for number in range(8):
        folder.write(f"{number}.txt", f"Marie Curie was born in Warsaw. Acme supplies Shop{number}.")
    standard(llm={"sample": True}, depth_thresholds=(1, 3, 100))
    assert len(server.requests) == 3
    assert len({mention.source for mention in standard.kb.entities("Warsaw")[0].mentions}) == 5


def test_the_key_and_the_endpoint_are_in_no_file_of_the_workspace(folder, server, standard, workspace):
    folder.write("a.txt", "Acme supplies Borealis.")
    standard()
    assert server.requests[0].headers["Authorization"] == f"Bearer {server.key}"
    assert holders(workspace, server.key) == holders(workspace, server.url) == []


def test_a_workspace_from_someone_else_cannot_choose_the_endpoint(folder, server, standard, cli, monkeypatch):
    folder.write("a.txt", "Acme supplies Borealis.")
    standard()
    folder.write("mine.txt", "Cobalt supplies Dune.")
    monkeypatch.delenv("FACTLOOM_LLM_URL")
    assert "FACTLOOM_LLM_URL" in cli("build").stderr
    with ChatServer() as mine:
        monkeypatch.setenv("FACTLOOM_LLM_URL", mine.url)
        assert cli("build").returncode == 0
        folder.write("../factloom.yaml", json.dumps({"llm": {"url": server.url}}))
        assert cli("build").returncode == 2
    assert (len(server.requests), len(mine.requests)) == (1, 1)


def test_forget_erases_the_replies_of_every_version_of_a_source(folder, server, standard, workspace):
    folder.write("secret/a.txt", "Zanzibar supplies Borealis.")
    folder.write("secretary.txt", "Cobalt supplies Dune.")
    standard()
    folder.write("secret/a.txt", "Zanzibar employs Eve.")
    standard()
    assert "replies.db" in holders(workspace, "Zanzibar")
    forget(folder.path / "secret", workspace)
    assert holders(workspace, "Zanzibar") == []
    assert "replies.db" in holders(workspace, "Cobalt")


def test_damaged_replies_are_asked_for_again(folder, server, standard, workspace):
    folder.write("a.txt", "Acme supplies Borealis.")
    standard()
    (workspace / "replies.db").write_bytes(b"not a database" * 500)
    folder.write("b.txt", "Cobalt supplies Dune.")
    assert len(standard()) == 2
    assert "replies.db" in (workspace / "report.md").read_text()


def test_forget_erases_the_replies_of_a_document_that_never_reached_the_graph(folder, standard, workspace):
    folder.write("a.txt", "\n\n".join(paragraphs(30)))
    assert standard(llm=PRICES, budget="4k tokens") == []
    assert "replies.db" in holders(workspace, "Shop0x")
    forget(folder.path / "a.txt", workspace)
    assert holders(workspace, "Shop0x") == []
