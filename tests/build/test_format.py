"""A workspace that an earlier release wrote must stay readable. Raise the format number, or mend this."""

import zipfile
from pathlib import Path

from factloom import KnowledgeBase, build_knowledge_base
from factloom.knowledge import database
from factloom.knowledge.draft import Draft
from factloom.knowledge.snapshot import Snapshot

STORED = Path(__file__).with_name(f"format-{database.FORMAT}.zip")
SCHEMA = "SELECT type, name, sql FROM sqlite_schema ORDER BY name"


def unpacked(home):
    with zipfile.ZipFile(STORED) as archive:
        archive.extractall(home)
    return home / "kb"


def test_todays_schema_is_that_of_the_stored_workspace(tmp_path):
    with Snapshot(unpacked(tmp_path)) as stored, Draft(tmp_path) as new:
        assert stored.db.execute(SCHEMA).fetchall() == new.db.execute(SCHEMA).fetchall()


def test_a_stored_workspace_can_be_read_and_updated(tmp_path):
    with KnowledgeBase(unpacked(tmp_path)) as kb:
        assert [version.id for version in kb.versions()] == [1, 2, 3]
        assert {fact.object.label for fact in kb.conflicts()[0].facts} == {"1867", "1901"}
        [inferred] = kb.facts("near", inferred=True)
        assert any("oslo" in premise.evidence[0].quote for premise in kb.why(inferred.id).premises)
        assert kb.facts("atlantis") == []

        (tmp_path / "docs/more.ttl").write_text("<urn:a> <urn:b> <urn:c> .")
        assert build_knowledge_base(workspace=kb.workspace).success
        assert (kb.version.id, kb.version.added, kb.version.removed) == (4, 1, 0)
