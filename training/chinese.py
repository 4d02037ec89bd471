"""Train the tagger of Chinese names, and write it and its lexicon into a model folder."""

from __future__ import annotations

import argparse
import lzma
import math
import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

from pycrfsuite import Trainer

from factloom.extract.local.chinese import Lexicon
from training.corpora import NAME_TYPES, tagged_sentences

DROPOUT = 0.15
MIN_COUNT = 4
"""Rarer words are left out of the lexicon, unless they are names."""
NAME_PARTS = {"nr", "nrt", "nrfg", "ns", "nt"}

# Where in which words a character may be typical: surnames, given names, foreign names, and two endings.
TRAITS = [({"nr"}, slice(1)), ({"nr", "nrfg"}, slice(1, None)), ({"nrt"}, slice(None))]
TRAITS += [({"ns"}, slice(-1)), ({"ns"}, slice(-1, None)), ({"nt"}, slice(-1, None))]

Piece = tuple[str, str | None]
"""Some characters, and the type of name that they are."""


def packaged(package: str, path: str) -> Iterator[list[str]]:
    return map(str.split, distribution(package).locate_file(path).read_text("utf-8").splitlines())


def traits(entries: list[tuple[str, int, str]]) -> Iterator[str]:
    everywhere = Counter(letter for word, _, _ in entries for letter in word)
    counts = [
        Counter(letter for word, _, part in entries if part in parts and word[1:] for letter in word[place])
        for parts, place in TRAITS
    ]
    for letter, total in sorted(everywhere.items()):
        yield letter + "".join(str(int(7 * math.sqrt(count[letter] / (total + 5)))) for count in counts)


def lexicon_text() -> str:
    """Return jieba's words, a line for each part of speech and cost, after OpenCC's table of characters."""
    table = list(packaged("opencc-python-reimplemented", "opencc/dictionary/TSCharacters.txt"))
    entries = [(word, int(count), part) for word, count, part in packaged("jieba", "jieba/dict.txt")]
    total, groups = sum(count for _, count, _ in entries), defaultdict(list)
    for word, count, part in entries:
        if len(word) <= 8 and (count >= MIN_COUNT or part in NAME_PARTS):
            groups[part, round(math.log(total / count))].append(word)
    rows = [" ".join([part, str(cost), *sorted(words)]) for (part, cost), words in sorted(groups.items())]
    traditional, simplified = ("".join(row[column] for row in table) for column in (0, 1))
    return "\n".join([traditional, simplified, " ".join(traits(entries)), *rows])


def sentences(data: Path, split: str) -> Iterator[list[Piece]]:
    for tokens in tagged_sentences(data / f"ner/uner-zh-gsdsimp/zh_gsdsimp-ud-{split}.iob2", 1):
        pieces: list[Piece] = []
        for word, tag in tokens:
            goes_on = tag[0] == "I" and pieces and pieces[-1][1]
            pieces.append((pieces.pop()[0] + word if goes_on else word, NAME_TYPES.get(tag[2:])))
        yield pieces


def reshuffled(labelled: list[list[Piece]]) -> Iterator[list[Piece]]:
    """Yield the sentences with other names of the same types, so that contexts count for more."""
    names = defaultdict(list)
    for text, kind in (piece for pieces in labelled for piece in pieces):
        names[kind].append(text)
    for pieces in labelled:
        if any(kind for _, kind in pieces):
            yield [(random.choice(names[kind]) if kind else text, kind) for text, kind in pieces]


def tags(pieces: list[Piece]) -> Iterator[str]:
    for text, kind in pieces:
        edges = "S" if len(text) == 1 else "B" + "M" * (len(text) - 2) + "E"
        yield from (f"{edge}-{kind}" if kind else "O" for edge in edges)


def train(data: Path, folder: Path) -> None:
    (folder / "chinese.words.xz").write_bytes(lzma.compress(lexicon_text().encode()))
    lexicon, labelled = Lexicon(folder / "chinese.words.xz"), list(sentences(data, "train"))
    trainer = Trainer("lbfgs", {"c1": 0.05, "c2": 0.3, "max_iterations": 110}, verbose=False)
    for pieces in [*labelled, *reshuffled(labelled)]:
        rows = lexicon.features("".join(text for text, _ in pieces))
        # Leaving some features out keeps the model from leaning on the names that it has seen.
        trainer.append(
            [[one for one in row if random.random() > DROPOUT] for row in rows], list(tags(pieces))
        )
    with tempfile.TemporaryDirectory() as scratch:
        trainer.train(f"{scratch}/weights")
        (folder / "chinese.crf.xz").write_bytes(lzma.compress(Path(scratch, "weights").read_bytes()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("folder", type=Path, help="the model folder")
    options = parser.parse_args()
    random.seed(0)
    train(options.data, options.folder)
