"""Properties of the passages that a language model is sent."""

import random

import pytest

from factloom.extract.language.passages import MAX_TOKENS, passages, text_of
from factloom.extract.language.spend import estimate_tokens
from factloom.records import Document


def prose(rng, count):
    words = ["alpha", "river", "mill", "stone", "北京", "大学", "naïve", "1867"]
    ends = [". ", ". ", ".\n", "。", ".\n\n"]
    return [
        "The " + " ".join(rng.choices(words, k=rng.randint(3, 30))) + rng.choice(ends) for _ in range(count)
    ]


def texts(text):
    return [text_of(passage) for passage in passages(Document(text))]


@pytest.mark.parametrize(
    "text",
    [
        "".join(prose(random.Random(1), 500)),
        "word " * 9000,
        "字" * 9000,
        "x" * 9000,
        "Same again.\n\n" * 5000,
    ],
    ids=["prose", "no stops", "no spaces", "one word", "repeated"],
)
def test_passages_hold_all_the_text_and_none_is_too_long(text):
    cut = texts(text)
    assert "".join("".join(cut).split()) == "".join(text.split())
    assert max(map(estimate_tokens, cut)) <= MAX_TOKENS


def test_an_edit_to_one_sentence_seldom_changes_more_than_two_passages():
    rng, changed = random.Random(0), []
    sentences = prose(rng, 600)
    before = set(texts("".join(sentences)))
    for _ in range(60):
        place = rng.randrange(len(sentences))
        edited = [*sentences[:place], *prose(rng, rng.randint(0, 2)), *sentences[place + 1 :]]
        changed.append(len(set(texts("".join(edited))) - before))
    assert len(before) > 25
    assert sum(count > 2 for count in changed) <= 6
