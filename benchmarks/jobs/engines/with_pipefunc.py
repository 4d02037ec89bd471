"""A map into a run folder, which can resume. In one process, since the items are so small."""

from pathlib import Path

import steps
from pipefunc import PipeFunc, Pipeline


def text(file):
    return steps.decode(Path(file).read_bytes())


def total(size):
    return sum(size)


pipeline = Pipeline(
    [
        PipeFunc(text, "text", mapspec="file[i] -> text[i]"),
        PipeFunc(steps.split, "words", mapspec="text[i] -> words[i]"),
        PipeFunc(steps.measure, "size", mapspec="words[i] -> size[i]"),
        PipeFunc(total, "total"),
    ]
)
inputs = {"file": sorted(map(str, Path("files").iterdir()))}
print(
    pipeline.map(inputs, run_folder="state", resume=True, parallel=False, show_progress=False)["total"].output
)
