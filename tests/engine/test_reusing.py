import os
import socket
import sqlite3
import sys
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import msgspec
from scripts import run, write

from factloom import Items, Pipeline, erase, files, prune, resource, stage
from factloom.engine.values import encode

MAIN = """
    import functools, sys, threading
    from dataclasses import dataclass
    import helpers, shelf
    from factloom import Items, Pipeline, stage

    STOP = {"the", "a", "an", "of"}
    UNUSED = 1
    lock = threading.Lock()

    @dataclass
    class Word:
        text: str

        def size(self):
            return len(self.text)

    @functools.cache
    def prompt():
        with lock:
            return open("prompt.txt").read()

    def scaled(factor):
        return lambda number: number * factor

    scale = scaled(2)

    @stage(each=True)
    def word(text, ending="."):
        import late
        if text in STOP: return Word("")
        return Word(prompt() + helpers.clean(text) + shelf.MARK + late.MARK + ending)

    @stage
    def total(word):
        assert all(type(one) is Word for one in word.values())
        return scale(sum(one.size() for one in word.values()))

    pipeline, inputs = Pipeline("p", [word, total]), {"text": Items([" one", "two", "the"])}
    plan = pipeline.plan(inputs)
    result = pipeline.execute(inputs, max_workers=1)
    assert result.success, result
    print(result.stages["word"].computed, result.stages["total"].computed, result.output, plan, sep="\\n")
"""
HELPERS = """
    LIMIT = 10

    def clean(text):
        return text.strip()[:LIMIT]

    def unused():
        return 1
"""
EDITS = [
    ("main.py", "    import late\n", "    # a comment\n\n    import late\n", 0, 0, 20, "up to date"),
    ("main.py", 'STOP: return Word("")', "STOP:\n        return Word(\n''\n)", 0, 0, 20, "up to date"),
    ("main.py", '"the", "a", "an", "of"', '"of", "an", "a", "the"', 0, 0, 20, "up to date"),
    ("main.py", "UNUSED = 1", "UNUSED = 2", 0, 0, 20, "up to date"),
    ("helpers.py", "return 1", "return 22", 0, 0, 20, "up to date"),
    ("helpers.py", "strip()", "lstrip()", 3, 0, 20, "`helpers.clean` changed"),
    ("helpers.py", "= 10", "= 2", 3, 1, 16, "`helpers.LIMIT` changed"),
    ("main.py", "scaled(2)", "scaled(1)", 0, 1, 8, "`scaled.<lambda>` changed"),
    ("main.py", 'ending="."', 'ending=""', 3, 1, 6, "`word` changed"),
    ("prompt.txt", ">", ">>", 3, 1, 8, "prompt.txt changed"),
    ("late.py", '""', '"+"', 3, 1, 10, "`late.MARK` changed"),
    ("main.py", "len(self.text)", "1", 3, 1, 3, "`Word.size` changed"),
]


@stage(each=True)
def text(file):
    return file.read_text()


@stage(each=True)
def size(text):
    return len(text)


def computed(result):
    return [one.computed for one in result.stages.values()]


def test_a_fingerprint_covers_what_code_reaches_and_ignores_the_rest(tmp_path, monkeypatch):
    script = write(tmp_path / "main.py", MAIN)
    write(tmp_path / "helpers.py", HELPERS), write(tmp_path / "late.py", 'MARK = ""')
    write(tmp_path / "prompt.txt", ">"), write(tmp_path / "site-packages/shelf.py", 'MARK = ""')
    (version := tmp_path / "site-packages/shelf-1.0.dist-info").mkdir()
    monkeypatch.setenv("PYTHONPATH", str(version.parent))
    assert run(script).splitlines()[:3] == ["3", "1", "20"]
    for name, old, new, words, totals, output, reason in EDITS:
        assert old in (tmp_path / name).read_text()
        (tmp_path / name).write_text((tmp_path / name).read_text().replace(old, new))
        printed = run(script)
        assert printed.splitlines()[:3] == [str(words), str(totals), str(output)], new
        assert reason in printed
    version.rename(version.with_name("shelf-1.1.dist-info"))
    assert "`shelf` changed" in run(script)


def test_workers_run_the_code_and_constants_that_the_run_sees(execute, tmp_path, monkeypatch):
    write(tmp_path / "tuned.py", "FACTOR = 2\ndef scale(number):\n    return number * FACTOR")
    monkeypatch.syspath_prepend(tmp_path)
    tuned = __import__("tuned")
    scaled = stage(lambda number: tuned.scale(number), name="scaled", each=True)
    tuned.FACTOR = 3
    assert execute(scaled, number=Items([1])).output == {"0": 3}
    write(tmp_path / "tuned.py", "FACTOR = 2\ndef scale(number):\n    return number + FACTOR + 100")
    assert "changed since it was imported" in execute(scaled, number=Items([2])).errors[0].error
    del sys.modules["tuned"]


def test_only_changed_content_is_computed(execute, folder):
    def again():
        return computed(execute(text, size, file=files(folder)))

    path = folder.write("a.txt", "one")
    folder.write("b.txt", "three")
    assert again() == [2, 2]
    path.touch()
    assert again() == [0, 0]
    before = path.stat()
    path.write_text("two")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert again() == [1, 1]
    folder.rename("b.txt", "c.txt")
    assert again() == [1, 0]


def test_a_file_edited_during_its_stage_is_not_saved_under_its_old_content(execute, folder, tmp_path):
    @stage(each=True)
    def racing(file):
        if not (tmp_path / "raced").exists():
            (tmp_path / "raced").touch()
            os.system(f"printf new > {file.path}")
        return file.read_text()

    for expected in ("new", "old"):
        folder.write("a.txt", "old")
        assert execute(racing, file=files(folder)).output == {"docs/a.txt": expected}


def test_a_file_has_one_key_however_it_is_spelled(execute, folder, tmp_path, monkeypatch):
    folder.write("a.txt", "one"), folder.write(".hidden", "")
    (tmp_path / "link").symlink_to(folder.path)
    (folder.path / "loop").symlink_to(folder.path)
    monkeypatch.chdir(folder.path)
    spellings = files(".", "a.txt", "../docs/./a.txt", tmp_path / "link", "../*/*.txt")
    assert execute(text, file=spellings).output == {"docs/a.txt": "one"}


def test_a_file_that_one_item_opens_counts_for_that_item(execute, folder):
    @stage(each=True)
    def content(name):
        return (folder.path / f"{name}.txt").read_text()

    folder.write("alpha.txt", "1"), folder.write("beta.txt", "2")
    execute(content, name=Items(["alpha", "beta"]), options={"max_workers": 1})
    folder.write("alpha.txt", "3")
    result = execute(content, name=Items(["alpha", "beta"]))
    assert (result.output, computed(result)) == ({"0": "3", "1": "2"}, [1])


def test_a_stage_that_lists_files_sees_new_ones(execute, folder):
    file = stage(lambda place: files(place), name="file")
    names = stage(lambda place: sorted(path.name for path in Path(place).iterdir()), name="names")
    for name in "ab":
        folder.write(name, name)
        result = execute(file, text, names, place=str(folder.path))
    assert result.output == {"names": ["a", "b"], "text": {"docs/a": "a", "docs/b": "b"}}


def test_a_resource_and_the_files_it_opens_count(execute, folder):
    @resource
    def weight():
        yield int((folder.path / "weight").read_text())

    @stage(each=True)
    def weighed(number, weight):
        return number * weight

    for value in (2, 3):
        folder.write("weight", str(value))
        assert execute(weighed, weight, number=Items([1, 2])).output == {"0": value, "1": 2 * value}


def test_version_cache_force_and_no_inputs_decide_what_runs(execute):
    def stages(ending):
        return [
            stage(lambda x: x + ending, name="pinned", version=1),
            stage(lambda x: x, name="uncached", cache=False),
            stage(lambda: 1, name="outside"),
            stage(lambda: 1, name="outside_pinned", version=1),
            stage(lambda x: x, name="forced"),
            stage(lambda x: x, name="kept"),
        ]

    execute(*stages("a"), x="")
    result = execute(*stages("b"), x="", options={"force": ["forced"]})
    assert {name for name, one in result.stages.items() if one.computed} == {"uncached", "outside", "forced"}
    assert result.outputs["pinned"] == "a"


def test_a_stage_runs_again_after_one_that_it_depends_on(execute):
    load = stage(lambda rows: None, name="load")
    check = stage(lambda rule: rule, name="check", depends_on=[load])
    assert [computed(execute(load, check, rows=rows, rule=1)) for rows in ([1], [1], [2])] == [
        [1, 1],
        [0, 0],
        [1, 1],
    ]


def test_what_cannot_be_hashed_disables_reuse_with_a_warning(execute):
    with socket.socket() as unconnected:
        family = stage(lambda x: int(unconnected.family), name="family")
        results = [execute(family, x=1) for _ in range(2)]
    assert (computed(results[1]), "cannot be hashed" in results[1].warnings[0]) == ([1], True)


def test_pipelines_share_a_workspace_under_their_own_names(workspace):
    first, second = (Pipeline(name, [stage(lambda x, n=name: n, name="out")]) for name in "ab")
    first.execute({"x": 1}, workspace=workspace), second.execute({"x": 1}, workspace=workspace)
    prune(workspace)
    result = first.execute({"x": 1}, workspace=workspace)
    assert (result.output, computed(result)) == ("a", [0])


def test_a_dry_run_says_why_and_for_how_long_and_changes_nothing(folder, workspace):
    pipeline, inputs = Pipeline("p", [text, size]), {"file": files(folder)}
    for name in "abcd":
        folder.write(name, name)
    assert pipeline.plan(inputs, workspace=workspace).seconds is None
    assert not workspace.exists()
    pipeline.execute(inputs, workspace=workspace)
    for name in "abce":
        folder.write(name, name * 2)
    before = {path.name: path.read_bytes() for path in workspace.iterdir()}
    plan = pipeline.plan(inputs, workspace=workspace)
    assert plan.stages["text"].reasons == ["3 files edited", "1 file added, or failed before"]
    assert (plan.stages["size"].compute, plan.stages["size"].reused, plan.seconds > 0) == (4, 1, True)
    assert {path.name: path.read_bytes() for path in workspace.iterdir()} == before


def test_results_of_removed_items_stay_until_prune(execute):
    def again(*texts):
        return computed(execute(size, text=Items(texts)))

    assert [again("a", "bb"), again("a"), again("a", "bb"), again("a")] == [[2], [0], [0], [0]]
    assert prune(execute(size, text=Items(["a"])).metadata["workspace"]).results == 1
    assert again("a", "bb") == [1]


def test_erase_leaves_no_trace_of_an_item(execute, folder, workspace):
    joined = stage(lambda text: "".join(text.values()), name="joined")
    folder.write("kept.txt", "harmless")
    for content in ("classified " * 200, "classified"):
        folder.write("inner/secret.txt", content)
        execute(text, joined, file=files(folder))
    erase(workspace, ["docs/inner"])
    assert not any(
        word in path.read_bytes() for path in workspace.iterdir() for word in (b"classified", b"secret")
    )
    assert execute(text, file=files(folder.path / "kept.txt")).stages["text"].reused == 1


def test_changes_tell_a_failed_item_from_a_removed_one(execute):
    inverse = stage(lambda number: 1 / number, name="inverse", each=True)
    before = execute(inverse, number=Items({"same": 1, "edited": 2, "gone": 3, "broken": 4})).output
    after = execute(inverse, number=Items({"same": 1, "edited": 5, "new": 6, "broken": 0})).output
    assert after.changes(before.fingerprints) == (["new"], ["edited"], ["gone"], ["broken"])
    assert after.select(["same"]).changes(before.fingerprints).failed == ["broken"]


class Point(msgspec.Struct):
    x: int


@dataclass
class Planted:
    x: int


def test_a_stage_that_promises_a_struct_never_reads_a_saved_pickle(execute, workspace):
    @stage(each=True)
    def point(number) -> Point:
        return Point(number)

    assert [computed(execute(point, number=Items([1]))) for _ in range(2)] == [[1], [0]]
    with closing(sqlite3.connect(workspace / "checkpoints.db")) as db, db:
        db.execute("UPDATE results SET output = ?, value = ?", encode(Planted(2)))
    assert execute(point, number=Items([1])).output == {"0": Point(1)}


def test_installing_an_unrelated_library_changes_nothing(execute, tmp_path):
    (installed := tmp_path / "site-packages").mkdir()
    plugins = stage(lambda x: any(installed.iterdir()), name="plugins")
    execute(plugins, x=1)
    (installed / "unrelated").mkdir()
    assert computed(execute(plugins, x=1)) == [0]
