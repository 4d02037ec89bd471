"""Label real prose by machine, so that the model meets sentences that no template would write.

Names come from the teacher and from an earlier model. A parse then decides each pair: a verb that links
the two gives a phrase, or shows that nothing is asserted; names far apart are unrelated; and for names close
together the earlier model is believed where it is sure. Swapping a sentence's nouns for names gives more.
"""

from __future__ import annotations

import argparse
import json
import pickle
import random
import re
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import spacy
from spacy.tokens import Doc, Token

from factloom.extract.labels import LOCATION, ORGANIZATION, OTHER, PERSON, PHRASE, UNSTATED
from factloom.extract.local.english import English
from factloom.extract.names import Names
from factloom.extract.names.demonyms import DEMONYM
from factloom.records import VALUE_TYPES, Claim, Document, Mention
from factloom.sentences import blocks
from training import drafts, knowledgenet, syntax, texts
from training.corpora import NAME_TYPES
from training.examples import ANY, Example, Marked, coverage
from training.grammar import Grammar, lines

NEAR, FAR, SURE = 2, 4, 0.7
_PRONOUN = re.compile(r"\b([Hh]e|[Ss]he|[Hh]is|[Hh]er|Its?|[Tt]he (company|firm|group|band|team))\b")
_UNKNOWN = coverage()


class Labeller:
    def __init__(self, data: Path, runs: Path, model: Path) -> None:
        self.student, self.grammar = English(model), Grammar(data)
        self.taught = json.loads((runs / "teacher.json").read_bytes())
        self.parse = spacy.load("en_core_web_sm", exclude=["ner"])
        # These verbs may state a relation that the model knows, so they are never made phrases.
        labelled = (
            line for line in lines("clauses.txt") if re.search(r"=>.* P\d\d", line) and "<" not in line
        )
        self.reserved = {self.grammar.expand(line)[1:].split()[0] for line in labelled for _ in range(50)}
        self.reserved |= {"bear", "base", "locate", "headquarter", "produce", "situate", "educate"}

    def read(self, text: str) -> tuple[list[Marked], set[tuple[int, int, str]]]:
        """Return a text's mentions, and the triples of which the earlier model is sure."""
        findings = list(self.student.extract(text, list(blocks(Document(text)))))
        guessed = [one for one in findings if isinstance(one, Mention)]
        spans = merge(
            self.taught.get(text),
            [
                (one.start, one.end, LOCATION if DEMONYM.fullmatch(one.name.label) else one.name.type)
                for one in guessed
            ],
        )
        keys = Names().add([(text[start:end], kind) for start, end, kind in spans])
        mentions = [Marked(*span, keys.index(key)) for span, key in zip(spans, keys, strict=True)]
        at = {one[:2]: one.entity for one in mentions}
        entity = {one.name: at[one.start, one.end] for one in guessed if (one.start, one.end) in at}
        return mentions, {
            (entity[one.subject], entity[one.object], one.predicate.iri.rpartition("/")[2])
            for one in findings
            if isinstance(one, Claim) and one.confidence > SURE and {one.subject, one.object} <= entity.keys()
            if "wikidata" in one.predicate.iri
        }

    def label(self, doc: Doc) -> Example:
        mentions, sure = self.read(doc.text)
        example = Example(doc.text, mentions, coverage=_UNKNOWN, tag_weight=float(doc.text in self.taught))
        heads = {doc.char_span(one.start, one.end, alignment_mode="expand").root: one for one in mentions}
        linked = set()
        for link in syntax.links(doc):
            subject, object_ = heads.get(link.subject), heads.get(link.object)
            if subject and object_ and subject.entity != object_.entity:
                linked.add(frozenset([subject.entity, object_.entity]))
                if not {subject.type, object_.type} & VALUE_TYPES:
                    self.note(example, link, subject.entity, object_.entity)
        for pair, steps in nearness(heads).items():
            a, b = pair
            if steps <= NEAR or pair in linked:
                withheld = (a, b, UNSTATED) in example.triples
                example.triples |= {one for one in sure if set(one[:2]) == pair and not withheld}
            if pair not in linked and steps >= FAR:
                example.unrelated.add((a, b))
            elif pair not in linked:
                example.refuted |= {(a, b, PHRASE), (b, a, PHRASE)}
        return example

    def note(self, example: Example, link: syntax.Link, a: int, b: int, shift: int = 0) -> None:
        asserted = syntax.asserted(link.verb)
        if asserted is False:
            example.triples |= {(a, b, UNSTATED), (b, a, UNSTATED)}
            example.unrelated.add((a, b))
        elif asserted and link.verb.lemma_ not in self.reserved:
            example.phrases[a, b] = link.verb.idx + shift, link.last.idx + len(link.last) + shift
            example.unrelated.add((a, b))

    def swapped(self, doc: Doc, letters: str) -> Iterator[Example]:
        """Yield sentences whose subject and object have made way for names from the lists `letters`."""
        chunks = {chunk.root: chunk for chunk in doc.noun_chunks}
        for link in syntax.links(doc):
            subject, object_, sentence = chunks.get(link.subject), chunks.get(link.object), link.verb.sent
            if not (subject and object_ and subject.end <= link.verb.i <= link.last.i < object_.start):
                continue
            if len(sentence) > 45 or {subject[0].lower_, object_[0].lower_} & {"no", "neither", "it", "that"}:
                continue
            if syntax.children(link.subject, "prep") or syntax.children(link.object, "prep", "relcl", "acl"):
                continue
            example = Example(
                doc.text[sentence.start_char : subject.start_char], [], coverage=_UNKNOWN, tag_weight=0
            )
            self.append_name(example, letters)
            shift = len(example.text) - subject.end_char
            example.text += doc.text[subject.end_char : object_.start_char]
            self.append_name(example, letters)
            example.text += doc.text[object_.end_char : sentence.end_char].rstrip()
            self.note(example, link, 0, 1, shift)
            if example.unrelated:
                yield example

    def append_name(self, example: Example, letters: str) -> None:
        letter = random.choice(letters)
        name, start = self.grammar.draw(letter), len(example.text)
        example.mentions.append(Marked(start, start + len(name), drafts.TYPES[letter], len(example.mentions)))
        example.text += name if start else name[0].upper() + name[1:]


def merge(taught: list[list] | None, guessed: list[tuple[int, int, str]]) -> list[tuple[int, int, str]]:
    """Take people, places and organisations from the teacher, and all else from the earlier model."""
    if taught is None:
        return guessed

    def overlapping(span: tuple, others: list) -> list:
        return [other for other in others if other[0] < span[1] and other[1] > span[0]]

    spans = [(start, end, NAME_TYPES[kind]) for start, end, kind in taught]
    names = [span for span in spans if span[2] != ANY]
    kept = [
        span
        for span in guessed
        if not overlapping(span, names)
        and (span[2] not in (PERSON, ORGANIZATION, LOCATION) or overlapping(span, spans))
    ]
    others = [(*span[:2], OTHER) for span in spans if span[2] == ANY and not overlapping(span, kept)]
    return sorted(names + kept + others)


def nearness(heads: dict[Token, Marked]) -> dict[frozenset[int], int]:
    """Return the fewest steps between each two entities. A pronoun leaves the matter open."""
    steps: dict[frozenset[int], int] = {}
    for one, other in combinations(sorted(heads), 2):
        if one.sent != other.sent:
            may_refer = heads[one].type in (PERSON, ORGANIZATION) and _PRONOUN.search(other.sent.text)
            apart = NEAR + 1 if may_refer else FAR
        elif other in one.conjuncts:
            apart = NEAR + 1 if heads[one].type == heads[other].type == LOCATION else FAR
        else:
            apart = syntax.distance(one, other)
        if len(pair := frozenset([heads[one].entity, heads[other].entity])) == 2:
            steps[pair] = min(apart, steps.get(pair, FAR))
    return steps


def label_all(data: Path, labeller: Labeller) -> dict[str, list[Example]]:
    sets: dict[str, list[Example]] = {"swapped": [], "knowledgenet": []}
    for source, letters in [(texts.news, "OOPPC"), (texts.speeches, "OPCG"), (texts.papers, "KKAEX")]:
        for doc in labeller.parse.pipe(source(data), batch_size=16):
            sets.setdefault(source.__name__, []).append(labeller.label(doc))
            sets["swapped"] += labeller.swapped(doc, letters)
    for passage in texts.knowledgenet(data):
        mentions, _ = labeller.read(passage["passageText"])
        sets["knowledgenet"].append(knowledgenet.example(passage, mentions, labeller.grammar))
    return sets


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("runs", type=Path, help="has teacher.json, and is where silver.pickle goes")
    parser.add_argument("model", type=Path, help="the earlier model, exported")
    options = parser.parse_args()
    random.seed(0)
    labelled = label_all(options.data, Labeller(options.data, options.runs, options.model))
    (options.runs / "silver.pickle").write_bytes(pickle.dumps(labelled))
