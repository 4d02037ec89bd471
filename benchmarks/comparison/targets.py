"""The project's speed targets, each beside what was measured."""

import operator
from typing import NamedTuple

BOUNDS = {"at least": operator.ge, "at most": operator.le}


class Target(NamedTuple):
    work: str
    bound: str
    limit: float
    measured: list[float]  # one figure, or one for each corpus
    unit: str = "x"

    def is_met(self):
        return all(BOUNDS[self.bound](figure, self.limit) for figure in self.measured)


def targets(results):
    """Yield the targets of the parts that have run."""
    parts = [
        (results.engine, _engine),
        (results.rerun, _rerun),
        (results.graph, _graph),
        (results.whole, _whole),
        (results.start, _start),
        (results.install, _install),
    ]
    for measured, targets_of in parts:
        if measured:
            yield from targets_of(measured)


def _engine(race):
    ours, cocoindex = race.runs["factloom"], race.runs["cocoindex"]
    caches = min(race.runs[engine].first for engine in ("pipefunc", "joblib"))
    files = f"{race.files:,} small files"
    yield Target(f"{files}: our speed over CocoIndex's", "at least", 10, [cocoindex.first / ours.first])
    yield Target("The same, over the faster of pipefunc and joblib", "at least", 3, [caches / ours.first])
    yield Target("With no change, over CocoIndex", "at least", 7, [cocoindex.unchanged / ours.unchanged])
    yield Target("With one file edited, over CocoIndex", "at least", 5, [cocoindex.edited / ours.edited])


def _rerun(race):
    ratio = race.runs["factloom"].unchanged / race.runs["sqlite"].unchanged
    yield Target(f"{race.files:,} files with no change: our time over a bare loop's", "at most", 3, [ratio])


def _graph(samples):
    builds = [sample.builds for sample in samples.values()]

    def over(peer):
        return [build[peer].seconds / build["factloom"].seconds for build in builds]

    edits = [min(one["semantica"].edited, one["graphrag"].edited) / one["factloom"].edited for one in builds]
    yield Target("Documents to a graph: our speed over Semantica's", "at least", 6, over("semantica"))
    yield Target("The same, over GraphRAG's", "at least", 10, over("graphrag"))
    yield Target("With one document edited, over the faster of the two", "at least", 50, edits)


def _whole(corpora):
    cores = [corpus.one_core / corpus.two_cores for corpus in corpora.values()]
    growth = [corpus.edited / corpus.edited_in_a_tenth for corpus in corpora.values()]
    yield Target("A whole corpus: our speed on two cores over that on one", "at least", 1.8, cores)
    yield Target("One document edited: our time over that in a tenth of the corpus", "at most", 1.5, growth)


def _start(start):
    yield Target("`factloom --help`: time over a bare Python's", "at most", 3, [start.help / start.python])
    yield Target("`import factloom`, likewise", "at most", 2, [start.imported / start.python])


def _install(sizes):
    ours, graphrag = sizes["factloom"].megabytes, sizes["graphrag"].megabytes
    yield Target("A default install", "at most", 300, [ours], unit=" MB")
    yield Target("GraphRAG's install over ours", "at least", 3, [graphrag / ours])
