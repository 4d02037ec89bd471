"""Measure the CPU time of `infer` and `check` on a clean build and on one-file updates, at two sizes.

    python benchmarks/reasoning_scale.py [--people 110000] [--shapes]
    python benchmarks/reasoning_scale.py --depth 300

The graph is of people, firms and towns, under an ontology with a transitive property, an inverse, a chain, a
key, an intersection, disjoint classes and a functional property. Each person gives about nine facts.
With `--depth` it is of one long chain of each kind, and the update cuts it in the middle.
"""

import argparse
import tempfile
import time
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from statistics import median

from factloom import build_knowledge_base

PREFIXES = """@prefix : <http://example.org/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
ONTOLOGY = """
:in a owl:TransitiveProperty ; rdfs:range :Place .
:worksAt owl:inverseOf :employs ; rdfs:domain :Person ; rdfs:range :Firm .
:worksIn owl:propertyChainAxiom (:worksAt :in) .
:bornIn a owl:FunctionalProperty ; rdfs:range :Place .
:Person rdfs:subClassOf :Agent ; owl:disjointWith :Firm ; owl:hasKey (:mail) .
:Employee owl:equivalentClass
    [ owl:intersectionOf (:Person [ owl:onProperty :worksAt ; owl:someValuesFrom :Firm ]) ] .
"""
SHAPES = """@prefix sh: <http://www.w3.org/ns/shacl#> .
:People sh:targetClass :Person ; sh:property [ sh:path :worksAt ; sh:minCount 1 ; sh:class :Firm ] .
"""
CHAINS = {
    "a transitive property": ":n{0} :in :n{1} .",
    "subclasses, each with a member": ":n{0} rdfs:subClassOf :n{1} . :x{0} a :n{0} .",
    "sameAs, each with a fact": ":n{0} owl:sameAs :n{1} . :n{0} :number {0} .",
}
PER_FILE, PER_FIRM, PER_TOWN, ROUNDS = 5000, 20, 200, 5


def people(numbers):
    return PREFIXES + "".join(
        f':p{n} :worksAt :f{n // PER_FIRM} ; :bornIn :t{n // PER_TOWN} ; :mail "m{n}" .\n'
        f":f{n // PER_FIRM} :in :t{n // PER_TOWN} . :t{n // PER_TOWN} :in :c{n // PER_TOWN % 5} .\n"
        for n in numbers
    )


def build(home, **options):
    """Return the CPU seconds of `infer` and `check`, and the number of facts."""
    clock = {}

    def note(event):
        clock[event.event, getattr(event, "stage", None)] = time.process_time()

    options |= {"ontology": [str(home / "ontology.ttl")], "without": ["analyze"], "on_event": note}
    result = build_knowledge_base([home / "docs"], home / "kb", **options)
    assert result.success, result.errors
    return clock["stage_finished", "check"] - clock["stage_finished", "align"], result.metrics["facts"]


@contextmanager
def new_home(ontology):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "docs").mkdir()
        Path(folder, "ontology.ttl").write_text(PREFIXES + ontology)
        Path(folder, "shapes.ttl").write_text(PREFIXES + SHAPES)
        yield Path(folder)


def measure_people(size, has_shapes):
    with new_home(ONTOLOGY) as home:
        for start in range(0, size, PER_FILE):
            (home / f"docs/{start}.ttl").write_text(people(range(start, min(start + PER_FILE, size))))
        clean, facts = build(home, shapes=[str(home / "shapes.ttl")] * has_shapes)
        updates = []
        for turn in range(ROUNDS + 1):  # 50 people go, 50 others come, and one birthplace is disputed
            newcomers = people(range(size + 50 * turn, size + 50 * (turn + 1)))
            (home / "docs/news.ttl").write_text(f"{newcomers}:p{turn} :bornIn :t7 .")
            updates.append(build(home)[0])
    print(f"{facts:>10,.0f} facts: clean {clean:.1f} s, update {median(updates[1:]) * 1000:.0f} ms")


def measure_chain(kind, length):
    links = [CHAINS[kind].format(n, n + 1) for n in range(length)]
    with new_home(":in a owl:TransitiveProperty .") as home:
        (home / "docs/middle.ttl").write_text(PREFIXES + links.pop(length // 2))
        (home / "docs/rest.ttl").write_text(PREFIXES + "\n".join(links))
        clean, facts = build(home)
        (home / "docs/middle.ttl").unlink()
        print(f"{length} of {kind}: {facts:,.0f} facts, clean {clean:.1f} s, cut {build(home)[0]:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=110_000)
    parser.add_argument("--shapes", action="store_true", help="check a SHACL shape too")
    parser.add_argument("--depth", type=int)
    given = parser.parse_args()
    if given.depth:  # a third of the length gives a ninth of the facts
        for kind, length in product(CHAINS, (given.depth // 3, given.depth)):
            measure_chain(kind, length)
    else:
        for size in (given.people // 10, given.people):
            measure_people(size, given.shapes)


if __name__ == "__main__":
    main()
