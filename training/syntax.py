"""What a dependency parse says about two words: whether a verb links them, and whether that is asserted."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from spacy.tokens import Doc, Token

_EMPTY_VERBS = {"be", "have", "say", "do", "get", "go", "make", "take", "give", "put", "let", "add", "come"}
_MODALS = {"may", "might", "could", "would", "should", "must", "'d"}
_CONDITIONS = {"if", "whether", "unless", "until", "lest"}
_NEGATIVES = {"no", "neither", "nor", "never"}
_FULFILLED = {"continue", "begin", "start", "manage", "go", "help", "come", "keep", "prove", "show", "find"}
_DOUBTING = {"deny", "doubt", "hope", "fear", "wish", "suppose", "imagine", "ask", "wonder", "suspect"}
_DOUBTING |= {"recommend", "urge", "propose", "demand", "speculate", "request", "expect", "trust", "predict"}
_CIRCUMSTANCES = {"in", "at", "on", "during", "after", "before", "since", "as", "under", "like", "despite"}


class Link(NamedTuple):
    subject: Token
    verb: Token
    last: Token
    """The end of the linking phrase, which starts at the verb."""
    object: Token


def links(doc: Doc) -> Iterator[Link]:
    for verb in doc:
        if verb.pos_ == "VERB" and verb.is_alpha and (subject := subject_of(verb)):
            for last, object_ in objects_of(verb):
                if last != verb or verb.lemma_ not in _EMPTY_VERBS:
                    yield from (Link(a, verb, last, b) for a in equals(subject) for b in equals(object_))


def children(word: Token, *roles: str) -> list[Token]:
    return [child for child in word.children if child.dep_ in roles]


def subject_of(verb: Token) -> Token | None:
    for subject in children(verb, "nsubj", "nsubjpass"):
        return verb.head if subject.tag_ in ("WDT", "WP") and verb.dep_ == "relcl" else subject
    if verb.dep_ == "acl" and verb.tag_ != "VB":
        return verb.head
    if verb.dep_ == "conj" or (verb.dep_ == "xcomp" and not children(verb.head, "dobj")):
        return subject_of(verb.head)
    return None


def objects_of(verb: Token) -> Iterator[tuple[Token, Token]]:
    particle = next((word for word in children(verb, "prt") if word.i == verb.i + 1), verb)
    yield from ((particle, object_) for object_ in children(verb, "dobj"))
    for word in children(verb, "prep", "agent", "dative"):
        between = verb.doc[particle.i + 1 : word.i]
        plain = all(one.is_lower and one.is_alpha for one in between) and word.lower_ not in _CIRCUMSTANCES
        if word.i > verb.i and (not between or (len(between) <= 3 and plain)):
            yield from ((word, object_) for object_ in children(word, "pobj"))


def equals(word: Token) -> list[Token]:
    """Return a noun, and those that are listed with it or name it."""
    return [word, *(one for child in children(word, "conj", "appos") for one in equals(child))]


def asserted(verb: Token) -> bool | None:
    """Return whether a verb's clause is put forward as true, or None where that is hard to tell."""
    helpers = {word.lower_ for word in children(verb, "aux", "auxpass")}
    marks = {word.lower_ for word in children(verb, "mark", "advmod")}
    determiners = {word.lower_ for noun in verb.children for word in children(noun, "det", "preconj")}
    if (
        any(word.nbor().lower_ not in ("only", "just") for word in children(verb, "neg") if word.i < verb.i)
        or helpers & _MODALS
        or marks & _CONDITIONS
        or (determiners | marks) & _NEGATIVES
        or verb.sent.text.rstrip('"” \n').endswith("?")
    ):
        return False
    if helpers & {"will", "shall", "can", "'ll"}:
        return None
    return _asserted_within(verb, bool(helpers))


def _asserted_within(verb: Token, has_helper: bool) -> bool | None:
    if verb.dep_ == "xcomp":
        return asserted(verb.head) if verb.head.lemma_ in _FULFILLED else None if verb.tag_ != "VB" else False
    if verb.dep_ == "ccomp":
        return verb.head.lemma_ not in _DOUBTING and asserted(verb.head)
    if verb.dep_ == "conj" and not has_helper and not children(verb, "nsubj", "nsubjpass"):
        return asserted(verb.head)
    return True


def distance(one: Token, other: Token) -> int:
    """Count the steps between two words of a sentence; list items and the parts of a name cost none."""
    up, down = [one, *one.ancestors], [other, *other.ancestors]
    path = [word for word in up if word not in down] + [word for word in down if word not in up]
    return sum(word.dep_ not in ("conj", "compound", "appos", "nmod") for word in path)
