import pytest

from factloom.negation import NEGATION


@pytest.mark.parametrize(
    ("text", "negations"),
    [
        ("Acme did not buy Globex, and never will.", ["not", "never"]),
        ("Acme didn’t buy it, and can't.", ["didn’t", "can't"]),
        ("She no\nlonger works there.", ["no\nlonger"]),
        ("Neither Acme nor Globex failed to pay.", ["Neither", "nor", "failed to"]),
        ("Acme denied it and has no stake.", ["denied", "no"]),
        ("张伟没有在腾讯工作。", ["没有"]),
        ("Acme not only makes notes, it is No. 1 with no fewer than nine plants.", []),
        ("A not-for-profit runs the no-frills airline that failed in Norway.", []),
    ],
)
def test_a_negation_is_matched_whole_and_its_lookalikes_are_not(text, negations):
    assert NEGATION.findall(text) == negations
