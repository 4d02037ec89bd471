import random

import pytest

from factloom.records import Document
from factloom.sentences import blocks, sentences


def split(text):
    return [text[start:end] for block in blocks(Document(text)) for start, end in sentences(text, block)]


@pytest.mark.parametrize(
    "expected",
    [
        ["Ada wrote it.", "Did she?", "Yes!"],
        ["Dr. Lee met J. R. Ewing in the U.S. Senate.", "They talked."],
        ["She joined Acme Inc.", "It grew by 3.5 percent."],
        ["Acme Inc. bought it (see Fig. 2, e.g. Table 1).", "Nobody minded."],
        ['He said, "Go home."', "We went."],
        ["It opened in 1901.[3]", "It closed in 1950."],
        ["A line that is\nwrapped goes on.", "The next does not."],
    ],
)
def test_english_sentences_end_where_a_reader_would_end_them(expected):
    assert split(" ".join(expected)) == expected


def test_chinese_sentences_need_no_space_and_keep_their_closing_quote():
    expected = ["他出生于北京。", "他说：“你好！”", "价格是3.5元吗？"]
    assert split("".join(expected)) == expected


def test_a_heading_without_a_full_stop_is_its_own_sentence():
    assert split("Early life\n \nShe was born.") == ["Early life", "She was born."]


def test_verbatim_spans_are_in_no_block():
    text = "Before.\n\nx = 1\n\nAfter."
    assert [text[start:end] for start, end in blocks(Document(text, verbatim=((9, 14),)))] == [
        "Before.",
        "After.",
    ]


def test_sentences_hold_every_visible_character_once():
    chance = random.Random(0)
    parts = ["Mr", "a", "The", ".", "?", "。", "”", " ", " ", "\n", "\n\n", "3", "好", "(", ")"]
    for _ in range(500):
        text = "".join(chance.choices(parts, k=30))
        assert "".join("".join(split(text)).split()) == "".join(text.split())
