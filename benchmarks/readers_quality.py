"""How much of a document's real text the readers give, as word F1 against published gold text.

python benchmarks/readers_quality.py [DATA]
"""

import gzip
import json
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from harness import DATA
from lxml import etree

from factloom.readers import read

TARGETS = {"docs-jose": 0.90, "docs-web": 0.95}


def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", unicodedata.normalize("NFKC", text).lower()))


def score(found: str, gold: str) -> tuple[float, float, float]:
    """Return the precision, recall and F1 of one document's bag of words."""
    ours, theirs = words(found), words(gold)
    common = (ours & theirs).total()
    return (
        common / max(ours.total(), 1),
        common / theirs.total(),
        2 * common / (ours.total() + theirs.total()),
    )


def papers(data: Path) -> Iterator[tuple[str, str]]:
    """Yield each PDF's text, with all the text of its JATS file."""
    for jats in sorted((data / "docs-jose").glob("*.jats")):
        pdf = jats.with_suffix(".pdf")
        yield read(pdf.read_bytes(), pdf.name).text, " ".join(etree.parse(jats).getroot().itertext())


def web_pages(data: Path) -> Iterator[tuple[str, str]]:
    """Yield each page's text, with its article body."""
    for stem, gold in json.loads((data / "docs-web" / "ground-truth.json").read_bytes()).items():
        page = gzip.decompress((data / "docs-web" / "html" / f"{stem}.html.gz").read_bytes())
        yield read(page, "page.html").text, gold["articleBody"]


def main(data: Path) -> int:
    met = True
    for name, pairs in (("docs-jose", papers(data)), ("docs-web", web_pages(data))):
        scores = [score(found, gold) for found, gold in pairs]
        precision, recall, f1 = map(mean, zip(*scores, strict=True))
        met &= f1 >= TARGETS[name]
        print(
            f"{name}: {len(scores)} documents, precision {precision:.3f}, recall {recall:.3f}, F1 {f1:.3f}; "
            f"target {TARGETS[name]:.2f} {'met' if f1 >= TARGETS[name] else 'MISSED'}"
        )
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if len(sys.argv) > 1 else DATA))
