"""Turn marked-up text into an example.

`{O1}` is a slot for a name from the list O, `{O}` one that no label refers to, and `{O1=}` a short form of
O1. `<...>` marks a linking phrase. Labels follow `=>`, as `subject relation object` with `;` between them.
The relation is a Wikidata property, or `~` or `~2` for the first or second phrase. With `!` before it, the
text does not assert it. A label whose slot was not chosen is dropped.
"""

from __future__ import annotations

import random
import re
from itertools import count

from factloom.extract.labels import LOCATION, ORGANIZATION, OTHER, PERSON, TERM, UNSTATED
from factloom.records import DATE, NUMBER
from training.examples import Example, Marked, coverage
from training.grammar import Grammar

TYPES = {
    **dict.fromkeys("OUGFJ", ORGANIZATION),
    **dict.fromkeys("LC", LOCATION),
    **dict.fromkeys("XNVZ", OTHER),
    **dict.fromkeys("AEKW", TERM),
    **dict.fromkeys("MQ", NUMBER),
    "P": PERSON,
    "D": DATE,
}
SENTENCE_START = "^"

_SLOT = re.compile(r"\{([A-Z]\d?)(=?)\}")
_MARK = re.compile(r"(\{[A-Z]#\d+=?\}|<\d+:|>|\^)")
_WEEKDAY = re.compile(r"\w+day")
_COVERAGE = coverage(0.9, **{UNSTATED: 0.0})


class Draft:
    """Gathers the labels of a text while its parts are being put together."""

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self.names: dict[int, str] = {}
        self._numbers = count()
        self._triples: set[tuple[int, int, str]] = set()
        self._phrases: dict[int, list[tuple[int, int]]] = {}

    def slot(self, kind: str) -> str:
        """Return the mark of a new entity."""
        number, name = next(self._numbers), self.grammar.draw(kind)
        while name in self.names.values():
            name = self.grammar.draw(kind)
        self.names[number] = name
        return f"{{{kind}#{number}}}"

    def fill(self, template: str, stated: bool = True, **given: str) -> str:
        """Expand a template, and note its labels. `given` has the marks that some slots stand for."""
        body, _, labels = template.partition(" => ")
        slots = dict(given)

        def mark(slot: re.Match[str]) -> str:
            if slot[1] not in slots or len(slot[1]) == 1:
                slots[slot[1]] = self.slot(slot[1][0])
            return slots[slot[1]].replace("}", slot[2] + "}")

        text = _SLOT.sub(mark, self.grammar.expand(body))
        phrases = [next(self._numbers) for _ in range(text.count("<"))]
        numbers = iter(phrases)
        if phrases and "S" in given and not labels:
            labels = f"S ~ {next(name for name in slots if name[1:])}"
        for subject, relation, object_ in map(str.split, filter(None, labels.split(";"))):
            for pair in self._pairs(slots.get(subject, ""), slots.get(object_, "")):
                self._note(pair, relation if stated else "!", phrases)
        return re.sub("<", lambda _: f"<{next(numbers)}:", text)

    def _pairs(self, subjects: str, objects: str) -> list[tuple[int, int]]:
        return [(a, b) for a in numbers_in(subjects) for b in numbers_in(objects)]

    def _note(self, pair: tuple[int, int], relation: str, phrases: list[int]) -> None:
        if relation[0] == "!":
            self._triples |= {(*pair, UNSTATED), (*pair[::-1], UNSTATED)}
        elif relation[0] == "~":
            self._phrases.setdefault(phrases[int(relation[1:] or 1) - 1], []).append(pair)
        else:
            self._triples.add((*pair, relation))

    def finish(self, marked: str) -> Example:
        """Put the names in, and return the text with its labels."""
        example, opening, phrase = Example("", [], self._triples, coverage=_COVERAGE), False, (0, 0)
        for part in filter(None, _MARK.split(re.sub(r" +([,;.?])", r"\1", re.sub(" +", " ", marked)))):
            if part == SENTENCE_START:
                opening = True
            elif part[0] == "<":
                phrase = int(part[1:-1]), len(example.text)
            elif part == ">":
                pairs = self._phrases.get(phrase[0], [])
                example.phrases |= dict.fromkeys(pairs, (phrase[1], len(example.text)))
            else:
                start = len(example.text)
                words = self._mention(part, example) if part[0] == "{" else part
                example.text += words[0].upper() + words[1:] if opening else words
                opening = opening and not example.text[start:].strip('" ')
        return example

    def _mention(self, mark: str, example: Example) -> str:
        [number], kind = numbers_in(mark), TYPES[mark[1]]
        name, again = self.names[number], any(one.entity == number for one in example.mentions)
        if "=" in mark:
            name = (
                "".join(word[0] for word in name.split()).upper() if name.count(" ") > 1 else name.split()[0]
            )
        elif again and kind == PERSON:
            name = name.split()[-1]
        elif again and kind == ORGANIZATION and mark[1] == "O" and random.random() < 0.5:
            name = name.split()[0] if len(name.split()[0]) > 3 else name
        wants_article = mark[1] == "K" and name.split()[-1].islower() and random.random() < 0.85
        article = "the " if wants_article and not example.text.lower().endswith("the ") else ""
        start = len(example.text) + len(article)
        if not _WEEKDAY.fullmatch(name) or kind != DATE:
            kind = OTHER if mark[1] == "K" and not name.split()[-1].islower() else kind
            example.mentions.append(Marked(start, start + len(name), kind, number))
        return article + name


def numbers_in(marks: str) -> list[int]:
    return [int(number) for number in re.findall(r"#(\d+)", marks)]
