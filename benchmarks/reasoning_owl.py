"""Run the OWL 2 RL tests through a build, and count the passes by the rule that each test is about.

    python benchmarks/reasoning_owl.py DATA/owl2rl-tests/owl2rl [-v]

An entailment passes if its conclusion is among the facts, and an inconsistency if there is a conflict. The
exit status is 1 if a test fails that is not about a rule which factloom leaves out.
"""

import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

import rdflib

from factloom import KnowledgeBase, build_knowledge_base

LEFT_OUT = {
    "declares the built-in vocabulary": r"-type(-annot)?$|class-(thing|nothing)-term",
    "holds of everything": r"-rflxv|selfsame",
    "reasons about literals (dt-eq, dt-diff, dt-type2)": r"dat-.*-(eq|diff|valid|instance-\w+)$",
    "checks the spelling of a literal": r"dat-.*-illtyped",
}


def passes(test, workspace):
    [premise] = [*test.glob("*.premisegraph.ttl"), *test.glob("*.graph.ttl")]
    conclusion = next(test.glob("*.conclusiongraph.ttl"), None)
    build_knowledge_base([premise], workspace=workspace, max_workers=1)
    facts, conflicts = rdflib.Graph(), []
    if len(rdflib.Graph().parse(premise)):
        with KnowledgeBase(workspace) as kb:
            conflicts = kb.conflicts()
            for fact in kb.facts():
                facts.add((node(fact.subject), rdflib.URIRef(fact.predicate.iri), node(fact.object)))
    return entails(facts, list(rdflib.Graph().parse(conclusion)), {}) if conclusion else bool(conflicts)


def node(end):
    if end.iri:
        return rdflib.URIRef(end.iri)
    plain = end.language or end.datatype == str(rdflib.XSD.string)
    return rdflib.Literal(end.label, end.language, None if plain else end.datatype)


def entails(facts, wanted, known):
    """Say whether some choice of things for the blank nodes puts all the wanted triples among the facts."""
    if not wanted:
        return True
    pattern = [known.get(part) if isinstance(part, rdflib.BNode) else part for part in wanted[0]]
    matches = (dict(zip(wanted[0], triple, strict=True)) for triple in facts.triples(pattern))
    return any(entails(facts, wanted[1:], known | match) for match in matches)


def main():
    outcomes = Counter()
    for test in sorted(Path(sys.argv[1]).iterdir()):
        with tempfile.TemporaryDirectory() as home:
            outcome = "passed" if passes(test, Path(home, "kb")) else None
        reasons = (f"left out: {why}" for why, names in LEFT_OUT.items() if re.search(names, test.name))
        outcome = outcome or next(reasons, "FAILED")
        outcomes[outcome] += 1
        if outcome == "FAILED" or "-v" in sys.argv:
            print(test.name, outcome, flush=True)
    for outcome, number in outcomes.most_common():
        print(f"{number:4} {outcome}")
    sys.exit("FAILED" in outcomes)


if __name__ == "__main__":
    main()
