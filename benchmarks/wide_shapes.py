"""The inputs of wide.py. Each shape makes one thing grow, around a few small documents that never do.

Every shape ties its bulk to Oslo, so one list of operations serves them all. Ada Lovelace stays ordinary.
"""

import random
import sys
from collections.abc import Callable
from enum import Flag, auto
from pathlib import Path
from typing import NamedTuple

from factloom import build_knowledge_base, preset

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import samples

EX = "http://example.org/"
PREFIXES = f"""@prefix : <{EX}> . @prefix schema: <https://schema.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> .
"""
CORE = """
:oslo a schema:Place, :Kind0 ; rdfs:label "Oslo" ; :partOf :area0 .
:partOf a owl:TransitiveProperty . :area0 :partOf :area1 . :Kind0 rdfs:subClassOf :Kind1 .
:ada a schema:Person ; rdfs:label "Ada Lovelace" ; wdt:P19 :london ; wdt:P569 "1815", "1816" ; :saw :oslo .
:london a schema:Place ; rdfs:label "London" . :island a schema:Place ; rdfs:label "Bouvet" ; :near :ice .
:grace a schema:Person ; rdfs:label "Grace Hopper" ; wdt:P19 :oslo .
"""
SYLLABLES = [start + end for start in "bdhkmt" for end in ("al", "en", "or", "is")]


class Growth(Flag):
    """What can be larger in the larger workspace, and so what the time of a job may follow."""

    NOTHING = 0
    GRAPH = auto()  # all its facts, entities and text
    SOURCES = auto()  # their number
    DOCUMENT = auto()  # the length of report.pdf
    HUB = auto()  # the facts and mentions of Oslo
    DEPTH = auto()  # the longest chain from Oslo
    VERSIONS = auto()


class Shape(NamedTuple):
    """`write` adds the bulk before the first build, and `age` runs after it. Both take a size."""

    grows: Growth
    write: Callable[[Path, float], None] = lambda docs, size: None
    age: Callable[[Path, float], None] = lambda docs, size: None


def write_core(docs):
    docs.mkdir(parents=True)
    (docs / "core.ttl").write_text(PREFIXES + CORE)
    (docs / "ada.txt").write_text("Ada Lovelace was born in London. She worked with Charles Babbage.")
    (docs / "report.pdf").write_bytes(samples.pdf(["Grace Hopper was born in Oslo."]))
    (docs.parent / "gold.csv").write_text("subject,predicate,object\nAda Lovelace,place of birth,London\n")
    (docs / "guests.csv").write_text("name,birthplace\nNils Berg,Oslo\n")
    write_news(docs, 0)


def write_news(docs, edition):
    """Write the small file that changes: a value of Oslo's, and one more thing in Oslo."""
    news = f":oslo :visitors {edition} . :stall{edition} :partOf :oslo ; a :Kind0 ."
    (docs / "news.ttl").write_text(PREFIXES + news)


def _word(rng, syllables):
    return "".join(rng.choices(SYLLABLES, k=syllables)).title()


def _person(rng):
    return f"{_word(rng, 2)} {_word(rng, 3)}"


def _town(rng):
    return "Oslo" if rng.random() < 0.2 else _word(rng, 2)


def _paragraph(rng):
    name, year = _person(rng), rng.randrange(1900, 2000)
    return f"{name} was born in {_town(rng)} in {year}. {name.split()[1]} works for {_word(rng, 2)} Bank."


def _table(rng, rows, town=_town):
    years = [rng.randrange(1900, 2000) for _ in range(rows)]
    lines = (f"{_person(rng)},{town(rng)},{_word(rng, 3)} Ltd,{year}-03-14" for year in years)
    return "\n".join(["name,birthplace,company,born", *lines])


def huge(docs, size):
    """One long PDF, and one long table."""
    rng = random.Random(1)
    pages = ["\n\n".join(_paragraph(rng) for _ in range(15)) for _ in range(round(15 * size))]
    (docs / "report.pdf").write_bytes(samples.pdf(["Grace Hopper was born in Oslo.", *pages]))
    (docs / "staff.csv").write_text(_table(rng, round(400 * size)))


def tiny(docs, size):
    """Files of one paragraph, one row or one statement."""
    rng = random.Random(2)
    for number in range(round(120 * size)):
        (docs / f"note{number}.txt").write_text(_paragraph(rng))
        (docs / f"row{number}.csv").write_text(_table(rng, 1))
        (docs / f"link{number}.ttl").write_text(f"{PREFIXES} :page{number} :about :oslo .")


def hub(docs, size):
    """Tables and RDF in which everything leads to Oslo or from it, and some people were born twice."""
    rng = random.Random(3)
    for number in range(3):
        (docs / f"people{number}.csv").write_text(_table(rng, round(100 * size), lambda _: "Oslo"))
        people = [f":person{number}-{row}" for row in range(round(300 * size))]
        lines = [f'{one} wdt:P19 :oslo ; rdfs:label "{_person(rng)}" .' for one in people]
        lines += [f":oslo :honours {one} ." for one in people]
        lines += [f'{one} wdt:P569 "1901", "1902" .' for one in people[::15]]
        (docs / f"people{number}.ttl").write_text(PREFIXES + "\n".join(lines))


def _levels(size):
    return range(1, round(70 * size**0.5))  # what follows from a chain is the square of its length


def classes(docs, size):
    """A chain of classes above Oslo's."""
    lines = (f":Kind{n} rdfs:subClassOf :Kind{n + 1} . :thing{n} a :Kind{n} ." for n in _levels(size * 0.5))
    (docs / "classes.ttl").write_text(PREFIXES + "\n".join(lines))


def chain(docs, size):
    """A chain of areas around Oslo, by a transitive property."""
    lines = (f":area{n} :partOf :area{n + 1} ." for n in _levels(size))
    (docs / "areas.ttl").write_text(PREFIXES + "\n".join(lines))


def versions(docs, size):
    """Publish many versions, each by a real build. Threads spare it the start of workers each time."""
    pipeline = preset()
    for name in ("parse", "extract"):
        pipeline.stages[name].threads = True
    for edition in range(1, round(100 * size)):
        write_news(docs, -edition)
        assert build_knowledge_base(pipeline=pipeline).success
    assert build_knowledge_base().success


SHAPES = {
    "huge": Shape(Growth.GRAPH | Growth.DOCUMENT | Growth.HUB, huge),
    "tiny": Shape(Growth.GRAPH | Growth.SOURCES | Growth.HUB, tiny),
    "hub": Shape(Growth.GRAPH | Growth.HUB, hub),
    "classes": Shape(Growth.GRAPH | Growth.DEPTH | Growth.HUB, classes),
    "chain": Shape(Growth.GRAPH | Growth.DEPTH | Growth.HUB, chain),
    "versions": Shape(Growth.VERSIONS, age=versions),
}
