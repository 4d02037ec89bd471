import json
import re
import shutil
from pathlib import Path

import pytest
from scripts import run


@pytest.fixture
def examples(tmp_path):
    return shutil.copytree(Path(__file__).parents[2] / "examples", tmp_path / "examples") / "pipelines"


def test_three_sources_merge_by_priority(examples):
    printed = run(examples / "three_sources.py")
    assert "{'Oslo': 'Norway', 'Lyon': 'France', 'Porto': 'Portugal', 'Graz': 'Austria'}" in printed
    assert "from_feed and from_notes clash on 'Porto'" in printed


def test_the_orchestration_resumes_picks_its_depth_and_reports(examples):
    printed = run(examples / "orchestration.py")
    kept, fetched = map(
        int, re.search(r"completed, with (\d+) tickets kept and (\d+) fetched", printed).groups()
    )
    assert (printed.splitlines()[0], kept > 0, kept + fetched) == ("First run: stopped", True, 240)
    report = (examples / "docs/analysis/03-automated-orchestration.md").read_text()
    assert all(part in report for part in ("resuming", "standard (240 items)", "| tickets | 240 |"))


def test_the_yaml_pipeline_runs(examples, cli):
    record = json.loads(cli("run", examples / "words/pipeline.yaml", "--json").stdout)
    assert (record["status"], max(record["metrics"], key=record["metrics"].get)) == ("completed", "curie")
