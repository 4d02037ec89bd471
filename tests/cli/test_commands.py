import json
import os
import pty
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
import samples

from factloom.extract.local import SHIPPED


def records(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


CURIE, DARWIN = "Marie Curie was born in Warsaw.", "Charles Darwin was born in Shrewsbury."


def test_every_quote_is_its_sources_text_and_stands_on_its_page(folder, cli):
    folder.write("lives.pdf", samples.pdf([CURIE, DARWIN]))
    folder.write("note.md", f"# Notes 🙂\r\n\r\nCafe\u0301s aside, {DARWIN}")
    built = cli("build", "docs", "--min-confidence", 0.3)
    assert "Read 2 documents" in built.stdout
    assert "Next: factloom facts" in built.stdout
    texts = {
        source: records(cli("text", source, "--json"))[0]["text"]
        for source in ("docs/lives.pdf", "docs/note.md")
    }
    cited = [evidence for fact in records(cli("facts", "--json")) for evidence in fact["evidence"]]
    assert all(texts[e["source"]][e["start"] : e["end"]] == e["quote"] for e in cited)
    assert {(e["page"], e["quote"][:7]) for e in cited if e["page"]} == {(1, "Marie C"), (2, "Charles")}
    [fact, *_] = records(cli("facts", "Warsaw", "--asserted", "--json"))
    assert "docs/lives.pdf, page 1, characters 0-" in cli("why", fact["id"]).stdout


def test_each_bad_file_is_named_with_its_cause_and_costs_only_itself(folder, cli):
    folder.write("good.ttl", ":a :p :b .")
    folder.write("cut.pdf", samples.truncated_pdf())
    folder.write("locked.pdf", samples.encrypted_pdf())
    folder.write("noise.txt", samples.noise())
    done = cli("build", "docs", "nowhere", "--json")
    record = json.loads(done.stdout)
    causes = {error["item"]: error["error"] for error in record["errors"]}
    assert (done.returncode, record["status"], record["success_rate"]) == (3, "degraded", 0.2)
    assert "truncated" in causes["docs/cut.pdf"]
    assert "password" in causes["docs/locked.pdf"]
    assert "no such file" in causes["nowhere"]
    assert causes["docs/noise.txt"]
    assert len(records(cli("facts", "--json"))) == 1
    again = cli("build")
    assert all(name in again.stdout + again.stderr for name in ("cut.pdf", "locked.pdf", "noise.txt"))


def test_nothing_to_read_is_no_data_and_nothing_valid_is_an_error(folder, cli):
    assert (cli("build").returncode, cli("facts").returncode) == (2, 2)
    invalid = cli("build", "nowhere")
    assert (invalid.returncode, "Traceback" in invalid.stderr) == (2, False)
    assert records(cli("build", "docs", "--json"))[0]["status"] == "no_data"
    assert "No build has published a version" in cli("facts").stderr


def test_emptying_a_folder_retracts_its_facts(folder, build):
    folder.write("a.ttl", ":a :p :b .")
    build()
    folder.remove("a.ttl")
    assert build().facts() == []


def test_a_dry_run_changes_nothing(folder, cli, workspace):
    folder.write("a.ttl", ":a :p :b .")
    done = cli("build", "docs", "--dry-run")
    assert (done.returncode, "parse" in done.stdout) == (0, True)
    assert not (workspace / "knowledge.db").exists()


@pytest.mark.parametrize("command", ["facts", "entities", "sources", "text old.ttl", "why old", "diff"])
def test_a_reading_command_can_read_an_earlier_version(folder, build, cli, command):
    folder.write("old.ttl", ":old :p :o .")
    build()
    folder.remove("old.ttl")
    folder.write("new.ttl", ":new :p :o .")
    build()
    shown = cli(*command.split(), "--at", 1).stdout
    assert ("old" in shown, "new" in shown) == (True, False)


def test_a_decision_can_be_made_listed_and_undone(folder, build, cli):
    folder.write("a.ttl", ":a :p :b .")
    [fact] = build().facts()
    assert "Version 2 has 0 facts" in cli("correct", "reject", fact.id).stdout
    assert "Version 2 is unchanged" in cli("correct", "reject", fact.id).stdout
    assert cli("correct", "list").stdout == f"reject {fact.id} a — p → b\n"
    assert "Version 3 has 1 fact" in cli("correct", "reject", fact.id, "--undo").stdout
    assert records(cli("forget", "docs", "--json")) == [{"forgotten": ["docs/a.ttl"]}]


def test_init_writes_a_configuration_that_builds_and_never_overwrites_one(folder, cli, tmp_path):
    folder.write("a.ttl", ":a :p :b .")
    assert cli("init", "docs").returncode == 0
    assert records(cli("build", "--json"))[0]["version"] == 1
    again = cli("init")
    assert (again.returncode, "--config" in again.stderr) == (2, True)


def test_a_document_cannot_steer_the_terminal(folder, build, cli):
    folder.write("a.ttl", r':a :p "\u001b[2Jgone" .')
    build()
    assert "\x1b" not in cli("facts").stdout


def test_a_newer_format_is_refused(folder, build, cli, workspace):
    folder.write("a.ttl", ":a :p :b .")
    build()
    with closing(sqlite3.connect(workspace / "knowledge.db")) as db:
        db.execute("PRAGMA user_version = 99")
    for command in ("facts", "build"):
        done = cli(command)
        assert (done.returncode, "Upgrade factloom" in done.stderr) == (2, True)


def modules_loaded_by(cli, monkeypatch, *arguments):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    return {line.rpartition("|")[2].strip() for line in cli(*arguments).stderr.splitlines()}


def test_help_loads_no_layer_and_no_library(cli, monkeypatch):
    loaded = modules_loaded_by(cli, monkeypatch, "--help")
    heavy = {name for name in loaded if name.startswith(("factloom.", "msgspec", "click"))}
    assert heavy == {"factloom.cli", "factloom.cli.overview"}


def test_a_hub_model_that_was_downloaded_once_is_used_offline(folder, cli, tmp_path, monkeypatch):
    pytest.importorskip("huggingface_hub")
    cached, commit = tmp_path / "hub/models--acme--relations", "a" * 40
    (cached / "refs").mkdir(parents=True)
    (cached / "refs/main").write_text(commit)
    (cached / "snapshots").mkdir()
    (cached / "snapshots" / commit).symlink_to(SHIPPED)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    folder.write("a.txt", CURIE)
    for absent in ("acme/other", "acme/not--allowed"):
        assert "did not give it" in cli("build", "docs", "--model", absent).stderr
    assert records(cli("build", "docs", "--model", "acme/relations", "--json"))[0]["metrics"]["facts"]


def test_a_reader_that_stops_early_gets_no_traceback(folder, cli, workspace):
    folder.write("many.ttl", "".join(f":a{number} :p :b{number} .\n" for number in range(2000)))
    cli("build", "docs")
    for command in ("facts", "entities"):
        arguments = [sys.executable, "-m", "factloom", command, "--json", "-w", workspace]
        with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as reading:
            assert json.loads(reading.stdout.readline())
            reading.stdout.close()
            assert reading.stderr.read() == b""
    assert "passes these options" in cli("facts", "--inferred").stderr


def test_a_build_with_nothing_to_do_loads_no_extractor_that_it_does_not_need(folder, cli, monkeypatch):
    folder.write("a.ttl", ":a :p :b .")
    cli("build", "docs")
    loaded = modules_loaded_by(cli, monkeypatch, "build")
    assert "factloom.build.presets" in loaded
    assert not loaded & {"factloom.build.language", "factloom.extract.terms", "numpy", "pyoxigraph", "httpx"}


def test_a_mistyped_command_gets_the_nearest(cli):
    assert "'build'" in cli("biuld").stderr


def test_a_name_needs_no_quotes(folder, build, cli):
    folder.write("a.ttl", ':mc rdfs:label "Marie Curie" ; :p :o . :pc rdfs:label "Pierre Curie" ; :p :o .')
    build()
    for command in ("facts", "entities", "why"):
        shown = cli(command, "Marie", "Curie").stdout
        assert ("Marie Curie" in shown, "Pierre" in shown) == (True, False)


def test_a_build_shows_the_options_that_it_remembers_and_an_empty_value_drops_one(folder, cli):
    folder.write("a.ttl", ":a :p :b .")
    folder.write("../o.ttl", ":p rdfs:subPropertyOf :q .")
    assert "Remembered" not in cli("build", "docs", "--exclude", "*.ttl", "--ontology", "o.ttl").stdout
    second = cli("build", "--exclude", "").stdout
    assert ("earlier build: --ontology o.ttl\n" in second, "2 facts" in second) == (True, True)
    assert "1 fact " in cli("build", "--ontology", "").stdout
    assert "Remembered" not in cli("build").stdout


def test_a_mistyped_workspace_does_not_pass_for_one_without_decisions(cli):
    assert cli("correct", "list").returncode == 2


def test_init_writes_paths_and_globs_from_the_folder_of_its_file(folder, cli, tmp_path):
    folder.write("a.ttl", ":a :p :b .")
    (tmp_path / "conf").mkdir()
    cli("init", "docs/*.ttl", "--config", "conf/mine.yaml")
    assert records(cli("build", "--config", "conf/mine.yaml", "--json"))[0]["metrics"]["facts"] == 1


def test_odd_arguments_and_outputs_get_an_answer_or_a_message(folder, build, cli, workspace, monkeypatch):
    folder.write("a.ttl", ":a :p :b .")
    build()
    assert "a — p → b" in cli("facts", "--limit", 10**30).stdout
    assert "No facts about ''" in cli("facts", "").stderr
    assert "Error: An argument holds bytes" in cli("forget", os.fsdecode(b"caf\xe9")).stderr
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "factloom", "facts", "-w", workspace]
        said = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True).stderr
    assert ("Make room" in said, "Traceback" in said) == (True, False)
    monkeypatch.setenv("PYTHONIOENCODING", "latin-1")
    assert r"a \u2014 p \u2192 b" in cli("facts").stdout


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_colour_unless_it_asks_for_none(folder, build, workspace, no_color):
    folder.write("a.ttl", ":a :p :b .")
    build()
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "factloom", "facts", "-w", workspace]
    subprocess.run(command, stdout=terminal, env=os.environ | {"NO_COLOR": no_color}, check=True)
    assert (b"\x1b[" in os.read(screen, 4096)) == (not no_color)
    os.close(screen)
    os.close(terminal)


def test_an_option_before_its_command_is_told_where_to_go(cli):
    refused = cli("--json", "facts")
    assert (refused.returncode, "go after its name" in refused.stderr) == (2, True)
