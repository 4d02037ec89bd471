"""Print random facts of a workspace beside their quotes, for a reader to judge.

python benchmarks/extraction_sample.py WORKSPACE [--count 100] [--seed 0]
"""

import argparse
import random

from factloom import KnowledgeBase

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    random.seed(options.seed)
    with KnowledgeBase(options.workspace) as kb:
        facts = sorted((fact for fact in kb.facts() if not fact.inferred), key=lambda fact: fact.id)
    print(len(facts), "facts")
    for number, fact in enumerate(random.sample(facts, min(options.count, len(facts))), 1):
        print(f"{number}. {fact} ({fact.confidence:.2f})\n   {' '.join(fact.evidence[0].quote.split())}")
