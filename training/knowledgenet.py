"""KnowledgeNet's sentences from the web, each fully labelled for a few relations."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from factloom.extract.labels import ORGANIZATION, PERSON
from training.examples import Example, Marked, Triple, coverage
from training.grammar import Grammar

# With ~, the subject and the object change places.
PROPERTIES = {
    "SUBSIDIARY_OF": ["P749", "~P355"],
    "HEADQUARTERS": ["P159"],
    "CEO": ["P169"],
    "FOUNDED_BY": ["P112"],
    "DATE_FOUNDED": ["P571"],
    "EMPLOYEE_OR_MEMBER_OF": ["P108"],
    "PLACE_OF_BIRTH": ["P19"],
    "PLACE_OF_RESIDENCE": ["P551"],
    "EDUCATED_AT": ["P69"],
    "SPOUSE": ["P26", "~P26"],
    "CHILD_OF": ["~P40"],
    "DATE_OF_BIRTH": ["P569"],
    "DATE_OF_DEATH": ["P570"],
    "NATIONALITY": ["P27"],
    "POLITICAL_AFFILIATION": ["P102"],
}
# KnowledgeNet reads these more widely than Wikidata does, so a sentence counts only if it has the words.
NARROWED = {
    "PLACE_OF_RESIDENCE": re.compile(r"\b(liv(e|ing)|resid|moved|settled|home|relocat)"),
    "EMPLOYEE_OR_MEMBER_OF": re.compile(r"(?is)\A(?!.*\b(member|play|band|team|club|season|party))"),
}
PRONOUNS = {PERSON: ("he", "she", "his", "her", "him"), ORGANIZATION: ("it", "its", "the company", "company")}
INTRODUCED = -1


def example(passage: dict[str, Any], mentions: list[Marked], grammar: Grammar) -> Example:
    """Label a sentence. If it speaks of "she" or "the company", a sentence that names them goes before."""
    text = passage["passageText"]
    usable = [
        name for name in passage["annotatedProperties"] if name not in NARROWED or NARROWED[name].search(text)
    ]
    facts = [fact for fact in passage["facts"] if fact["property"] in usable]
    unnamed = unnamed_type(text, mentions)
    triples = {triple for fact in facts for triple in triples_of(fact, mentions, unnamed)}
    known = coverage(**{label.lstrip("~"): 0.9 for name in usable for label in PROPERTIES[name]})
    if unnamed:
        name = grammar.expand("$forename $surname" if unnamed == PERSON else "$O")
        opening = f"{name} {grammar.draw(f'intro_{unnamed}')}. "
        moved = [one._replace(start=one.start + len(opening), end=one.end + len(opening)) for one in mentions]
        text, mentions = opening + text, [Marked(0, len(name), unnamed, INTRODUCED), *moved]
    return Example(text, mentions, triples, coverage=known, tag_weight=0.7)


def unnamed_type(text: str, mentions: list[Marked]) -> str | None:
    """Return the type that a pronoun stands for, if it comes before any name of that type."""
    for kind, pattern in [
        (PERSON, r"\b([Hh]e|[Ss]he|[Hh]is|[Hh]er)\b"),
        (ORGANIZATION, r"\bIts?\b|\b[Tt]he company\b"),
    ]:
        pronoun = re.search(pattern, text)
        if pronoun and not any(one.type == kind and one.start < pronoun.start() for one in mentions):
            return kind
    return None


def triples_of(fact: dict[str, Any], mentions: list[Marked], unnamed: str | None) -> Iterator[Triple]:
    def entity(end: str) -> int | None:
        if fact[f"{end}Text"].lower() in PRONOUNS.get(unnamed, ()):
            return INTRODUCED
        inside = [one for one in mentions if one.start < fact[f"{end}End"] and one.end > fact[f"{end}Start"]]
        return max(inside, key=lambda one: one.end - one.start).entity if inside else None

    subject, object_ = entity("subject"), entity("object")
    if None not in (subject, object_) and subject != object_:
        for label in PROPERTIES[fact["property"]]:
            yield (object_, subject, label[1:]) if label[0] == "~" else (subject, object_, label)
