"""Rules, and the short text form in which both the user's and the built-in ones are written."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple, NoReturn

from factloom.knowledge.dataset import PREFIXES
from factloom.knowledge.errors import KnowledgeError
from factloom.knowledge.infer.conditions import COMPARISONS, MAY_LIE_IN, TESTS
from factloom.knowledge.ontology import default
from factloom.knowledge.terms import RDF, XSD, Term

MAX_PATTERNS = 16


class Helper(NamedTuple):
    """`~name` or `~?variable`: a relation that only the built-in rules see."""

    of: str | Term


Slot = str | Term | Helper
"""A variable (`?x`), a term, or a helper relation."""

Pattern = tuple[Slot, Slot, Slot]


class Condition(NamedTuple):
    test: str
    arguments: tuple[Slot, ...]


class Rule(NamedTuple):
    """Where every pattern of `body` is matched at a confidence of `least` or more, `head` holds."""

    name: str
    body: tuple[Pattern, ...]
    conditions: tuple[Condition, ...]
    head: Pattern
    least: float = 0.0
    makes_shortcuts: bool = False

    @property
    def is_transitive(self) -> bool:
        """Whether it ends in `x p y, y p z -> x p z`, and any path of sound links proves its head."""
        (x, p, z), y = self.head, self.body[-1][0]
        others = variables(*(slot for pattern in self.body[:-2] for slot in pattern), p)
        return (
            self.body[-2:] == ((x, p, y), (y, p, z))
            and len(variables(x, y, z) - others) == 3
            and all(test == ("distinct", (x, z)) or test.test == MAY_LIE_IN for test in self.conditions)
        )


def helper(name: str) -> Helper:
    return Helper(Term(f"urn:factloom:helper:{name}"))


CONFLICT = helper("conflict")
"""Links a thing to the name of a rule that it breaks."""


def variable(slot: Slot) -> str | None:
    """Return the variable in a slot, if there is one."""
    inner = slot.of if isinstance(slot, Helper) else slot
    return inner if isinstance(inner, str) else None


def variables(*slots: Slot) -> set[str]:
    return {name for slot in slots if (name := variable(slot))}


def parse(text: str, origin: str, *, built_in: bool = False) -> list[Rule]:
    """Return the rules of a text: one for each conclusion."""
    return list(_Parser(text, origin, built_in).rules())


_TOKEN = re.compile(
    r"""\s+ | \#.* | (?P<token> "(?:[^"\\\n]|\\.)*" | <[^\s<>"]*:[^\s<>"]*> | -> | => | [<>!]= | \^\^
        | [-+]?\d+(?:\.\d+)?(?![\w:]|-\w) | ~?\?\w+ | [~@]?(?:[\w:%]|-(?!>)|\.(?=\w))+ | \S )""",
    re.VERBOSE,
)


class _Parser:
    def __init__(self, text: str, origin: str, built_in: bool) -> None:
        self._text, self._origin, self._built_in = text, origin, built_in
        self._tokens = [match for match in _TOKEN.finditer(text) if match["token"]]
        self._at = 0
        self._prefixes = dict(PREFIXES)

    def rules(self) -> Iterator[Rule]:
        while self._peek():
            if self._peek().lower() in ("prefix", "@prefix"):
                self._prefix()
            else:
                yield from self._rule()

    def _prefix(self) -> None:
        _, name, iri = self._next(), self._next(), self._next()
        if not (name.endswith(":") and iri.startswith("<") and iri.endswith(">")):
            self._fail("write a prefix as `prefix ex: <http://example.org/>`")
        self._prefixes[name[:-1]] = iri[1:-1]
        self._take(".")

    def _rule(self) -> Iterator[Rule]:
        name = self._name()
        body = self._parts()
        if not (self._take("->") or self._take("=>")):
            self._fail(f"expected a comma or ->, and found {self._next()}")
        heads = [self._head(name, part) for part in self._parts()]
        if not self._take(".") and self._peek() and self._line(self._at) == self._line(self._at - 1):
            self._fail(f"expected a comma or a full stop, and found {self._next()}")
        conditions = tuple(part for part in body if isinstance(part, Condition))
        patterns = tuple(part for part in body if not isinstance(part, Condition))
        self._check(patterns, conditions, heads)
        return (Rule(name, patterns, conditions, head) for head in heads)

    def _name(self) -> str:
        if self._peek().startswith('"') and self._peek(1) == ":":
            name, _ = self._string(self._next()), self._next()
            return name
        if self._peek().endswith(":"):
            return self._next()[:-1]
        return f"{self._origin}, line {self._line(self._at)}"

    def _head(self, name: str, part: Pattern | Condition) -> Pattern:
        if not isinstance(part, Condition):
            return part
        if part.test != "conflict" or len(part.arguments) != 1:
            self._fail("after -> there must be statements, or conflict(?x)")
        return part.arguments[0], CONFLICT, Term(name, XSD + "string")

    def _check(
        self, body: tuple[Pattern, ...], conditions: tuple[Condition, ...], heads: list[Pattern]
    ) -> None:
        if not 0 < len(body) <= MAX_PATTERNS:
            self._fail(f"a rule needs from 1 to {MAX_PATTERNS} statements before ->")
        for test, arguments in conditions:
            if test not in COMPARISONS and not (self._built_in or (test in TESTS and len(arguments) == 1)):
                self._fail(f"{test}(...) is not a test. There are {', '.join(f'{t}(?x)' for t in TESTS)}")
        used = variables(*(slot for part in (*heads, *(c.arguments for c in conditions)) for slot in part))
        if unbound := used - variables(*(slot for pattern in body for slot in pattern)):
            self._fail(f"{min(unbound)} is in no statement before ->, so it has no value")

    def _parts(self) -> list[Pattern | Condition]:
        parts = [self._part()]
        while self._take(","):
            parts.append(self._part())
        return parts

    def _part(self) -> Pattern | Condition:
        if self._peek(1) == "(":
            test, _, arguments = self._next(), self._next(), []
            while not self._take(")"):
                arguments.append(self._slot())
                self._take(",")
            return Condition(test, tuple(arguments))
        subject = self._slot()
        if self._peek() in COMPARISONS:
            return Condition(self._next(), (subject, self._slot()))
        return subject, self._predicate(), self._slot()

    def _predicate(self) -> Slot:
        if self._take("a"):
            return Term(RDF + "type")
        if self._built_in and self._peek().startswith("~"):
            name = self._next()[1:]
            return Helper(name) if name.startswith("?") else helper(name)
        if not self._peek().startswith('"'):
            return self._slot()
        label, known = self._string(self._next()), {r.label: r.iri for r in default.relations().values()}
        if label not in known:
            nearest = "".join(f'write "{near}", or ' for near in get_close_matches(label, known, 1))
            self._fail(f'the default ontology has no relation "{label}": {nearest}give its IRI')
        return Term(known[label])

    def _slot(self) -> Slot:
        token = self._next()
        if re.fullmatch(r"\?\w+", token):
            return token
        if token.startswith('"'):
            return self._literal(self._string(token))
        if re.fullmatch(r"[-+]?\d+(\.\d+)?", token):
            return Term(token, XSD + ("decimal" if "." in token else "integer"))
        return Term(token, XSD + "boolean") if token in ("true", "false") else Term(self._iri(token))

    def _literal(self, text: str) -> Term:
        if self._take("^^"):
            return Term(text, self._iri(self._next()))
        if self._peek().startswith("@") and self._peek() != "@prefix":
            return Term(text, RDF + "langString", self._next()[1:].lower())
        return Term(text, XSD + "string")

    def _string(self, token: str) -> str:
        try:
            return str(json.loads(token, strict=False).encode().decode())
        except ValueError:
            self._fail(f"{token} is not a whole string in quotation marks, or has a wrong escape")

    def _iri(self, token: str) -> str:
        if token.startswith("<") and token.endswith(">"):
            return token[1:-1]
        prefix, colon, local = token.partition(":")
        if not colon:
            self._fail(f"expected ?variable, prefix:name, <IRI> or a value, and found {token}")
        if prefix not in self._prefixes:
            self._fail(f"the prefix {prefix}: is unknown. Declare it first: `prefix {prefix}: <http://...>`")
        return self._prefixes[prefix] + local

    def _peek(self, ahead: int = 0) -> str:
        return self._tokens[self._at + ahead][0] if self._at + ahead < len(self._tokens) else ""

    def _next(self) -> str:
        if not self._peek():
            self._fail("the last rule is unfinished")
        self._at += 1
        return self._peek(-1)

    def _take(self, token: str) -> bool:
        return self._peek() == token and bool(self._next())

    def _line(self, at: int) -> int:
        return self._text.count("\n", 0, self._tokens[at].start()) + 1

    def _fail(self, problem: str) -> NoReturn:
        raise KnowledgeError(f"{self._origin}, line {self._line(self._at - 1)}: {problem}.")
