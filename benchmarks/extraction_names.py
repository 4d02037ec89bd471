"""How well the local model finds the names of people, organisations and places, in English and Chinese.

python benchmarks/extraction_names.py [DATA] [--model FOLDER]

"Exact" needs the right characters and type. "Found" needs a name of any type that overlaps a gold one, and
counts a person, organisation or place that overlaps none as wrong.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from harness import DATA

from factloom.extract.local import LocalModel, UnreadableLanguage
from factloom.records import VALUE_TYPES, Document, Mention

TYPES = {"PER": "Person", "ORG": "Organization", "LOC": "Location"}
ENGLISH, CHINESE = "ner/uner-en-ewt/en_ewt-ud-test.iob2", "ner/uner-zh-gsdsimp/zh_gsdsimp-ud-test.iob2"
SETS = {
    "English news blogs": (ENGLISH, "weblog"),
    "English newsgroups": (ENGLISH, "newsgroup"),
    "English mail": (ENGLISH, "email"),
    "Chinese": (CHINESE, ""),
}

Span = tuple[int, int, str]


def sentences(path: Path, genre: str) -> Iterator[tuple[str, set[Span]]]:
    for block in path.read_text("utf-8").strip().split("\n\n"):
        if f"# sent_id = {genre}" in block:
            text = block.split("# text = ")[1].split("\n")[0]
            rows = [line.split("\t") for line in block.splitlines() if not line.startswith("#")]
            yield text, set(gold_names(text, rows))


def gold_names(text: str, rows: list[list[str]]) -> list[Span]:
    names, position = [], 0
    for _, word, tag, *_ in rows:
        start = max(text.find(word, position), position)
        position = start + len(word)
        if tag[2:] in TYPES:
            names.append((names.pop()[0] if tag[0] == "I" else start, position, TYPES[tag[2:]]))
    return names


def found_names(model: LocalModel, text: str) -> set[Span]:
    try:
        mentions = [one for one in model.extract(Document(text)) if isinstance(one, Mention)]
    except UnreadableLanguage:
        return set()
    return {(one.start, one.end, one.name.type or "") for one in mentions if one.name.type not in VALUE_TYPES}


def overlapping(some: Iterable[Span], others: set[Span]) -> int:
    return sum(any(start < other[1] and end > other[0] for other in others) for start, end, _ in some)


def score(model: LocalModel, labelled: Iterable[tuple[str, set[Span]]]) -> str:
    counts: Counter[str] = Counter()
    for text, gold in labelled:
        found = found_names(model, text)
        typed = {name for name in found if name[2] in TYPES.values()}
        counts.update(gold=len(gold), made=len(typed), exact=len(typed & gold))
        counts.update(right=overlapping(typed, gold), found=overlapping(gold, found))
    gold, made, exact = counts["gold"], counts["made"], counts["exact"]
    return (
        f"{gold} names; exact P {exact / made:.3f} R {exact / gold:.3f} F1 {2 * exact / (made + gold):.3f}; "
        f"found P {counts['right'] / made:.3f} R {counts['found'] / gold:.3f}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=DATA)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--only", default="", help="a pattern that the sets' titles must hold")
    options = parser.parse_args()
    local = LocalModel(options.model)
    for title, (path, genre) in SETS.items():
        if re.search(options.only, title):
            print(f"{title}: {score(local, sentences(options.data / path, genre))}")
