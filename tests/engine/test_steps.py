import json

import pytest
from scripts import write

from factloom import Pipeline, PipelineBuilder, PipelineDefinitionError, RetryPolicy, register_step

STEPS = """
    from factloom import register_step

    @register_step("read", each=True)
    def read(file):
        return file.read_text()

    @register_step("shout", each=True)
    def shout(text, *, marks=1):
        return text.upper() + "!" * marks

    @register_step("keep")
    def keep(texts):
        print("keeping")
        open("kept.txt", "w").write(" ".join(texts.values()))
"""


@register_step("count_up")
def count_up(*, to):
    return list(range(to))


@register_step("scale")
def scale(numbers, *, by=2):
    return [number * by for number in numbers]


def built():
    builder = (
        PipelineBuilder().add_step("first", "count_up", to=3).add_step("tens", "scale", by=10, priority=2)
    )
    builder.add_step("twos", "scale").add_step("both", "merge", inputs=["tens", "twos"])
    builder.connect_steps("first", "tens").connect_steps("first", "twos")
    builder.set_retry_policy("scale", RetryPolicy(max_retries=7, retry_on=(KeyError,)))
    return builder.build("numbers", retry=1)


@pytest.mark.parametrize("name", ["saved.yaml", "saved.json"])
def test_a_saved_pipeline_loads_as_the_same_one(tmp_path, workspace, name):
    assert built().execute(workspace=workspace).output == [0, 10, 20, 2, 4]
    built().save(tmp_path / name)
    loaded = Pipeline.load(tmp_path / name)
    loaded.save(tmp_path / f"again-{name}")
    assert (tmp_path / f"again-{name}").read_text() == (tmp_path / name).read_text()
    assert (loaded.stages["tens"].retry["max_retries"], loaded.retry.max_retries) == (7, 1)
    result = loaded.execute(workspace=workspace)
    assert (result.output, result.stages["tens"].reused) == ([0, 10, 20, 2, 4], 1)


def test_a_change_of_configuration_runs_the_step_again(workspace):
    for by in (2, 3):
        pipeline = PipelineBuilder().add_step("scaled", "scale", by=by).build()
        assert pipeline.execute({"numbers": [1]}, workspace=workspace).output == [by]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps: [scal]", "Did you mean 'scale'"),
        ("steps: [{type: scale, bye: 2}]", "Did you mean 'by'"),
        ("steps: [count_up]", "needs 'to'"),
        ("step: [scale]", "Did you mean 'steps'"),
        ("steps: [{type: scale, after: [nothing]}]", "no step 'nothing'"),
        ("steps: [{name: x}]", "`type:`"),
        ("steps: [", "is not a pipeline"),
        ("steps: !!python/object/apply:os.getcwd []", "is not a pipeline"),
        ("imports: [absent.py]\nsteps: [scale]", "absent.py"),
        (
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9)),
            "too many",
        ),
    ],
)
def test_a_wrong_file_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(PipelineDefinitionError, match=message):
        Pipeline.load(write(tmp_path / "pipeline.yaml", text))


def test_an_entry_point_adds_a_type(tmp_path, monkeypatch, workspace):
    write(tmp_path / "plugin.py", "def halve(number):\n    return number / 2")
    write(tmp_path / "plugin-1.dist-info/METADATA", "Name: plugin\nVersion: 1")
    write(tmp_path / "plugin-1.dist-info/entry_points.txt", "[factloom.steps]\nhalve = plugin:halve")
    monkeypatch.syspath_prepend(tmp_path)
    pipeline = PipelineBuilder().add_step("half", "halve").build()
    assert pipeline.execute({"number": 3}, workspace=workspace).output == 1.5


def test_the_command_line_runs_and_draws_a_chain_of_bare_names(tmp_path, folder, cli):
    folder.write("a.txt", "hi")
    write(tmp_path / "steps.py", STEPS)
    write(tmp_path / "other.py", "raise SystemExit('loaded unasked')")
    write(
        tmp_path / "p.yaml",
        "imports: [steps.py]\ninputs: {file: {files: docs}}\nsteps: [read, shout, shout, keep]",
    )
    assert "shout --> shout_2" in cli("graph", "p.yaml", "--format", "mermaid").stdout
    record = json.loads(cli("run", "p.yaml", "--json").stdout)
    assert (record["status"], record["stages"]["shout_2"]["computed"]) == ("completed", 1)
    assert (tmp_path / "kept.txt").read_text() == "HI!!"
    folder.write("a.txt", "ho")
    assert "1 file edited" in cli("run", "p.yaml", "--dry-run").stdout
    folder.write("b.txt", b"\xff")
    degraded = cli("run", "p.yaml")
    assert (degraded.returncode, "docs/b.txt (read): UnicodeDecodeError" in degraded.stdout) == (3, True)
    assert json.loads(cli("status", "--json").stdout)["status"] == "degraded"
    assert cli("run", "p.yaml", "--force", "raed").returncode == 2
