"""Documents to a graph: beside the peers on a sample of a corpus, and alone on the whole of it."""

import sys
from statistics import median

import msgspec
from harness import timed

from comparison.corpora import Documents
from comparison.results import Build, Corpus, Sample

BUILDERS = ("factloom", "semantica", "graphrag")
REPEATS = 5  # of what takes factloom about a second


class Survey(msgspec.Struct):
    """What a graph holds, as a program of jobs/graphs reports it."""

    documents: int  # in which it has an entity
    words: int  # in its own copy of their text
    names: list[str]
    relations: int


def side_by_side(environments, scratch, corpus, every):
    documents = Documents(corpus, every, scratch)
    words = documents.words
    timings = {system: build(environments, system, documents) for system in BUILDERS}
    surveys = {system: checked_survey(environments, system, documents) for system in BUILDERS}
    # Semantica keeps nothing between runs, so an edit costs what the first build did.
    edited = {"factloom": median_edit(environments, documents), "semantica": timings["semantica"].seconds}
    update = environments.run("graphrag", "graphs/with_graphrag", scratch, "--update").seconds
    has_updated = survey(environments, "graphrag", documents).words == documents.words
    edited["graphrag"] = build(environments, "graphrag", documents).seconds
    checked_survey(environments, "graphrag", documents)

    names = {system: set(map(plain, found.names)) for system, found in surveys.items()}
    builds = {
        system: Build(
            seconds=timings[system].seconds,
            mebibytes=timings[system].mebibytes,
            edited=edited[system],
            names=len(names[system]),
            relations=surveys[system].relations,
            overlap=len(names[system] & names["factloom"]) / len(names["factloom"]),
        )
        for system in BUILDERS
    }
    return Sample(documents.files, words, builds, update if has_updated else None)


def alone(environments, scratch, corpus):
    whole, again = Documents(corpus, 1, scratch / "whole"), Documents(corpus, 1, scratch / "again")
    tenth = Documents(corpus, 10, scratch / "tenth")
    two_cores, one_core = build_ours(environments, whole), build_ours(environments, again, cores=1)
    if checked_survey(environments, "factloom", whole) != survey(environments, "factloom", again):
        sys.exit(f"One core and two built different graphs of {corpus}.")
    build_ours(environments, tenth)
    return Corpus(
        files=whole.files,
        words=again.words,
        two_cores=two_cores.seconds,
        one_core=one_core.seconds,
        mebibytes=two_cores.mebibytes,
        unchanged=median(build_ours(environments, whole).seconds for _ in range(REPEATS)),
        edited=median_edit(environments, whole),
        edited_in_a_tenth=median_edit(environments, tenth),
    )


def build(environments, system, documents):
    if system == "factloom":
        return build_ours(environments, documents)
    return environments.run(system, f"graphs/with_{system}", documents.home)


def build_ours(environments, documents, cores=None):
    return timed([environments.program("factloom", "factloom"), "build", "documents"], documents.home, cores)


def median_edit(environments, documents):
    seconds = []
    for _ in range(REPEATS):
        documents.edit()
        seconds.append(build_ours(environments, documents).seconds)
    checked_survey(environments, "factloom", documents)
    return median(seconds)


def survey(environments, system, documents):
    printed = environments.run(system, f"graphs/survey_{system}", documents.home).printed
    return msgspec.json.decode(printed, type=Survey)


def checked_survey(environments, system, documents):
    """Return what a system's graph holds, if that is every word of every document, and some relations."""
    found = survey(environments, system, documents)
    if (found.documents, found.words) != (documents.files, documents.words) or not (
        found.names and found.relations
    ):
        sys.exit(
            f"{system} was given {documents.words} words in {documents.files} files. It holds {found.words}"
            f" words, entities from {found.documents} files, and {found.relations} relations."
        )
    return found


def plain(name):
    return " ".join(name.casefold().split()).removeprefix("the ")
