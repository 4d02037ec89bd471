"""How many stated relations the local model finds in everyday sentences, and how many others it asserts.

python benchmarks/extraction_everyday.py [--model FOLDER] [--sentences FILE] [--errors]
"""

import argparse
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from factloom.extract.local import DEFAULT_MIN_CONFIDENCE, PHRASE_NAMESPACE, LocalModel
from factloom.records import Claim, Document, Mention

SENTENCES = Path(__file__).parent / "data/everyday.txt"
FOUND, ASSERTED = 0.75, 0.05

Link = tuple[int, Claim, int]


def unmarked(marked: str) -> tuple[str, list[range]]:
    """Return a sentence without its brackets, and the characters that each pair of them held."""
    found = enumerate(re.finditer(r"\[(.*?)\]", marked))
    spans = [range(one.start() - 2 * before, one.end() - 2 * before - 2) for before, one in found]
    return re.sub(r"[\[\]]", "", marked), spans


def links(model: LocalModel, text: str, spans: list[range]) -> Iterator[Link]:
    """Yield each claim between two bracketed entities, with their numbers."""
    findings, numbers = list(model.extract(Document(text))), defaultdict(set)
    for mention in (one for one in findings if isinstance(one, Mention)):
        for number, span in enumerate(spans, 1):
            if mention.start < span.stop and mention.end > span.start:
                numbers[mention.name].add(number)
    for claim in (one for one in findings if isinstance(one, Claim)):
        if claim.confidence >= DEFAULT_MIN_CONFIDENCE:
            yield from ((a, claim, b) for a in numbers[claim.subject] for b in numbers[claim.object])


def fits(link: Link, subject: int, option: str, object_: int) -> bool:
    a, claim, b = link
    if (a, b) != ((object_, subject) if option[0] == "~" else (subject, object_)):
        return False
    if claim.predicate.iri.startswith(PHRASE_NAMESPACE):
        return option.lstrip("~") in claim.predicate.label
    return claim.predicate.iri.endswith("/" + option.lstrip("~"))


def judge(model: LocalModel, line: str) -> Iterator[tuple[bool, bool, list[Link]]]:
    """Yield, for each of a line's relations, whether it is stated and whether the model claims it."""
    marked, _, relations = line.rpartition(" | ")
    found = list(links(model, *unmarked(marked)))
    for subject, options, object_ in map(str.split, relations.split(";")):
        pair = int(subject), int(object_)
        if options == "!":
            yield False, any({a, b} == set(pair) for a, _, b in found), found
        else:
            yield (
                True,
                any(fits(link, pair[0], one, pair[1]) for link in found for one in options.split("/")),
                found,
            )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--sentences", type=Path, default=SENTENCES)
    parser.add_argument("--errors", action="store_true", help="print each sentence that goes wrong")
    options = parser.parse_args()
    model, section = LocalModel(options.model), ""
    tallies: dict[tuple[bool, str], Counter[bool]] = defaultdict(Counter)
    for line in filter(None, options.sentences.read_text("utf-8").splitlines()):
        if line.startswith("#"):
            section = line[2:]
            continue
        for stated, claimed, found in judge(model, line):
            for name in (section, "All"):
                tallies[stated, name][claimed] += 1
            if options.errors and stated != claimed:
                print(line, [f"{a} {claim.predicate.label} {b}" for a, claim, b in found])
    for (stated, name), tally in sorted(tallies.items(), reverse=True):
        what = "stated relations found" if stated else "unstated relations asserted"
        print(f"{name}: {tally[True]} of {tally.total()} {what} ({tally[True] / tally.total():.1%})")
    found, asserted = (
        tallies[stated, "All"][True] / tallies[stated, "All"].total() for stated in (True, False)
    )
    return int(found < FOUND or asserted >= ASSERTED)


if __name__ == "__main__":
    sys.exit(main())
