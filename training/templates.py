"""Everyday text, composed from the model-written clauses and passages in data/.

A clause is a verb phrase: `*` marks its verb, and S stands for its subject in the labels. It is inflected,
asserted or withheld, and set in one of the shapes below. `drafts` and `grammar` explain the other marks.
"""

from __future__ import annotations

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from training.drafts import Draft, numbers_in
from training.examples import Example
from training.grammar import Grammar, inflect, lines

STATED_SHARE = 0.72
SUBJECTS = {"O": 38, "P": 22, "A": 15, "E": 5, "K": 13, "X": 3, "G": 2, "C": 2}

_VERB = re.compile(r"\*(<\d+:)?([\w-]+)")
_LAST_SLOT = re.compile(r"\{([A-Z])#\d+\}$")
_BE_WITH_DO = re.compile(
    r"\b(does|did)(n't| not| indeed)((?: actually| currently| ultimately| \w+ly| in fact)?) be\b"
)
_PLURALS = {"is": "are", "was": "were", "has": "have", "does": "do"}


class Subject(NamedTuple):
    mark: str
    letter: str
    kind: str


class Writer:
    """Writes one text."""

    def __init__(self, grammar: Grammar, clauses: dict[str, list[str]], kinds: dict[str, str]) -> None:
        self.draft, self.grammar, self.clauses, self.kinds = Draft(grammar), grammar, clauses, kinds

    def subject(self) -> Subject:
        [letter] = random.choices(list(SUBJECTS), list(SUBJECTS.values()))
        return Subject(self.draft.slot(letter), letter, self.kinds[letter])

    def words(self, name: str) -> str:
        return self.draft.fill(f"${name}")

    def maybe(self, chance: float, template: str) -> str:
        return self.draft.fill(template) if random.random() < chance else ""

    def clause(self, subject: Subject, stated: bool = True, pattern: str = "") -> str:
        """Return a verb phrase whose verb is still marked; now and then with a list as its object."""
        fitting = [line for line in self.clauses[subject.letter] if re.match(pattern, line)]
        line, given = random.choice(fitting or self.clauses[subject.letter]), {"S": subject.mark}
        last = re.search(r"\{([OPAEKXW])1\}(?: =>|$)", line)
        if last and random.random() < 0.14 and not re.search(r"P169|P488|P26|P749 O1", line):
            *most, final = (self.draft.slot(last[1]) for _ in range(random.choice([2, 2, 3])))
            given[f"{last[1]}1"] = f"{', '.join(most)} and {final}"
        return self.draft.fill(line, stated, **given)

    def inflected(self, clause: str, subject: Subject, manner: str) -> str:
        """`manner` is the words before the verb, and then the name of its form."""
        *before, form = manner.split()
        plural = re.search(r"[a-z][^sui]s$", self.draft.names[numbers_in(subject.mark)[0]])
        plural = plural and subject.kind == "science"

        def verb(found: re.Match[str]) -> str:
            word = found[2] if plural and form == "present" and found[2] != "be" else inflect(found[2], form)
            return " ".join([*before, (found[1] or "") + word])

        text = _BE_WITH_DO.sub(
            lambda do: ("is" if do[1] == "does" else "was") + do[2] + do[3], _VERB.sub(verb, clause, 1)
        )
        return re.sub(r"^(is|was|has|does)", lambda word: _PLURALS[word[0]], text) if plural else text

    def manner(self, subject: Subject, stated: bool) -> str:
        if stated:
            return self.grammar.draw("stated" if subject.kind in ("firm", "person") else "stated_science")
        acts = subject.kind in ("firm", "person") and random.random() < 0.4
        return self.grammar.draw("unstated_agent" if acts else "unstated")

    def predicate(self, subject: Subject, stated: bool | None = None, framed: bool = False) -> str:
        """Return a finite verb phrase. A framed one is withheld by the words around it, not by its own."""
        stated = random.random() < STATED_SHARE if stated is None else stated
        clause = self.clause(subject, stated)
        text = self.inflected(clause, subject, self.manner(subject, stated or framed))
        last = _LAST_SLOT.search(text)
        if last and last[1] in self.kinds and not framed and random.random() < 0.12:
            return text + self.aside(Subject(last[0], last[1], self.kinds[last[1]])).rstrip(",")
        after = self.maybe(0.45, f" $after_{subject.kind}")
        return text + ("" if framed and after[:2] in (" ,", " ;") else after)

    def idle(self, subject: Subject) -> str:
        manner = self.manner(subject, random.random() < 0.7)
        return self.inflected(self.words(f"idle_{subject.kind}"), subject, manner)

    def rest(self, subject: Subject) -> str:
        return self.predicate(subject) if random.random() < 0.5 else self.idle(subject)

    def aside(self, subject: Subject) -> str:
        """Return words between commas, which hold whatever becomes of the main clause."""
        chance = random.random()
        if chance < 0.25:
            return f", {self.words(f'gloss_{subject.kind}')},"
        if chance < 0.65 and subject.letter not in "GC":
            return f", {self.clause(subject, pattern=r'[*]be ').removeprefix('*be ')},"
        stated = random.random() < 0.85
        clause = self.inflected(self.clause(subject, stated), subject, self.manner(subject, stated))
        return f", {'who' if subject.kind == 'person' else 'which'} {clause},"

    def named(self, subject: Subject) -> str:
        title = self.maybe(0.2, f"$title_{subject.letter} ") if subject.letter in "OPGAK" else ""
        return title + subject.mark + (self.aside(subject) if random.random() < 0.12 else "")

    def pronoun(self, subject: Subject) -> str:
        choices = {"person": "[he|she]", "firm": "[it|it|the company|the $firm]"}
        return self.grammar.expand(choices.get(subject.kind if subject.letter not in "GC" else "", "it"))

    def plain(self, subject: Subject) -> str:
        return f"{self.maybe(0.25, '$opening ')}{self.named(subject)} {self.predicate(subject)}."

    def twofold(self, subject: Subject) -> str:
        stated = random.random() < 0.8
        first = self.inflected(self.clause(subject, stated), subject, self.manner(subject, stated))
        joint = random.choice([" and", " and", ", and", " but", ", but"]) if stated else ", but"
        return f"{self.named(subject)} {first}{joint} {self.predicate(subject)}."

    def interrupted(self, subject: Subject) -> str:
        return f"{subject.mark}{self.aside(subject)} {self.rest(subject)}."

    def fronted(self, subject: Subject) -> str:
        opener = self.grammar.draw("fronted")
        clause = self.inflected(self.clause(subject, "!" not in opener), subject, opener.replace("!", ""))
        return f"{clause.removeprefix('being ')}, {subject.mark} {self.rest(subject)}."

    def object_first(self, subject: Subject) -> str:
        stated = random.random() < 0.8
        clause = self.clause(subject, stated, r"[*](?!be )[^{]*\{[OPAEKX]1\}( =>|$)")
        clause = self.inflected(clause, subject, self.manner(subject, stated))
        last = _LAST_SLOT.search(clause)
        if not last or last[1] not in self.kinds or clause.count("{") > 1:
            return f"{subject.mark} {clause}."
        other = Subject(last[0], last[1], self.kinds[last[1]])
        relative = f"{'whom' if other.kind == 'person' else 'which'} {subject.mark} {clause[: last.start()]}"
        return f"{other.mark}, {relative}{self.maybe(0.5, ' $when')}, {self.rest(other)}."

    def continued(self, subject: Subject) -> str:
        again = self.pronoun(subject) if random.random() < 0.75 else subject.mark
        return f"{self.named(subject)} {self.rest(subject)}. ^{again} {self.predicate(subject)}."

    def reported(self, subject: Subject) -> str:
        if subject.kind not in ("firm", "person"):
            return self.plain(subject)
        stated = random.random() < 0.75
        verb = self.words("said") + self.maybe(0.3, " $when") if stated else self.words("denied")
        clause = self.predicate(subject) if stated else self.predicate(subject, False, framed=True)
        pronoun = self.pronoun(subject) if subject.kind == "person" else "it"
        return f"{self.named(subject)} {verb}{self.maybe(0.6, ' that')} {pronoun} {clause}."

    def framed(self, subject: Subject) -> str:
        stated = random.random() < 0.42
        before, after = self.words("asserting" if stated else "withholding").split("%", 1)
        clause = self.predicate(subject) if stated else self.predicate(subject, False, framed=True)
        return f"{before}{self.named(subject)} {clause}{after}{'' if after.endswith('?') else '.'}"

    def asked(self, subject: Subject) -> str:
        helper, form = self.grammar.draw("asking").rsplit(" ", 1)
        clause = self.inflected(self.clause(subject, stated=False), subject, form)
        if clause.startswith("be ") and helper.endswith(("did", "does")):
            helper, clause = helper.replace("did", "was").replace("does", "is"), clause[3:]
        return f"{helper} {subject.mark} {clause}{self.maybe(0.2, ' $when')}?"

    def joined(self, subject: Subject) -> str:
        other, joint = self.subject(), random.choice([", while", ", and", ", but", ";", ", whereas"])
        return f"{subject.mark} {self.rest(subject)}{joint} {other.mark} {self.rest(other)}."

    def shared(self, subject: Subject) -> str:
        both = subject._replace(mark=f"{subject.mark} and {self.draft.slot(subject.letter)}")
        clause = self.inflected(self.clause(both), both, self.grammar.expand("[|both |each ]past"))
        return f"{both.mark} {re.sub(r'^was', 'were', clause)}."


SHAPES: dict[Callable[[Writer, Subject], str], float] = {
    Writer.plain: 26,
    Writer.twofold: 7,
    Writer.interrupted: 11,
    Writer.fronted: 3,
    Writer.object_first: 4,
    Writer.continued: 10,
    Writer.reported: 5,
    Writer.framed: 17,
    Writer.asked: 4,
    Writer.joined: 4,
    Writer.shared: 3,
}


def read_clauses() -> tuple[dict[str, list[str]], dict[str, str]]:
    """Return the clauses and the kind of each subject's letter."""
    clauses, kinds, letter = defaultdict(list), {}, ""
    for line in lines("clauses.txt"):
        if line.startswith("=="):
            _, letter, kinds[letter] = line.split()
        else:
            clauses[letter].append(line)
    return clauses, kinds


def everyday(data: Path) -> Iterator[Example]:
    """Yield new texts of one to six parts, for ever."""
    grammar, (clauses, kinds), passages = Grammar(data), read_clauses(), list(lines("passages.txt"))
    while True:
        writer, text = Writer(grammar, clauses, kinds), ""
        for _ in range(random.choice([1, 1, 2, 3, 4, 6])):
            if random.random() < 0.42:
                part = writer.draft.fill(random.choice(passages))
            else:
                [shape] = random.choices(list(SHAPES), list(SHAPES.values()))
                part = shape(writer, writer.subject())
            text += f"^{part}" + (" " if part[-1] in ".?" and random.random() < 0.7 else "\n\n")
        yield writer.draft.finish(text.strip().replace(",,", ",").replace(",.", "."))
