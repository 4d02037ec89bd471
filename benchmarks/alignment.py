"""How often two names that are joined are one thing, and how many such pairs are found.

python benchmarks/alignment.py DATA   # a folder with redocred/ and er-affiliations/
"""

import csv
import sys
import tempfile
from collections import Counter
from math import comb
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from factloom import KnowledgeBase, build_knowledge_base, preset, stage
from factloom.records import VALUE_TYPES, Extraction, Mention, Name
from training import docred


def entities_by_span(texts, pipeline=None):
    """Build all texts into one graph, and map each mention's document and span to its entity."""
    with tempfile.TemporaryDirectory() as scratch:
        docs, workspace = Path(scratch, "docs"), Path(scratch, "kb")
        docs.mkdir()
        for number, text in enumerate(texts):
            (docs / f"{number}.txt").write_text(text, encoding="utf-8")
        build_knowledge_base(docs, workspace, pipeline=pipeline or preset())
        with KnowledgeBase(workspace) as kb:
            return {
                (int(Path(mention.source).stem), mention.start, mention.end): entity.iri
                for entity in kb.iter_entities()
                for mention in entity.mentions
                if entity.iri
            }


def pairwise(labels):
    """Score a list of (found group, gold group) by the pairs that each side puts together."""
    sides = (labels, (found for found, _ in labels), (gold for _, gold in labels))
    right, made, gold = (sum(comb(n, 2) for n in Counter(side).values()) for side in sides)
    return (
        f"precision {right / made:.3f}, recall {right / gold:.3f} ({made:,} pairs joined, {gold:,} in gold)"
    )


def coreference(data):
    examples = docred.revised(data)[docred.VALIDATION_START :]
    found = entities_by_span(example.text for example in examples)
    gold = {
        (number, mention.start, mention.end): mention.entity
        for number, example in enumerate(examples)
        for mention in example.mentions
        if mention.type not in VALUE_TYPES
    }
    labels = {span: ((span[0], found.get(span, span)), (span[0], entity)) for span, entity in gold.items()}
    spellings = {(examples[n].text[start:end], label): label for (n, start, end), label in labels.items()}
    print("Re-DocRED validation, all gold mentions:", pairwise(list(labels.values())))
    print("  those that were found:", pairwise([labels[span] for span in gold if span in found]))
    print("  each spelling once:", pairwise(list(spellings.values())))


@stage(name="extract", each=True)
def extraction(document) -> Extraction:
    name = document.text.strip()
    return Extraction.of([Mention(Name(name, "Organization"), 0, len(name))])


def affiliations(data):
    with (data / "er-affiliations/affiliations.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    pipeline = preset()
    pipeline.replace_stage(extraction)
    found = entities_by_span((row["affiliation"] for row in rows), pipeline)
    labels = [(iri, rows[number]["label_true"]) for (number, _, _), iri in found.items()]
    print("Affiliations, each string as one name:", pairwise(labels))
    first = {}
    for (number, _, _), iri in sorted(entities_by_span(row["affiliation"] for row in rows).items()):
        if "/Organization" in iri:
            first.setdefault(number, iri)
    labels = [(first.get(number, number), row["label_true"]) for number, row in enumerate(rows)]
    print("  by the first organisation that the model finds in each:", pairwise(labels))


if __name__ == "__main__":
    coreference(Path(sys.argv[1]))
    affiliations(Path(sys.argv[1]))
