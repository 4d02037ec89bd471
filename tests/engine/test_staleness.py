"""Changes that are easy to miss, each of which would leave a stale result."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from scripts import write

from factloom import Items, Pipeline, Stage, StageResult, files, resource, stage

SOURCES = {
    "a module that is handed on": """
        import settings
        def read(module):
            return module.VALUE
        def value(number):
            return read(settings)
    """,
    "an enum": """
        import enum
        class Level(enum.Enum):
            LOW = 111
        def value(number):
            return Level.LOW.value
    """,
    "a function's attribute": """
        def helper():
            return helper.limit
        helper.limit = 111
        def value(number):
            return helper()
    """,
    "a dataclass's default factory": """
        import dataclasses
        @dataclasses.dataclass
        class Options:
            limit: int = dataclasses.field(default_factory=lambda: 111)
        def value(number):
            return Options().limit
    """,
    "a method that dispatches": """
        import functools
        class Sizes:
            @functools.singledispatchmethod
            def of(self, thing):
                return 0
            @of.register
            def _(self, thing: int):
                return 111
            @of.register
            def _(self, thing: str):
                return len(thing)
        def value(number):
            return Sizes().of(number)
    """,
    "a stage that names a stream": """
        from sys import stderr
        def value(number):
            print(number, file=stderr)
            return 111
    """,
    "a pydantic default": """
        import pydantic
        class Options(pydantic.BaseModel):
            limit: int = 111
        def value(number):
            return Options().limit
    """,
}


@pytest.mark.parametrize("kind", SOURCES)
def test_an_edit_is_seen_in(kind, execute, tmp_path, monkeypatch):
    if "pydantic" in kind:
        pytest.importorskip("pydantic")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    write(tmp_path / "settings.py", ""), write(tmp_path / "edited.py", "")

    def after_writing(number):
        write(tmp_path / "settings.py", f"VALUE = {number}")
        write(tmp_path / "edited.py", SOURCES[kind].replace("111", str(number)))
        result = execute(stage(__import__("edited").value), number=0)
        sys.modules.pop("settings", None), sys.modules.pop("edited")
        return result.output, result.stages["value"].reused

    assert [after_writing(number) for number in (1, 1, 2)] == [(1, 0), (1, 1), (2, 0)]


def test_a_broken_module_that_a_stage_imports_fails_that_stage(execute, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(write(tmp_path / "broken_helper.py", "def (").parent)

    @stage
    def late():
        import broken_helper

        return broken_helper

    assert "SyntaxError" in execute(late).errors[0].error


def test_an_option_counts_only_if_the_stage_reads_it(execute):
    class Count(Stage):
        def __init__(self, step, priority, retry):
            self.step, self.priority, self.retry = step, priority, retry

        def inputs(self):
            return ["number"]

        def run(self, context):
            return StageResult({"sum": context["number"] + self.step + self.priority})

    results = [execute(Count(*given), number=0) for given in [(1, 1, 0), (2, 1, 0), (2, 2, 0), (2, 2, 5)]]
    assert [(one.output, one.stages["Count"].reused) for one in results] == [(2, 0), (3, 0), (4, 0), (4, 1)]


def test_a_prompt_counts_although_it_lies_in_the_workspace(execute, workspace):
    prompt = write(workspace / "prompt.txt", "a")
    ask = stage(lambda number: prompt.read_text(), name="ask")
    assert execute(ask, number=0).output == "a"
    prompt.write_text("b")
    assert execute(ask, number=0).output == "b"


@pytest.mark.parametrize("through", ["stage", "resource"])
def test_a_prompt_that_is_edited_during_a_run_leaves_nothing_stale(execute, tmp_path, through):
    prompt, draft = write(tmp_path / "prompt.txt", "old"), write(tmp_path / "draft.txt", "newer")

    @resource
    def kept():
        yield prompt.read_text() if through == "resource" else None

    @stage(each=True, threads=True, concurrency=1)
    def ask(number, kept):
        text = kept or prompt.read_text()
        if draft.exists():
            draft.replace(prompt)
        return text

    assert execute(kept, ask, number=Items([1, 2])).output["0"] == "old"
    assert execute(kept, ask, number=Items([1, 2])).output == {"0": "newer", "1": "newer"}


def test_a_resource_that_lists_files_sees_their_edits(execute, folder):
    @resource
    def prompts():
        yield [file.read_text() for file in files(folder).values()]

    ask = stage(lambda number, prompts: prompts, name="ask")
    for text in "ab":
        folder.write("prompt.txt", text)
        assert execute(prompts, ask, number=0).output == [text]


def test_a_file_that_a_stages_own_thread_opens_counts_in_a_process(execute, tmp_path):
    @stage(timeout=60)
    def ask(path):
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(path.read_text).result()

    for text in "ab":
        assert execute(ask, path=write(tmp_path / "prompt.txt", text)).output == text


@pytest.mark.parametrize("each", [False, True])
def test_files_that_a_stage_hands_on_follow_a_project_that_moves(tmp_path, monkeypatch, each):
    chosen = stage(lambda file: file, name="chosen", each=each, threads=True)
    text = stage(lambda chosen: chosen.read_text(), name="text", each=True, threads=True)
    monkeypatch.chdir(write(tmp_path / "old/notes/a.txt", "a").parents[1])
    first, second = (Pipeline("p", [chosen]).execute({"file": files("notes")}) for _ in range(2))
    assert (first.stages["chosen"].reused, second.stages["chosen"].reused) == (0, 1)
    monkeypatch.chdir(Path.cwd().rename(tmp_path / "new"))
    assert Pipeline("p", [chosen, text]).execute({"file": files("notes")}).output == {"notes/a.txt": "a"}


def test_a_bare_except_cannot_turn_a_timeout_into_a_result(execute):
    @stage(timeout=1)
    def fetch(seconds):
        try:
            time.sleep(seconds)
        except BaseException:
            return "made up"

    assert "timed out" in execute(fetch, seconds=60).errors[0].error
