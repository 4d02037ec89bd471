import json
import os
import shutil
import subprocess
import sys

import pytest
import samples

from factloom import Pipeline, stage
from factloom.build.config import Config
from factloom.build.ingest import ingest_stages
from factloom.sources import SourceSpec


def test_two_files_of_one_name_stay_apart(folder, build):
    folder.write("a/facts.ttl", ":acme :basedIn :oslo .")
    folder.write("b/facts.ttl", ":acme :basedIn :oslo, :rome .")
    cited = {fact.object.label: sorted(e.source for e in fact.evidence) for fact in build().facts()}
    assert cited == {"oslo": ["docs/a/facts.ttl", "docs/b/facts.ttl"], "rome": ["docs/b/facts.ttl"]}


def test_one_file_is_read_once_however_it_is_named(folder, ingest, tmp_path):
    path = folder.write("a.txt", "One.")
    (tmp_path / "link").symlink_to(folder.path)
    ways = [
        folder.path,
        path,
        folder.path / ".." / "docs",
        tmp_path / "link",
        path.as_uri(),
        f"{folder.path}/*",
    ]
    assert ingest(*ways).texts == {"docs/a.txt": "One."}


def test_hidden_files_locks_and_the_workspace_are_left_out(folder, ingest, tmp_path):
    for name in (
        "a.txt",
        ".git/b.txt",
        ".c.txt",
        "~$d.docx",
        "e.txt~",
        "f.lock",
        "Thumbs.db",
        "factloom.yaml",
    ):
        folder.write(name, "Text.")
    ingest(tmp_path)
    again = ingest(tmp_path)
    assert (list(again.texts), again.errors, again.skipped) == (["docs/a.txt"], {}, {})


@pytest.mark.parametrize(
    ("source", "options", "expected"),
    [
        ("*.md", {}, "a.md"),
        ("**/*.md", {}, "a.md old/c.md old/deep/d.md"),
        ("o*/*.md", {}, "old/c.md"),
        ("[ab].*", {}, "a.md b.txt"),
        ("x [1].txt", {}, "x [1].txt"),
        ("", {"include": ("*.MD",)}, "a.md old/c.md old/deep/d.md"),
        ("", {"include": ("*.md",), "exclude": ("deep/",)}, "a.md old/c.md"),
        ("", {"include": ("old",), "exclude": ("old/*.md",)}, "old/deep/d.md"),
    ],
)
def test_globs_and_patterns_choose_files(folder, ingest, source, options, expected):
    for name in ("a.md", "b.txt", "x [1].txt", "old/c.md", "old/deep/d.md"):
        folder.write(name, "Text.")
    assert " ".join(key[5:] for key in ingest(folder.path / source, **options).texts) == expected


def test_odd_entries_each_cost_only_themselves(folder, ingest):
    folder.write("good.txt", "Good.")
    folder.write("really a pdf.txt", samples.pdf(["From a PDF."]))
    folder.write("really a docx.zip", samples.docx(["From Word."]))
    folder.write("noise.pdf", samples.noise())
    folder.write("song.mp3", samples.noise())
    folder.write(os.fsdecode(b"caf\xe9.txt"), "Latin name.")
    os.mkfifo(folder.path / "pipe.txt")
    (folder.path / "self.txt").symlink_to("self.txt")
    (folder.path / "dangling.txt").symlink_to("nowhere")
    (folder.path / "loop").symlink_to(folder.path)
    found = ingest()
    assert sorted(found.texts.values()) == ["From Word.", "From a PDF.", "Good.", "Latin name."]
    assert list(found.errors) == ["docs/noise.pdf"]
    assert sorted(found.skipped) == ["docs/dangling.txt", "docs/pipe.txt", "docs/self.txt", "docs/song.mp3"]


def test_what_cannot_be_read_is_reported_and_keeps_its_facts(folder, build, workspace):
    without_privilege = ["setpriv", "--bounding-set", "-dac_override,-dac_read_search"] * (os.getuid() == 0)
    if without_privilege and not shutil.which("setpriv"):
        pytest.skip("root reads every file, and setpriv is not here")
    for number, name in enumerate(("a.ttl", "b.ttl", "closed/c.ttl")):
        folder.write(name, f":acme :has :thing{number} .")
    build()
    (folder.path / "b.ttl").chmod(0)
    (folder.path / "closed").chmod(0)
    command = [*without_privilege, sys.executable, "-m", "factloom", "build", "-w", workspace, "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    (folder.path / "closed").chmod(0o700)
    errors = {error["item"]: error["error"] for error in json.loads(done.stdout)["errors"]}
    assert (done.returncode, sorted(errors)) == (3, ["docs/b.ttl", "docs/closed"])
    assert "Permission denied" in errors["docs/b.ttl"]
    assert json.loads(done.stdout)["version"] == 1


def test_a_file_that_vanishes_mid_run_is_read_when_it_is_back(folder, workspace, ingest):
    folder.write("a.txt", "Stays.")
    doomed = str(folder.write("b.txt", "Goes."))

    @stage
    def deleted(content):
        os.remove(doomed)  # noqa: PTH107

    listing, parse = ingest_stages(Config())
    parse.depends_on = ["deleted"]
    result = Pipeline("ingest", [listing, deleted, parse]).execute(
        {"sources": [folder.path]}, workspace=workspace
    )
    assert list(result.outputs["document"]) == ["docs/a.txt"]
    assert [entry.item for entry in [*result.skipped, *result.errors]] == ["docs/b.txt"]
    folder.write("b.txt", "Goes.")
    assert ingest().texts["docs/b.txt"] == "Goes."


def test_a_missing_folder_keeps_its_facts_and_a_deleted_file_does_not(folder, build, tmp_path):
    folder.write("a.ttl", ":acme :basedIn :oslo .")
    single = tmp_path / "single.nt"
    single.write_text("<http://example.org/a> <http://example.org/b> <http://example.org/c> .")
    assert len(build(folder.path, single).facts()) == 2
    folder.path.rename(tmp_path / "away")
    single.unlink()
    assert [fact.object.label for fact in build().facts()] == ["oslo"]
    assert (build.result.status, [error.item for error in build.result.errors]) == ("degraded", ["docs"])


def test_an_unmounted_drive_is_not_taken_for_an_emptied_folder(folder, tmp_path):
    alone = ["unshare", "--mount", "--map-root-user", "sh", "-c"]
    if (
        not shutil.which("unshare")
        or subprocess.run([*alone, "mount -t tmpfs none docs"], cwd=tmp_path).returncode
    ):
        pytest.skip("needs a mount namespace of its own")
    build = f"{sys.executable} -m factloom build docs --json"
    fill = "mount -t tmpfs none docs; echo '<urn:a> <urn:b> <urn:c> .' > docs/a.nt"
    script = f"{fill}; {build}; umount docs; {build}"
    done = subprocess.run([*alone, script], cwd=tmp_path, capture_output=True, text=True)
    record = json.loads(done.stdout.splitlines()[-1])
    assert (record["status"], record["version"]) == ("degraded", 1)
    assert "Mount it again" in record["errors"][0]["error"]


def test_a_file_over_the_limit_is_refused_unread(folder, ingest):
    folder.write("a.txt", "Small.")
    for name in ("huge.pdf", "huge.dat"):
        os.truncate(folder.write(name, "x"), 1 << 40)
    found = ingest()
    assert list(found.texts) == ["docs/a.txt"]
    assert ["max_bytes" in found.errors[f"docs/huge.{end}"] for end in ("pdf", "dat")] == [True, True]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("no-such-folder", "no such file"),
        ("*.nothing", "No file matches"),
        ("http://", "well-formed"),
        ("htps://example.invalid/a", "no scheme that"),
        ("sqlite:///missing.db", "no such database file"),
        (SourceSpec(url="http://example.invalid/", query="SELECT 1"), "a `name`"),
    ],
)
def test_an_invalid_source_is_named_with_its_cause(folder, ingest, monkeypatch, source, cause):
    monkeypatch.chdir(folder.write("a.txt", "Text.").parent)
    found = ingest(folder.path, source)
    [message] = found.errors.values()
    assert cause in message
    assert list(found.texts) == ["docs/a.txt"]


def test_a_build_with_nothing_to_do_loads_no_library_of_a_remote_source(folder, build, workspace):
    folder.write("a.zip", samples.zipped({"a.nt": "<urn:a> <urn:b> <urn:c> ."}))
    build()
    code = "import factloom, sys; factloom.build_knowledge_base([], sys.argv[1]); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code, workspace], capture_output=True, text=True, check=True)
    heavy = {"httpx", "sqlalchemy", "fsspec", "lxml", "factloom.sources.containers"}
    assert heavy.isdisjoint(done.stdout.split())
