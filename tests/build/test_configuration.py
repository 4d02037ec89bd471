import shutil

import pytest

from factloom import KnowledgeBase, NoValidSourcesError, PipelineDefinitionError, build_knowledge_base, preset


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def sources_after(*sources, **options):
    build_knowledge_base(sources, "kb", max_workers=1, **options)
    with KnowledgeBase("kb") as kb:
        return kb.sources()


@pytest.fixture
def three(folder):
    for name in "abc":
        folder.write(f"{name}.ttl", f":{name} :p :o .")


def test_sources_and_options_are_remembered(three, folder):
    assert sources_after("docs/a.ttl") == ["docs/a.ttl"]
    assert sources_after("docs", exclude="b.ttl") == ["docs/a.ttl", "docs/c.ttl"]
    folder.remove("c.ttl")
    assert sources_after() == ["docs/a.ttl"]


def test_arguments_win_over_the_file_which_wins_over_memory(three, home):
    assert sources_after("docs", include="a.ttl") == ["docs/a.ttl"]
    (home / "factloom.yaml").write_text("include: b.ttl")
    assert sources_after() == ["docs/b.ttl"]
    assert sources_after(include="c.ttl") == ["docs/c.ttl"]
    (home / "factloom.yaml").write_text("include: b.ttl")
    assert sources_after() == ["docs/b.ttl"]
    (home / "factloom.yaml").write_text("# nothing")
    assert len(sources_after()) == 3


def test_a_source_that_leaves_the_file_leaves_the_graph(three, home):
    (home / "conf").mkdir()
    config = home / "conf/mine.yaml"
    config.write_text("sources: [../docs/a.ttl, ../docs/b.ttl]")
    assert sources_after(config=config) == ["docs/a.ttl", "docs/b.ttl"]
    config.write_text("sources: [../docs/a.ttl]")
    assert sources_after() == ["docs/a.ttl"]
    config.unlink()
    with pytest.raises(
        PipelineDefinitionError, match=r"mine\.yaml, which lists this workspace's sources, is gone"
    ):
        sources_after()


def test_a_project_can_be_moved_whole(three, home, tmp_path_factory):
    (home / "o.ttl").write_text("<urn:a> <urn:b> <urn:c> .")
    sources_after("docs", ontology="o.ttl")
    moved = tmp_path_factory.mktemp("moved") / "project"
    shutil.copytree(home, moved)
    shutil.rmtree(home / "docs")
    (home / "o.ttl").unlink()
    result = build_knowledge_base(workspace=moved / "kb", max_workers=1)
    assert (result.status, result.stages["extract"].computed) == ("completed", 0)


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("min_confidance: 1", "Unknown key `min_confidance`. Did you mean `min_confidence`?"),
        ("web: {rat: 1}", "Unknown key `web.rat`. Did you mean `rate`?"),
        ("preset: fats", "Did you mean `fast`?"),
        ("min_confidence: 7", "at `min_confidence`"),
        ("sources: [a", "cannot be read"),
        ("aliases: {1984: [a]}", "in `aliases`. Put the value in quotes."),
        ("- docs", "Expected `object`"),
        ("without: analyse", "analyze"),
        ("model: nowhere", "neither a folder nor a hub name"),
        ("model: docs", "not a factloom model"),
    ],
)
def test_a_wrong_configuration_is_explained_before_any_work(three, home, written, message):
    (home / "factloom.yaml").write_text(written)
    with pytest.raises(PipelineDefinitionError) as raised:
        sources_after("docs")
    assert message in str(raised.value)
    assert not (home / "kb").exists()


def test_sources_that_were_never_valid_are_an_error_and_are_not_remembered(three):
    with pytest.raises(NoValidSourcesError, match="nowhere: There is no such file"):
        sources_after("nowhere")
    assert build_knowledge_base(["docs", "nowhere"], "kb").status == "degraded"
    assert build_knowledge_base([], "kb").status == "completed"
    with pytest.raises(NoValidSourcesError):
        sources_after("nowhere")


def test_a_folder_that_goes_missing_keeps_its_facts_and_is_reported(three, home):
    sources_after("docs")
    (home / "docs").rename(home / "unmounted")
    assert build_knowledge_base("docs", "kb").status == "degraded"
    assert len(sources_after()) == 3


def test_passwords_are_never_stored(three, home):
    sources_after("docs", passwords=["hunter2-hunter2"])
    assert not [
        file for file in (home / "kb").rglob("*") if file.is_file() and b"hunter2" in file.read_bytes()
    ]


def test_a_workspace_cannot_bring_its_own_configuration(three, home):
    (home / "kb").mkdir()
    (home / "kb/inside.yaml").write_text("sources: ../docs")
    sources_after(config="kb/inside.yaml")
    with pytest.raises(PipelineDefinitionError, match="inside itself"):
        sources_after()


def test_an_option_that_a_ready_pipeline_would_ignore_is_refused(three):
    with pytest.raises(PipelineDefinitionError, match=r"Give it to preset\(\)"):
        sources_after("docs", pipeline=preset(), exclude="a.ttl")
    assert sources_after("docs", pipeline=preset(exclude="a.ttl")) == ["docs/b.ttl", "docs/c.ttl"]


def test_a_preset_runs_as_an_ordinary_pipeline(three):
    pipeline = preset()
    pipeline.remove_stage("analyze")
    assert pipeline.execute({"sources": ["docs"]}, workspace="kb").output.facts == 3


def test_a_key_with_nothing_under_it_is_empty(three, home):
    (home / "factloom.yaml").write_text("sources: docs\nexclude:\naliases:\n#  IBM: [Big Blue]\nweb:\n")
    assert len(sources_after()) == 3


def test_the_preset_of_a_file_holds_unless_another_is_named(home):
    (home / "factloom.yaml").write_text("{preset: standard, llm: {model: any}}")
    assert "consult" in preset(config="factloom.yaml").stages
    assert "consult" not in preset("fast", "factloom.yaml").stages
