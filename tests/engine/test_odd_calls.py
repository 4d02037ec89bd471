"""Stages, values and calls that are less usual, and mean what a reader of the manual would expect."""

import asyncio
import signal
import threading
import weakref
from dataclasses import dataclass
from datetime import timedelta
from functools import partial, singledispatch

import pytest
from scripts import run, write

from factloom import (
    FatalError,
    Items,
    Pipeline,
    PipelineBuilder,
    PipelineDefinitionError,
    RateLimitError,
    RetryPolicy,
    Stage,
    StageResult,
    StopRun,
    add_to_record,
    fetch_with_backoff,
    files,
    register_step,
    resource,
    stage,
)


class UnspeakableError(Exception):
    expected = "a comma"
    fatal = "maybe"

    def __str__(self):
        raise ValueError


def raising(error, **options):
    def fails(number):
        if number != 0:
            raise error
        return number

    return stage(fails, **options)


@pytest.mark.parametrize("each", [True, False])
@pytest.mark.parametrize(("error", "status"), [(StopRun(), "stopped"), (FatalError(), "failed")])
def test_an_exception_needs_no_message_to_end_the_work(execute, each, error, status):
    result = execute(raising(error, each=each, threads=True), number=Items([0, 1]))
    assert (result.status, result.output) == (status, None)


@pytest.mark.parametrize(
    "error",
    [UnspeakableError(), RateLimitError(retry_after=timedelta(0)), RateLimitError(retry_after="soon")],
    ids=["unspeakable", "timedelta", "text"],
)
def test_an_odd_exception_costs_one_item(execute, error):
    result = execute(raising(error, each=True, threads=True, retry=0), number=Items([0, 1]))
    assert (result.status, result.output) == ("degraded", {"0": 0})
    assert result.errors[0].error


def test_an_async_item_cannot_end_the_loop_of_the_others(execute):
    @stage(each=True, concurrency=1)
    async def fails(number):
        if not number:
            raise KeyboardInterrupt
        return number

    assert execute(fails, number=Items([0, 1])).output == {"1": 1}


def test_what_the_engine_cannot_take_in_fails_one_stage(execute):
    @stage
    def notes():
        add_to_record(huge=10**30)

    @stage
    def troubled():
        return Items({"a": 1}, failed={2: "It broke \udcff"})

    result = execute(notes, troubled)
    assert [one.status for one in result.stages.values()] == ["failed", "degraded"]


def test_ctrl_c_while_inputs_are_read_or_in_a_listener_is_an_interruption(execute, workspace):
    class Slow:
        def __reduce__(self):
            signal.raise_signal(signal.SIGINT)
            raise AssertionError("Ctrl-C was put off")

    def listener(event):
        if event.event == "stage_started":
            raise KeyboardInterrupt

    for given in ({"number": Slow()}, {"number": 0, "options": {"on_event": listener}}):
        with pytest.raises(KeyboardInterrupt):
            execute(raising(None), **given)
        report = (workspace / "report.md").read_text()
        assert report.startswith("# test: interrupted")
        assert "put off" not in report


def test_fail_fast_marks_the_stage_that_failed(execute):
    fails = raising(ValueError(), each=True, threads=True, concurrency=1)
    result = execute(fails, number=Items(range(5)), options={"fail_fast": True})
    assert result.stages["fails"].status == "failed"


def test_an_item_that_cannot_be_pickled_runs_in_a_thread_and_fails_alone_in_a_process(execute):
    def kind(thing):
        return type(thing).__name__

    things = Items({"a": 1, "b": threading.Lock()})
    assert execute(stage(kind, each=True, threads=True), thing=things).output == {"a": "int", "b": "lock"}
    result = execute(stage(kind, each=True), thing=things)
    assert (result.output, result.errors[0].item) == ({"a": "int"}, "b")


def test_a_generator_reaches_every_stage_whole(execute):
    @stage
    def doubled(numbers):
        yield from (2 * number for number in numbers)

    @stage
    async def later(doubled):
        for number in doubled:
            yield number

    assert execute(doubled, later, numbers=[1]).output == [2]
    first, second = (stage(lambda doubled, numbers: sum(doubled) + sum(numbers), name=name) for name in "ab")
    assert execute(doubled, first, second, numbers=(n for n in range(3))).output == {"a": 9, "b": 9}


def test_rows_keep_their_order_and_are_found_by_the_keys_given(execute):
    letters = stage(lambda word: Items(word), name="letters", each=True, threads=True)
    joined = stage(lambda letters: "".join(letters.values()), name="joined")
    words = ["abcdefghijkl", *"mnopqrstuvw"]
    assert execute(letters, joined, word=Items(words)).output == "".join(words)
    same = stage(lambda value: value, name="same", each=True, threads=True)
    output = execute(same, value=Items({1: "a", (2, 3): "b"})).output
    assert output == {1: "a", (2, 3): "b"}
    assert (1 in output, output[2, 3]) == (True, "b")


def test_a_batch_that_returns_a_mapping_is_refused(execute):
    sizes = stage(
        lambda word: {one: len(one) for one in word}, name="sizes", each=True, batch=2, threads=True
    )
    assert "must return a list" in execute(sizes, word=Items(["a", "bc"])).errors[0].error


def test_any_callable_and_a_dataclass_make_stages(execute):
    class Adder:
        def __call__(self, number, /, more=1):
            return number + more

    @dataclass
    class Scale(Stage):
        name: str
        factor: int

        def inputs(self):
            return ["added"]

        def outputs(self):
            return [self.name]

        def run(self, context):
            return StageResult({self.name: context["added"] * self.factor})

    power = stage(partial(lambda scaled, to: scaled**to, to=2), name="power")
    stages = stage(Adder(), name="added"), Scale("scaled", 3), power
    assert execute(*stages, number=1).output == 36
    assert execute(*stages, number=1, options={"force": [power]}).stages["power"].computed == 1


def test_a_script_gets_its_own_classes_back_from_saved_results(tmp_path):
    script = """
        import dataclasses, enum, msgspec, numpy
        from factloom import Items, Pipeline, stage

        @dataclasses.dataclass
        class Point:
            x: int

        class Row(msgspec.Struct):
            colour: object

        Colour = enum.Enum("Colour", "RED")
        same = stage(lambda value: value, name="same", each=True)
        values = [[Point(1)], Row(Colour.RED), numpy.float32(2)]
        result = Pipeline("p", [same]).execute({"value": Items(values)}, max_workers=1)
        print(list(result.output.values()) == values, result.stages["same"].reused)
    """
    assert [run(write(tmp_path / "main.py", script)) for _ in range(2)] == ["True 0", "True 3"]


def test_a_function_that_dispatches_travels_to_a_worker(execute):
    size = singledispatch(lambda thing: 1)
    size.register(str, lambda thing: len(thing))
    sizes = stage(lambda thing: size(thing), name="sizes", each=True)
    assert execute(sizes, thing=Items([5, "abc"]), options={"max_workers": 1}).output == {0: 1, 1: 3}


def test_a_stage_that_cannot_be_sent_fails_quietly(execute, capfd):
    reference = weakref.ref(Items)
    result = execute(stage(lambda thing: reference, name="held", each=True), thing=Items([1]))
    assert "cannot be sent" in result.errors[0].error
    assert capfd.readouterr().err == ""


def test_a_pattern_skips_the_workspace_and_needs_its_folder(tmp_path):
    names = Pipeline("names", [stage(lambda file: list(file), name="names")])
    write(tmp_path / "[draft]/notes/a.md", "a")

    def look(pattern, workspace="[draft]/state"):
        return names.execute({"file": files(tmp_path / pattern)}, workspace=tmp_path / workspace)

    assert [look("[draft]/**/*.md").output for _ in range(2)] == [["notes/a.md"]] * 2
    assert look("[draft]/notes/*.txt").status == "no_data"
    for missing in ("[draft]/gone/*.md", "[draft]/gone", "[draft]/notes/b [1].md", "[draft]/state"):
        assert look(missing).status == "degraded", missing


def test_steps_connect_by_keyword_through_a_merge_to_a_parameter_with_a_default(workspace):
    register_step("constant")(lambda *, name: [name])
    register_step("sorted")(lambda rows=(): sorted(rows))
    builder = PipelineBuilder().add_step("b", "constant", name="y").add_step("a", "constant", name="z")
    builder.add_step(name="all", step_type="merge").add_step("last", "sorted")
    builder.connect_steps("a", "all").connect_steps("b", "all").connect_steps("all", "last")
    assert builder.build().execute(workspace=workspace).output == ["y", "z"]


def test_each_call_of_a_factory_keeps_its_own_resource(execute):
    def make(size):
        @resource
        def model():
            yield size

        @stage
        def used(model):
            return model

        return used

    assert [execute(one).output for one in [make(1), make(2)]] == [1, 2]


def test_fetch_with_backoff_retries_an_async_function():
    replies = [ConnectionError(), ConnectionError()]

    async def fetch():
        if replies:
            raise replies.pop()
        return "the page"

    assert asyncio.run(fetch_with_backoff(fetch, RetryPolicy(base_delay=0))) == "the page"


class Listed(Stage):
    inputs = ("number",)

    def run(self, context):
        return None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda execute: execute(Listed()), r"needs a method inputs\(\)"),
        (lambda execute: execute(stage(lambda: 1, depends_on=[run])), "'run', which is not a stage"),
        (lambda execute: execute(options={"report": 5}), "a path"),
        (lambda execute: execute(options={"depth_thresholds": 5}), "three rising numbers"),
        (lambda execute: RetryPolicy(retry_on=lambda error: True), "exception classes"),
        (lambda execute: Pipeline("p", retry="often"), "a RetryPolicy"),
    ],
)
def test_a_wrong_call_is_a_definition_error(execute, call, message):
    with pytest.raises(PipelineDefinitionError, match=message):
        call(execute)


@pytest.mark.parametrize(
    "value",
    [
        [1, 1.0, True, None, b"x", "x"],
        {1: "a", "1": None, b"": 2.5},
        [1 << 70],
        ["\ud800"],
        [(1,)],
        {(1,): 1},
    ],
    ids=ascii,
)
def test_a_list_or_a_dict_comes_back_with_the_types_that_it_had(execute, value):
    same = stage(lambda given: given, name="same", each=True, threads=True)
    assert repr(execute(same, given=Items([value])).output["0"]) == repr(value)
