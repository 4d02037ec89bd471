import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from factloom import PipelineBuilder, delta_step, forget, preset, register_step

EXAMPLE = Path(__file__).parents[2] / "examples" / "mirror.py"


@register_step("objects")
def objects(changes):
    return [(change.change, change.fact.object.label) for change in changes]


def with_step(step):
    return preset().add_stage(step)


def test_a_delta_step_is_given_what_changed_since_it_last_succeeded(folder, build, workspace):
    @delta_step
    def flaky(delta):
        assert not (workspace / "down").exists()
        return objects(delta)

    def after(text):
        folder.write("a.ttl", text)
        build(pipeline=with_step(flaky))
        return build.result.outputs.get("flaky")

    assert after(":a :p :one .") == [("added", "one")]
    assert after(":a :p :one .") == []
    (workspace / "down").touch()
    assert after(":a :p :two .") is None
    (workspace / "down").unlink()
    assert after(":a :p :three .") == [("removed", "one"), ("added", "three")]


def test_delta_mode_takes_two_versions_in_a_pipeline_of_its_own(folder, build, workspace):
    for name in ("one", "two", "three"):
        folder.write("a.ttl", f":a :p :{name} .")
        build()
    steps = PipelineBuilder().add_step(
        "seen", "objects", delta_mode=True, base_version_id=1, target_version_id=2
    )
    assert steps.build("own").execute(workspace=workspace).output == [("removed", "one"), ("added", "two")]


def test_the_configuration_adds_steps_and_readers(folder, cli, tmp_path):
    folder.write("a.rot", "Znevr Phevr")
    (tmp_path / "mine.py").write_text(
        "import codecs, pathlib\nfrom factloom import register_step\n"
        "from factloom.readers import register_reader\n"
        "register_reader('.rot')(lambda data: codecs.decode(data.decode(), 'rot13'))\n"
        "@register_step('note')\ndef note(delta, *, to):\n"
        "    pathlib.Path(to).write_text(str(delta.target_version_id))\n"
    )
    (tmp_path / "factloom.yaml").write_text(
        "sources: docs\nwithout: analyze\n"
        "steps: [mine.py, {type: note, config: {to: seen.txt, delta_mode: true}}]"
    )
    done = cli("build")
    assert done.returncode == 0, done.stderr + done.stdout
    assert cli("text", "a.rot").stdout == "Marie Curie"
    assert (tmp_path / "seen.txt").read_text() == "1"


def test_the_example_keeps_a_store_in_step_through_edits_and_erasure(folder, tmp_path):
    def mirrored():
        subprocess.run([sys.executable, EXAMPLE, "docs"], cwd=tmp_path, check=True)
        with closing(sqlite3.connect(tmp_path / "mirror.db")) as db:
            return sorted(value for (value,) in db.execute("SELECT object FROM fact"))

    folder.write("a.ttl", ':a :p "one", "two" .')
    folder.write("b.ttl", ':b :p "secret" .')
    assert mirrored() == ["one", "secret", "two"]
    folder.write("a.ttl", ':a :p "two", "three" .')
    assert mirrored() == ["secret", "three", "two"]
    forget("docs/b.ttl", tmp_path / ".factloom")
    assert mirrored() == ["three", "two"]
