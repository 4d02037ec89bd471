"""Measure the CPU time of `infer` and `check` on a clean build and on one-file updates, at two sizes.

    python benchmarks/reasoning_scale.py [--people 110000]

The graph is of people, firms and towns, under an ontology with a transitive property, an inverse, a chain, a
key, an intersection, disjoint classes and a functional property. Each person gives about nine facts.
"""

import argparse
import tempfile
import time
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
PER_FILE, PER_FIRM, PER_TOWN, ROUNDS = 5000, 20, 200, 5


def people(numbers):
    return PREFIXES + "".join(
        f':p{n} :worksAt :f{n // PER_FIRM} ; :bornIn :t{n // PER_TOWN} ; :mail "m{n}" .\n'
        f":f{n // PER_FIRM} :in :t{n // PER_TOWN} . :t{n // PER_TOWN} :in :c{n // PER_TOWN % 5} .\n"
        for n in numbers
    )


def measure(home, size):
    docs, ontology = home / "docs", home / "ontology.ttl"
    docs.mkdir()
    ontology.write_text(PREFIXES + ONTOLOGY)
    for start in range(0, size, PER_FILE):
        (docs / f"{start}.ttl").write_text(people(range(start, min(start + PER_FILE, size))))

    def build():
        clock = {}

        def note(event):
            clock[event.event, getattr(event, "stage", None)] = time.process_time()

        options = {"ontology": [str(ontology)], "without": ["analyze"], "on_event": note}
        result = build_knowledge_base([docs], home / "kb", **options)
        assert result.success, result.errors
        return clock["stage_finished", "check"] - clock["stage_finished", "align"], result.metrics["facts"]

    clean, facts = build()
    updates = []
    for turn in range(ROUNDS + 1):  # 50 people go, 50 others come, and one birthplace is disputed
        newcomers = people(range(size + 50 * turn, size + 50 * (turn + 1)))
        (docs / "news.ttl").write_text(f"{newcomers}:p{turn} :bornIn :t7 .")
        updates.append(build()[0])
    print(
        f"{facts:>10,.0f} facts: clean {clean:.1f} s, update {median(updates[1:]) * 1000:.0f} ms", flush=True
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=110_000)
    largest = parser.parse_args().people
    for size in (largest // 10, largest):
        with tempfile.TemporaryDirectory() as home:
            measure(Path(home), size)


if __name__ == "__main__":
    main()
