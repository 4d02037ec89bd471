"""Random graphs and histories, against a plain sequential evaluation."""

import random
from contextlib import suppress

import pytest

from factloom import Items, Pipeline, Stage, StageResult


class Node(Stage):
    def __init__(self, name, needs, each, salt, tally, threads):
        self.name, self.needs, self.each, self.salt = name, needs, each, salt
        self.tally, self.threads = tally, threads

    def inputs(self):
        return self.needs

    def outputs(self):
        return [self.name]

    def run(self, context):
        arguments = [
            sorted(one.items()) if isinstance(one, Items) else one for one in map(context.get, self.needs)
        ]
        value = self.formula(arguments)
        self.tally.add((self.name, self.salt, arguments))
        return StageResult({self.name: value})

    def formula(self, arguments):
        value = random.Random(repr((self.salt, arguments))).randrange(12)
        if value == 0:
            raise ValueError("unlucky")
        return value


def random_nodes(chance, tally):
    nodes, collections, names = [], ["items"], ["items", "constant"]
    for number in range(chance.randint(3, 8)):
        each = chance.random() < 0.65
        needs = {*chance.sample(names, chance.randint(1, 2)), *([chance.choice(collections)] if each else [])}
        nodes.append(
            Node(f"n{number}", sorted(needs), each, number, tally, threads=each and chance.random() < 0.8)
        )
        names.append(nodes[-1].name)
        collections += [nodes[-1].name] * each
    return nodes


def evaluate(nodes, inputs):
    values = dict(inputs)
    for node in nodes:
        if not all(name in values for name in node.needs):
            continue
        given = [values[name] for name in node.needs]
        if not node.each:
            with suppress(ValueError):
                values[node.name] = node.formula(
                    [sorted(v.items()) if isinstance(v, dict) else v for v in given]
                )
            continue
        results = {}
        for key in inputs["items"]:
            with suppress(KeyError, ValueError):
                results[key] = node.formula([one[key] if isinstance(one, dict) else one for one in given])
        if results:
            values[node.name] = results
    return {name: value for name, value in values.items() if name not in inputs}


def edit(chance, nodes, inputs):
    items, key = inputs["items"], chance.choice(sorted(inputs["items"]))
    match chance.randrange(6):
        case 0:
            items[f"k{chance.randrange(20)}"] = chance.randrange(30)
        case 1:
            items[f"k{chance.randrange(20)}"] = items.pop(key)
        case 2 if len(items) > 1:
            del items[key]
        case 3:
            chance.choice(nodes).salt = chance.randrange(4)
        case 4:
            inputs["constant"] = chance.randrange(3)


def stop_early(pipeline, inputs, options, after):
    seen = []

    def listen(event):
        seen.append(event)
        if len(seen) >= after and runs:
            runs[0].stop()

    runs = []
    runs.append(pipeline.start(inputs, on_event=listen, **options))
    runs[0].result()


@pytest.mark.parametrize("seed", range(10))
def test_any_history_gives_the_plain_outputs_and_repeats_no_work(seed, tally, workspace):
    chance = random.Random(seed)
    nodes = random_nodes(chance, tally)
    inputs = {"items": {f"k{number}": chance.randrange(30) for number in range(10)}, "constant": 0}
    done = set()
    for _ in range(10):
        edit(chance, nodes, inputs)
        pipeline = Pipeline("model", chance.sample(nodes, len(nodes)))
        given = inputs | {"items": Items(inputs["items"])}
        options = {"workspace": workspace, "max_workers": chance.randint(1, 2)}
        if chance.random() < 0.3:
            stop_early(pipeline, given, options, after=chance.randint(2, 12))
            tally.take()  # what was in flight may run again
        result = pipeline.execute(given, **options)
        assert dict(result.outputs) == evaluate(nodes, inputs)
        # A whole stage also sees which items failed upstream, which its arguments here leave out.
        exact = [node.name for node in nodes if node.each or not result.errors]
        calls = [call for call in tally.take() if call.split("'")[1] in exact]
        assert len(calls) == len(set(calls) - done)
        done.update(calls)
