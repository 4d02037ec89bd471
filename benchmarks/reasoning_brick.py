"""Reason over Soda Hall with Brick: compare the conclusions with `reasonable`, and the CPU time with `owlrl`.

    python benchmarks/reasoning_brick.py DATA/ontologies/brick [--version 1.3] [--only owlrl]

Each time is that of a whole process and its children, from reading the two files to the last conclusion.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from harness import leave_the_network, timed

THING = "http://www.w3.org/2002/07/owl#Thing"
LOAD = "import sys, rdflib; graph = rdflib.Graph().parse(sys.argv[1]).parse(sys.argv[2]); "
PEERS = {
    "reasonable": "import reasonable; r = reasonable.PyReasoner(); r.from_graph(graph); r.reason()",
    "owlrl": "import owlrl; owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(graph)",
}


def cpu_seconds(*arguments):
    return timed([sys.executable, *map(str, arguments)], Path.cwd()).cpu_seconds


def by_reasonable(ontology, building):
    """Return all that `reasonable` holds about the building's things, but that each is a Thing."""
    import rdflib
    import reasonable

    reasoner = reasonable.PyReasoner()
    reasoner.from_graph(rdflib.Graph().parse(ontology).parse(building))
    named = (triple for triple in reasoner.reason() if not any(isinstance(n, rdflib.BNode) for n in triple))
    triples = (tuple(map(str, triple)) for triple in named)
    return {(s, p, o) for s, p, o in triples if "building_example" in s + o and o != THING}


def compare(ontology, building):
    from factloom import KnowledgeBase

    with tempfile.TemporaryDirectory() as home:
        seconds = cpu_seconds("-m", "factloom", "build", building, "--ontology", ontology, "-w", f"{home}/kb")
        with KnowledgeBase(f"{home}/kb") as kb:
            facts = kb.facts()
    ours = {(f.subject.iri, f.predicate.iri, f.object.iri or f.object.label) for f in facts}
    theirs = by_reasonable(ontology, building)
    print(f"factloom: {seconds:.1f} s, {len(facts):,} facts, {sum(f.inferred for f in facts):,} inferred")
    print(f"beside reasonable: {len(ours - theirs)} extra, {len(theirs - ours)} missing")
    return ours == theirs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--version", default="1.4")
    parser.add_argument("--only", nargs="+", choices=["factloom", *PEERS], default=["factloom", *PEERS])
    options = parser.parse_args()
    leave_the_network()
    files = options.folder / f"Brick-{options.version}.ttl", options.folder / "soda_brick.ttl"
    for peer in (name for name in PEERS if name in options.only):
        print(f"{peer}: {cpu_seconds('-c', LOAD + PEERS[peer], *files):.1f} s", flush=True)
    if "factloom" in options.only and not compare(*files):
        sys.exit(1)


if __name__ == "__main__":
    main()
