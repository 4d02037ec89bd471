"""All the rules of a version: the standard's, the default ontology's and the user's."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from xxhash import xxh3_128_hexdigest

from factloom.knowledge.draft import Draft
from factloom.knowledge.infer.conditions import ANOTHER, MAY_LIE_IN
from factloom.knowledge.infer.rules import Condition, Pattern, Rule, helper, parse
from factloom.knowledge.ontology import default, stored
from factloom.knowledge.snapshot import Snapshot
from factloom.knowledge.terms import Term

CONTESTED, WITHIN, RIVAL_AT = helper("contested"), helper("within"), helper("rivalAt")

_FILES = [Path(__file__).with_name(name) for name in ("owl.rules", "conflicts.rules")]
_REVISION = 5  # raise it when the code, and not the files, changes what is inferred


def keep(draft: Draft, files: Sequence[tuple[str, str]]) -> None:
    """Make the draft's own rules those of some files, each a name and a text."""
    stored.keep_setting(draft, "rules", [f"{name}\0{text}" for name, text in files])


def rules_of(snapshot: Snapshot) -> list[Rule]:
    """Return the rules of a version, the user's first."""
    files = (file.partition("\0") for file in stored.setting(snapshot, "rules"))
    return [*(rule for name, _, text in files for rule in parse(text, name)), *_built_in()]


def fingerprint(snapshot: Snapshot) -> str:
    """Return a value that changes whenever `rules_of` does, without parsing anything."""
    shipped = [file.read_bytes() for file in (*_FILES, default.FILE)]
    return xxh3_128_hexdigest(repr((_REVISION, shipped, stored.setting(snapshot, "rules"))).encode())


@cache
def _built_in() -> list[Rule]:
    standard = (rule for file in _FILES for rule in parse(file.read_text("utf-8"), file.name, built_in=True))
    return [*standard, *(rule for relation in default.relations().values() for rule in _rules_for(relation))]


def _rules_for(relation: default.Relation) -> Iterator[Rule]:
    """Yield what the default ontology says of a relation."""
    it, label, traits = Term(relation.iri), relation.label, relation.traits
    if "symmetric" in traits:
        yield _turned(f"the symmetry of “{label}”", it, it)
    if "transitive" in traits:
        links: tuple[Pattern, ...] = ("?x", it, "?y"), ("?y", it, "?z")
        sound = (Condition(MAY_LIE_IN, (inner, outer)) for inner, _, outer in links if "within" in traits)
        tests = Condition("distinct", ("?x", "?z")), *sound
        yield Rule(f"the transitivity of “{label}”", links, tests, ("?x", it, "?z"), default.CHAINED_FROM)
    for inverse in relation.partners("inverse"):
        name = f"“{label}” and “{default.relations()[inverse].label}” being inverses"
        yield from (_turned(name, it, Term(inverse)), _turned(name, Term(inverse), it))
    for other in relation.partners("reverse"):
        yield _turned(f"“{label}” implying “{default.relations()[other].label}” in reverse", it, Term(other))
    if "single" in traits:
        value: Pattern = "?x", it, "?a"
        yield Rule("one value", (value,), (Condition(ANOTHER, value),), ("?x", CONTESTED, it))
    for trait, step in (("within", ("?b", it, "?c")), ("around", ("?c", it, "?b"))):
        if trait in traits:
            yield Rule("within", (("?a", WITHIN, "?b"), step), (), ("?a", WITHIN, "?c"))


def _turned(name: str, premise: Term, conclusion: Term) -> Rule:
    """A fact said the other way round claims no more than it did, so it needs no least confidence."""
    return Rule(
        name, (("?x", premise, "?y"),), (Condition("distinct", ("?y", "?x")),), ("?y", conclusion, "?x")
    )
