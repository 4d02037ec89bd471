"""The page of benchmarks is written from stored results. The figures here are invented."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).parents[1]
START = {"python": 0.01, "imported": 0.015, "help": 0.04}


def race(files, **engines):
    fields = ("first", "unchanged", "edited")
    return {
        "files": files,
        "runs": {name: dict(zip(fields, runs, strict=True)) for name, runs in engines.items()},
    }


def sample(**systems):
    rest = {"mebibytes": 400, "names": 50, "relations": 70, "overlap": 0.5}
    builds = {name: {"seconds": first, "edited": edited, **rest} for name, (first, edited) in systems.items()}
    return {"files": 3, "words": 9000, "builds": builds, "graphrag_update": None}


WHOLE = {"files": 30, "words": 90_000, "two_cores": 10, "one_core": 19, "mebibytes": 400}
RESULTS = {
    "engine": race(
        500, factloom=(1, 0.5, 0.5), cocoindex=(12, 3, 4), pipefunc=(4, 1, None), joblib=(2, 2, 2)
    ),
    "rerun": race(5000, factloom=(9, 2, 3), sqlite=(3, 1, 1)),
    "graph": {
        "corpus-sotu": sample(factloom=(5, 1), semantica=(80, 80), graphrag=(90, 60)),
        "corpus-wikipedia": sample(factloom=(5, 1), semantica=(70, 70), graphrag=(45, 55)),
    },
    "whole": {"corpus-sotu": WHOLE | {"unchanged": 0.2, "edited": 1.2, "edited_in_a_tenth": 1}},
    "start": START,
    "install": {
        "factloom": {"megabytes": 200, "with_bytecode": 250},
        "graphrag": {"megabytes": 900, "with_bytecode": 1000},
    },
}


@pytest.fixture
def page(tmp_path):
    return Path(shutil.copy(ROOT / "docs" / "benchmarks.md", tmp_path))


def write(page, results):
    page.with_suffix(".json").write_text(json.dumps(results))
    command = [sys.executable, ROOT / "benchmarks" / "compare.py", "page", "--page", page]
    return subprocess.run(command, capture_output=True, text=True)


def without(text, names=r"\w+"):
    return re.sub(rf"<!-- (?!end)({names}) -->.*?<!-- end -->", "", text, flags=re.DOTALL)


def test_the_page_gets_each_target_and_a_chart_and_keeps_its_prose(page):
    before = page.read_text()
    assert write(page, RESULTS).stderr == ""
    after = page.read_text()
    assert without(after) == without(before)
    assert "| 500 small files: our speed over CocoIndex's | at least 10x | 12.0x | yes |" in after
    assert "pipefunc and joblib | at least 3x | 2.00x | **no** |" in after
    assert "over GraphRAG's | at least 10x | 18.0x and 9.00x | **no** |" in after
    assert "faster of the two | at least 50x | 60.0x and 55.0x | yes |" in after
    assert "a bare loop's | at most 3x | 2.00x | yes |" in after
    assert "| pipefunc | 500 | 4.00 s | 1.00 s | misses the edit |" in after
    assert "](benchmarks.svg)" in after
    assert {"GraphRAG", "45.0 s"} <= set(ElementTree.parse(page.with_suffix(".svg")).getroot().itertext())


def test_a_part_that_has_not_run_keeps_its_table(page):
    before = page.read_text()
    write(page, {"start": START})
    assert "| 10 ms | 15 ms | 40 ms |" in page.read_text()
    assert without(page.read_text(), "start|targets") == without(before, "start|targets")


def test_a_page_with_no_place_for_a_table_is_left_as_it_was(page):
    text = "<!-- targets -->\nProse.\n<!-- start -->\n<!-- end -->\n"
    page.write_text(text)
    assert "has no place for `targets`" in write(page, {"start": START}).stderr
    assert page.read_text() == text
