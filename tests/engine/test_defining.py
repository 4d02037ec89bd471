import pytest

from factloom import (
    CyclicDependencyError,
    Items,
    Merge,
    Pipeline,
    PipelineDefinitionError,
    Stage,
    StageResult,
    choose_depth,
    stage,
)


class Make(Stage):
    def __init__(self, name, needs=(), value=None, **options):
        self.name, self.needs, self.value = name, needs, value
        vars(self).update(options)

    def inputs(self):
        return self.needs

    def outputs(self):
        return [self.name]

    def run(self, context):
        return StageResult(outputs={self.name: self.value if self.value is not None else dict(context)})


def test_a_stage_stays_callable():
    @stage(each=True)
    def double(number):
        return 2 * number

    assert double(4) == 8


def test_edges_are_inferred_and_explicit_whatever_the_order():
    stages = [Make("c", ["a"], depends_on=["b"]), Make("b", ["a"]), Make("a")]
    graph = Pipeline("p", stages).build_graph()
    assert graph.topological_layers() == [["a"], ["b"], ["c"]]
    assert graph.edges == [("a", "b"), ("a", "c"), ("b", "c")]
    assert '"a" -> "b";' in graph.to_dot()
    assert "b --> c" in graph.to_mermaid()


def test_odd_names_stay_text_in_drawings():
    graph = Pipeline("p", [Make('a"]; <b>'), Make("end", ['a"]; <b>'])]).build_graph()
    assert r'"a\"]; <b>"' in graph.to_dot()
    assert "<b>" not in graph.to_mermaid() + graph._repr_svg_()


def test_a_context_holds_only_the_declared_inputs(execute):
    assert execute(Make("a", ["x"]), x=1, y=2).output == {"x": 1}


@pytest.mark.parametrize(
    ("stages", "message"),
    [
        (lambda: [Make("a"), Make("a")], "named 'a'"),
        (lambda: [Make("a"), Make("b", outputs=lambda: ["a"])], "'a' and 'b' both make 'a'"),
        (lambda: [Make("words"), Make("b", ["word"])], "Did you mean 'words'"),
        (lambda: [Make("fetch"), Make("b", depends_on=["fecth"])], "Did you mean 'fetch'"),
        (lambda: [stage(timeot=1)(len)], "Did you mean 'timeout'"),
        (lambda: [Make("a", timeout=-1)], "seconds above 0"),
        (lambda: [Make("a", memory_limit="lots")], "memory_limit"),
        (lambda: [Make("a", rate=5)], "each=True"),
        (lambda: [Make("a", each=True)], "no input of it is Items"),
        (lambda: [len], "Put @stage above it"),
    ],
)
def test_a_wrong_definition_raises_before_any_work(execute, workspace, stages, message):
    with pytest.raises(PipelineDefinitionError, match=message):
        execute(*stages())
    assert not workspace.exists()


def test_a_cycle_is_shown_with_its_path():
    with pytest.raises(CyclicDependencyError, match="align -> infer -> align"):
        Pipeline("p", [Make("infer", ["align"]), Make("align", ["infer"])]).build_graph()


def test_an_unknown_option_of_a_run_names_the_nearest(execute):
    with pytest.raises(PipelineDefinitionError, match="Did you mean 'max_workers'"):
        execute(Make("a"), options={"max_worker": 2})


def test_removing_a_stage_links_those_around_it():
    pipeline = Pipeline("p", [Make("a"), Make("b", depends_on=["a"]), Make("c", depends_on=["b"])])
    assert pipeline.remove_stage("b").build_graph().edges == [("a", "c")]


def test_several_final_stages_give_a_dict(execute):
    assert execute(Make("a", value=1), Make("b", value=2)).output == {"a": 1, "b": 2}


def test_merge_goes_by_priority_then_name_and_drops_repeats(execute):
    stages = [
        Make("b", value=[3, 1]),
        Make("a", value=[2, {"x": 1}]),
        Make("z", value=[1, {"x": 1}], priority=5),
    ]
    assert execute(*stages, Merge("all", ["a", "b", "z"])).output == [1, {"x": 1}, 2, 3]


def test_merge_reports_a_clash_in_every_run(execute):
    stages = [Make("a", value={"k": 1, "m": 0}), Make("b", value={"k": 2, "m": 0}, priority=1)]
    for _ in range(2):
        result = execute(*stages, Merge("all", ["a", "b"]))
        assert result.output == {"k": 2, "m": 0}
        assert result.warnings == ["all: b and a clash on 'k'. The value from b is kept."]


def test_items_fan_out_and_join_by_key(execute):
    @stage(each=True)
    def word(text):
        return Items(text.split())

    @stage(each=True)
    def length(word):
        return len(word)

    @stage(each=True)
    def label(word, length, mark, key):
        return f"{key}{mark}{word}{length}"

    for computed in ((2, 3), (0, 0)):
        result = execute(label, length, word, text=Items({"a": "to be", "b": "not"}), mark="=")
        assert result.output == {"a/0": "a/0=to2", "a/1": "a/1=be2", "b/0": "b/0=not3"}
        assert (result.stages["word"].computed, result.stages["label"].computed) == computed


def test_a_key_that_one_side_of_a_join_lacks_is_listed(execute):
    @stage(each=True)
    def both(left, right):
        return left + right

    result = execute(both, left=Items({"a": 1, "b": 2}), right=Items({"a": 5}))
    assert result.output == {"a": 6}
    assert [(skip.item, "'right'" in skip.reason) for skip in result.skipped] == [("b", True)]


def test_rows_need_keys_of_their_own():
    assert list(Items([{"id": 7}], key="id")) == ["7"]
    with pytest.raises(PipelineDefinitionError, match="Two items have the key 'a'"):
        Items(["ab", "ac"], key=lambda word: word[0])


@pytest.mark.parametrize(
    ("count", "level"),
    [(100, "shallow"), (101, "standard"), (5_000, "standard"), (50_000, "deep"), (50_001, "archival")],
)
def test_depth_follows_the_size_of_the_data(count, level):
    assert choose_depth(count).level == level


def test_a_sample_is_stable_as_the_data_grows():
    depth = choose_depth(6_000)
    before, after = depth.sample(range(6_000)), depth.sample(range(6_001))
    assert len(before) == 5_000
    assert len(set(before) - set(after)) <= 1


def test_depth_reaches_stages_and_the_report_with_the_thresholds_set(execute, workspace):
    @stage
    def rows():
        return list(range(30))

    @stage
    def summary(rows, depth):
        return depth.level, len(depth.sample(rows))

    result = execute(rows, summary, options={"depth_thresholds": (5, 10, 50)})
    assert result.output == ("deep", 10)
    assert "deep (30 items)" in (workspace / "report.md").read_text()
