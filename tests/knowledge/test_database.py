"""What SQLite's file, log and version ask of the code around them."""

import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from factloom.knowledge import KnowledgeBase, KnowledgeError, NotFoundError, versions
from factloom.knowledge.draft import Draft

OSLO, BERGEN = (f"[Acme|Organization] P159 [{city}|Location]" for city in ("Oslo", "Bergen"))
READER = """
import os, sys
from factloom import KnowledgeBase
with KnowledgeBase(sys.argv[2]) as kb:  # loads the modules, which the other user may be unable to read
    kb.facts("Acme")
if os.getuid() == 0:
    os.setuid(65534)
print(*KnowledgeBase(sys.argv[1]).facts("Acme"))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_a_graph_in_a_read_only_folder_can_be_read(graph):
    graph.update({"a": OSLO}).close()
    with tempfile.TemporaryDirectory(suffix=" 100%?#") as folder:
        Path(shutil.copy(graph.workspace / "knowledge.db", folder)).chmod(0o444)
        Path(folder).chmod(0o555)
        shown = subprocess.check_output([sys.executable, "-c", READER, folder, graph.workspace], text=True)
    assert shown == "Acme — P159 → Oslo\n"


def test_the_log_of_a_graph_that_was_moved_away_does_not_enter_a_new_one(new_graph):
    old, new = new_graph("old"), new_graph("new")
    with old.update({"a": OSLO}):  # an open reader keeps the log, as a kill would
        old.update({"a": BERGEN}).close()
        shutil.copy(old.workspace / "knowledge.db-wal", new.workspace)
    with new.update({"b": OSLO}) as kb:
        assert (kb.version.id, kb.sources()) == (1, ["b"])


def test_the_log_of_a_large_change_shrinks_again_beside_an_open_reader(graph):
    with graph.update({"a": OSLO}) as kb:
        with Draft(graph.workspace) as draft:
            draft.remember("large", "x" * 50_000_000)
        graph.update({"a": BERGEN}).close()
        assert kb.version.id == 2
        assert (graph.workspace / "knowledge.db-wal").stat().st_size <= 48_000_000


def test_a_version_is_synced_to_the_disk_as_it_is_published(graph):
    graph.update({"a": OSLO}).close()
    with Draft(graph.workspace) as draft:
        draft.db.execute("UPDATE source_history SET until = 2")
        versions.publish(draft)
        assert (draft.value("PRAGMA journal_mode"), draft.value("PRAGMA synchronous")) == ("wal", 2)


def test_an_old_sqlite_is_refused_with_the_version_that_is_needed(graph, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(KnowledgeError, match=r"needs 3\.34 or later"):
        graph.update({"a": OSLO})
    assert not any(graph.workspace.iterdir())


def test_a_newer_format_is_neither_read_nor_written(graph):
    graph.update({"a": OSLO}).close()
    with closing(sqlite3.connect(graph.workspace / "knowledge.db")) as db:
        db.execute("PRAGMA user_version = 99")
    for door in (KnowledgeBase, Draft):
        with pytest.raises(KnowledgeError, match=r"format 99.*Upgrade factloom"):
            door(graph.workspace)


@pytest.mark.parametrize(
    "words", ['a" OR "b', "NEAR(a b)", "a*", "a\0b", "\udcff", "a\u19b0b", "w " * 40_000], ids=len
)
def test_any_words_can_be_looked_up(graph, words):
    with graph.update({"a": "[Quinn|Organization] P159 [Oslo|Location]"}) as kb:
        assert kb.facts(words) == kb.entities(words) == []
        for call in (kb.why, kb.text):
            with pytest.raises(NotFoundError):
                call(words)
