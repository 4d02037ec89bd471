"""Incremental equals clean, and a kill costs nothing but time: through the whole pipeline."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import annotated
import psutil
import pytest

import factloom
from factloom import KnowledgeBase, correct, forget

PEOPLE = ["[Ada King|Person]", "[ADA KING|Person]", "[King|Person]", "[Alan Turing|Person]"]
PLACES = ["[Paris|Location]", "[Texas|Location]", "[France|Location]", "[Lyon|Location]"]
TRIPLES = [
    ":near a owl:SymmetricProperty, owl:TransitiveProperty",
    ":head a owl:FunctionalProperty",
    ":Cat owl:disjointWith :Dog",
    *(f":{s} {p} :{o}" for s in "abc" for o in "abc" for p in (":near", ":head") if s != o),
    *(":a owl:sameAs :b", ":a a :Cat", ":b a :Dog"),
]


def random_file(rng, name):
    if name.endswith(".ttl"):
        return "".join(f"{triple} .\n" for triple in rng.sample(TRIPLES, 3)) + "broken" * (rng.random() < 0.1)
    person, place = (lambda: rng.choice(PEOPLE)), (lambda: rng.choice(PLACES))
    kinds = [
        lambda: f"{person()} P19:0.8 {place()}",
        lambda: f"{person()} P26:0.9 {person()}",
        lambda: f"{person()} P569 [{rng.choice(['1815', '1815-12-10', '1816', '1912'])}|Date]",
        lambda: f"{place()} P131:{rng.choice([0.6, 0.9])} {place()}",
    ]
    return ". ".join(rng.choice(kinds)() for _ in range(4))


def change(rng, folder):
    names = sorted(file.name for file in folder.path.iterdir())
    old = rng.choice(names)
    new = f"{rng.randrange(10)}{Path(old).suffix}"
    match rng.choice(["edit", "add", "rename", "copy", "delete"]):
        case "edit":
            folder.write(old, random_file(rng, old))
        case "rename":
            folder.rename(old, new)
        case "copy":
            folder.write(new, (folder.path / old).read_bytes())
        case "delete" if len(names) > 1:
            folder.remove(old)
        case _:
            folder.write(new, random_file(rng, new))


def decide(rng, kb):
    if facts := kb.facts():
        correct(rng.choice(["reject", "prefer"]), rng.choice(facts).id, workspace=kb.workspace)
    if len(names := [entity.iri for entity in kb.entities() if entity.type == "Location"]) > 1:
        correct(rng.choice(["same", "different"]), *rng.sample(names, 2), workspace=kb.workspace)


def fill(rng, folder, count):
    for name in (f"{number}.{'ttl' if number % 3 == 0 else 'txt'}" for number in range(count)):
        folder.write(name, random_file(rng, name))


def contents(kb):
    return [kb.why(fact.id) for fact in kb.facts()], kb.entities(), kb.conflicts(), kb.sources()


def in_threads():
    """The same pipeline without worker processes, which is quicker to start."""
    pipeline = annotated.pipeline()
    for name in ("parse", "extract"):
        pipeline.replace_stage(pipeline.stages[name].with_options(threads=True))
    return pipeline


@pytest.fixture
def fresh(build, workspace):
    """What one build of today's files and decisions gives."""

    def run():
        clean = workspace.with_name("clean")
        shutil.rmtree(clean, ignore_errors=True)
        clean.mkdir()
        if (workspace / "corrections.yaml").exists():
            shutil.copy(workspace / "corrections.yaml", clean)
        return contents(build(workspace=clean, pipeline=in_threads()))

    return run


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 2))))
def test_any_history_ends_in_the_graph_of_a_fresh_build(folder, build, fresh, seed):
    rng = random.Random(seed)
    fill(rng, folder, 6)
    for step in range(6):
        kb = build(pipeline=annotated.pipeline(), max_workers=rng.randint(1, 3))
        if step % 2:
            assert contents(kb) == fresh()
        decide(rng, kb)
        for _ in range(3):
            change(rng, folder)


def test_forgetting_a_source_gives_the_graph_that_never_had_it(folder, build, fresh, workspace):
    fill(random.Random(7), folder, 9)
    kb = build(pipeline=in_threads())
    forget(["docs/0.ttl", "docs/1.txt"], workspace)
    folder.remove("0.ttl")
    folder.remove("1.txt")
    assert contents(kb) == fresh()


def test_neither_a_rerun_nor_a_rename_nor_a_new_threshold_extracts_again(folder, build):
    folder.write("a.txt", "[Ada King|Person] P19:0.6 [London|Location]")
    assert build(pipeline=annotated.pipeline()).version.id == 1
    assert build(pipeline=annotated.pipeline()).version.id == 1
    assert build.result.stages["extract"].computed == 0
    folder.rename("a.txt", "b.txt")
    assert build(pipeline=annotated.pipeline()).facts()[0].evidence[0].source == "docs/b.txt"
    assert build.result.stages["extract"].computed == 0
    assert build(pipeline=annotated.pipeline(min_confidence=0.7)).facts() == []
    assert build.result.stages["extract"].computed == 0


STAGES = {"ingest": 3, "parse": 20, "extract": 20, "store": 600, "align": 300, "infer": 300, "check": 100}
STAGES |= {"publish": 60, "analyze": 60}


def kill(folder, workspace, stage, statements):
    script = Path(__file__).with_name("doomed.py")
    command = [sys.executable, script, folder, workspace, stage, str(statements)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as doomed:
        workers = doomed.stdout.readline().split()
    assert doomed.returncode == -signal.SIGKILL
    deadline = time.monotonic() + 20
    while any(map(is_alive, workers)):
        assert time.monotonic() < deadline, "a worker outlived its build"
        time.sleep(0.02)


def is_alive(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("stage", STAGES)
def test_a_build_killed_in_any_stage_shows_no_half_version_and_carries_on(folder, build, fresh, stage):
    rng = random.Random(stage)
    fill(rng, folder, 9)
    kb = build(pipeline=in_threads())
    decide(rng, kb)
    before = contents(kb)
    for _ in range(8):
        change(rng, folder)
    kill(folder, kb.workspace, stage, rng.randrange(STAGES[stage]))
    after = fresh()
    assert contents(kb) == (before if kb.version.id == 1 else after)
    assert contents(build(pipeline=in_threads())) == after
    assert [version.id for version in kb.versions()] == [1, 2]


def test_a_killed_first_build_keeps_its_sources_and_its_work(folder, build, fresh, workspace):
    fill(random.Random(1), folder, 9)
    kill(folder, workspace, "publish", 0)
    result = factloom.build_knowledge_base(workspace=workspace, pipeline=annotated.pipeline())
    assert result.stages["extract"].computed == 0
    with KnowledgeBase(workspace) as kb:
        assert contents(kb) == fresh()


def test_a_half_built_draft_is_not_published_by_a_correction_or_after_the_edit_is_undone(folder, build):
    folder.write("a.ttl", ":a :p :b .")
    kb = build()
    folder.write("a.ttl", ":a :p :c .")
    kill(folder, kb.workspace, "check", 0)
    folder.write("a.ttl", ":a :p :b .")
    assert [str(fact) for fact in build().facts()] == ["a — p → b"]
    folder.write("a.ttl", ":a :p :c .")
    kill(folder, kb.workspace, "check", 0)
    assert correct("prefer", kb.facts()[0].id, workspace=kb.workspace) is None
    assert [str(fact) for fact in kb.facts()] == ["a — p → b"]
