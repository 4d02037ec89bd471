"""The one form that every source of training data takes, and how it becomes the network's input."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import combinations, permutations, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from factloom.extract.labels import LABELS, PERSON, PHRASE, SAME, TAGS, UNSTATED
from factloom.extract.local.pairs import GAPS, Layout, Tagged, lay_out
from factloom.extract.local.windows import MAX_TOKENS, Vocabulary, Window
from factloom.records import Document
from factloom.sentences import Span, blocks

Floats = NDArray[np.float32]
Triple = tuple[int, int, str]
"""A subject and an object, as entity numbers, and a label."""

COLUMN = {label: column for column, label in enumerate(LABELS)}
ANY = ""
"""The type of a mention whose tags are left to the network."""


class Marked(NamedTuple):
    """A mention, by its characters."""

    start: int
    end: int
    type: str
    entity: int


def coverage(default: float = 0.0, **labels: float) -> Floats:
    """Return the chance that a true label is given, by sentence gap and label. At 0, silence says nothing."""
    chances = np.full((GAPS, len(LABELS)), default, np.float32)
    for label, chance in ({UNSTATED: 0.0} | labels).items():
        chances[:, COLUMN[label]] = chance
    return chances


@dataclass
class Example:
    text: str
    mentions: list[Marked]
    triples: set[Triple] = field(default_factory=set)
    refuted: set[Triple] = field(default_factory=set)
    unrelated: set[tuple[int, int]] = field(default_factory=set)
    """Pairs that have no label but those given, in either direction, whatever the coverage."""
    coverage: Floats | None = None
    """None where only the mentions are labelled."""
    phrases: dict[tuple[int, int], Span] = field(default_factory=dict)
    unmarked: tuple[str, ...] = ()
    """Types of mention that this source leaves out, so that an unmarked word may be one."""
    tag_weight: float = 1.0


def spliced(parts: list[Example], joint: str) -> Example:
    """Join texts that have nothing to do with each other. Each is fully labelled, or only where it says."""
    whole, base = Example("", [], coverage=coverage(), tag_weight=min(part.tag_weight for part in parts)), 0
    for part in parts:
        shift, entities = len(whole.text), {base + one.entity for one in part.mentions}
        whole.unrelated |= set(product({one.entity for one in whole.mentions}, entities))
        whole.unrelated |= set(combinations(entities, 2)) if part.coverage.any() else set()
        whole.unrelated |= {(base + a, base + b) for a, b in part.unrelated}
        whole.triples |= {(base + a, base + b, label) for a, b, label in part.triples}
        whole.refuted |= {(base + a, base + b, label) for a, b, label in part.refuted}
        whole.phrases |= {
            (base + a, base + b): (i + shift, j + shift) for (a, b), (i, j) in part.phrases.items()
        }
        whole.mentions += [Marked(i + shift, j + shift, kind, base + n) for i, j, kind, n in part.mentions]
        whole.text, base = whole.text + part.text + joint, max(entities, default=base) + 1
    return whole


class Phrase(NamedTuple):
    subject: Tagged
    object: Tagged
    first: int
    last: int


class Lesson(NamedTuple):
    """An example as arrays."""

    window: Window
    allowed: NDArray[np.bool_]
    """The tags that count as right, for each word."""
    tag_weight: float
    mentions: list[Tagged]
    layout: Layout | None = None
    true: NDArray[np.bool_] | None = None
    covered: Floats | None = None
    phrases: tuple[Phrase, ...] = ()


def whole_window(vocabulary: Vocabulary, text: str) -> Window:
    """Return as much of the text as the encoder can read at once."""
    kept, room = [], MAX_TOKENS
    for block in blocks(Document(text)):
        for sentence in vocabulary.sentences(text, block):
            room -= sentence.tokens + sentence.opens_block
            if room >= 0:
                kept.append(sentence)
    return vocabulary.window(text, kept)


def words_of(window: Window, start: int, end: int) -> tuple[int, int] | None:
    inside = [index for index, word in enumerate(window.words) if word.start < end and word.end > start]
    return (inside[0], inside[-1]) if inside else None


def prepare(example: Example, window: Window) -> Lesson:
    """Lay an example's labels over a window of its text."""
    # As at run time, the pair network sees two names of one thing as two entities, except for a person's.
    groups: dict[tuple[int, str], list[Tagged]] = defaultdict(list)
    for start, end, kind, entity in sorted(example.mentions):
        if words := words_of(window, start, end):
            name = "" if kind == PERSON else window.wording(*words).casefold()
            groups[entity, name].append(Tagged(*words, kind))
    mentions = [mention for group in groups.values() for mention in group]
    lesson = Lesson(window, allowed_tags(window, mentions, example.unmarked), example.tag_weight, mentions)
    if example.coverage is None or len(groups) < 2:
        return lesson
    layout = lay_out(window, list(groups.values()))
    nodes = defaultdict(list)
    for node, (entity, _) in enumerate(groups):
        nodes[entity].append(node)
    true, covered = label_pairs(example, nodes, example.coverage[layout.gaps])
    phrases = tuple(
        Phrase(mentions[layout.nearest[a, b]], mentions[layout.nearest[b, a]], *words)
        for (subject, object_), span in example.phrases.items()
        if (words := words_of(window, *span))
        for a in nodes[subject][:1]
        for b in nodes[object_][:1]
    )
    return lesson._replace(layout=layout, true=true, covered=covered, phrases=phrases)


def allowed_tags(window: Window, mentions: list[Tagged], unmarked: tuple[str, ...]) -> NDArray[np.bool_]:
    allowed = np.tile([tag == "O" or tag[2:] in unmarked for tag in TAGS], (len(window.words), 1))
    for first, last, kind in sorted(mentions, key=lambda mention: mention.last - mention.first):
        allowed[first : last + 1] = kind == ANY
        if kind != ANY:
            allowed[first, TAGS.index(f"B-{kind}")] = True
            allowed[first + 1 : last + 1, TAGS.index(f"I-{kind}")] = True
    return allowed


def label_pairs(
    example: Example, nodes: dict[int, list[int]], covered: Floats
) -> tuple[NDArray[np.bool_], Floats]:
    true = np.zeros(covered.shape, bool)
    for subject, object_ in example.unrelated:
        for a, b in product(nodes[subject], nodes[object_]):
            covered[a, b, : COLUMN[UNSTATED]] = covered[b, a, : COLUMN[UNSTATED]] = 0.9
    for subject, object_, label in example.refuted:
        for a, b in product(nodes[subject], nodes[object_]):
            covered[a, b, COLUMN[label]] = 1
    for subject, object_, label in example.triples | {(*pair, PHRASE) for pair in example.phrases}:
        for a in nodes[subject]:
            for b in nodes[object_]:
                true[a, b, COLUMN[label]] = True
                covered[[a, b], [b, a], COLUMN[UNSTATED]] = 1
    for names in nodes.values():
        for a, b in permutations(names, 2):
            true[a, b, COLUMN[SAME]] = True
    diagonal = np.arange(len(true))
    true[diagonal, diagonal], covered[diagonal, diagonal] = False, 0
    return true, covered
