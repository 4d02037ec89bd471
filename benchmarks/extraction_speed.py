"""The local model's speed on one core, and how its time and memory grow with one document's length.

python benchmarks/extraction_speed.py [--data FOLDER] [--words 10000]

Each kind of text is read at `--words` and at ten times that, each time in a new process. Times are CPU time.
"""

import argparse
import random
import re
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from harness import DATA, peak_mebibytes, row

from factloom.extract.local import LocalModel
from factloom.records import Document, Extraction


def prose(corpus, words):
    """Return the first words of a corpus as one text, from its start again if it is too short."""
    text = "\n\n".join(path.read_text("utf-8", "replace") for path in sorted(corpus.rglob("*.txt")))
    spaced = re.findall(r"\S+\s*", text[: 10 * words])
    return "".join(spaced[index % len(spaced)] for index in range(words))


def strangers(words):
    chance = random.Random(0)

    def name():
        return "".join(chance.choice("bdfgklmnprstv") + chance.choice("aeiou") for _ in range(3)).title()

    return " ".join(f"{name()} {name()} works for {name()} Systems in {name()}." for _ in range(words // 8))


TEXTS = {
    "Speeches": lambda data, words: prose(data / "corpus-sotu", words),
    "Wikipedia articles": lambda data, words: prose(data / "corpus-wikipedia", words),
    "The same as one sentence": lambda data, words: re.sub(
        r"[.!?\n]", " ", prose(data / "corpus-wikipedia", words)
    ),
    "Four new names in every eight words": lambda _, words: strangers(words),
}


def measure(kind, data, words):
    document, model = Document(TEXTS[kind](data, words)), LocalModel()
    started = time.process_time()
    Extraction.of(model.extract(document))
    return f"{words / (time.process_time() - started):,.0f}", f"{peak_mebibytes():.0f} MiB"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--words", type=int, default=10_000)
    options = parser.parse_args()
    print(row("Text", "Words", "Words a second", "Memory"))
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for kind in TEXTS:
            for words in (options.words, 10 * options.words):
                print(row(kind, f"{words:,}", *pool.submit(measure, kind, options.data, words).result()))
