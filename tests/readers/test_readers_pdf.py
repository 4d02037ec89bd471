import io
import random

import pypdf
import pytest
import samples
from samples import drawn_pdf, flowed, pdf

from factloom.readers import NoTextError, ReadOptions, UnreadableError, read
from factloom.readers.pages import ocr

CURIE = (
    "Marie Curie was born in Warsaw in 1867 and moved to Paris in 1891, where she studied physics and "
    "mathematics at the Sorbonne and later met Pierre Curie, with whom she discovered radium."
)
DARWIN = (
    "Charles Darwin was born in Shrewsbury in 1809 and sailed on the Beagle in 1831, a voyage of five years "
    "that took him to South America and gave him the evidence for natural selection."
)
needs_ocr = pytest.mark.skipif(not ocr.is_installed(), reason="needs the ocr extra")


def blocks(data, **options):
    return read(data, "a.pdf", ReadOptions(**options)).text.split("\n\n")


def page_of(document, words):
    return document.place_of(document.text.index(words)).page


def lines(*texts, y=720):
    return [(72, y - 14 * index, 11, text) for index, text in enumerate(texts)]


def test_paragraphs_are_whole_and_on_their_pages():
    document = read(pdf([f"{CURIE}\n\nShe died in 1934.", "", DARWIN]), "a.pdf")
    assert document.text.split("\n\n") == [CURIE, "She died in 1934.", DARWIN]
    assert [page_of(document, words) for words in ("Marie", "1934", "Charles")] == [1, 1, 3]


def test_a_paragraph_is_whole_at_any_width():
    for width in range(25, 95, 3):
        assert blocks(drawn_pdf([flowed(f"{CURIE}\n\n{DARWIN}", width=width)])) == [CURIE, DARWIN], width


@pytest.mark.parametrize("drawn", ["left first", "right first", "line by line"])
def test_columns_are_read_in_turn_however_they_were_drawn(drawn):
    left, right = flowed(CURIE, x=72, y=650, width=42), flowed(DARWIN, x=320, y=650, width=42)
    body = {
        "left first": left + right,
        "right first": right + left,
        "line by line": sorted(left + right, key=lambda line: -line[1]),
    }[drawn]
    title = "Two lives that changed the course of science"
    assert blocks(drawn_pdf([[*body, (90, 690, 20, title)]])) == [title, CURIE, DARWIN]


def test_a_sentence_runs_on_past_footnotes_footers_and_headers():
    def page(number, body):
        return [(72, 760, 9, "Lives of the Scientists"), *body, (72, 40, 9, f"Annals, page {number + 40}")]

    first = lines("Marie Curie was born in Warsaw and later studied at the Uni-", y=130)
    second = lines("versity of Paris, where she met Pierre Curie.")
    document = read(drawn_pdf([page(1, [*first, (72, 90, 8, "A footnote.")]), page(2, second)]), "a.pdf")
    assert document.text.split("\n\n") == [
        "Marie Curie was born in Warsaw and later studied at the University of Paris, where she met "
        "Pierre Curie.",
        "A footnote.",
    ]
    assert [page_of(document, words) for words in ("Uni", "versity", "footnote")] == [1, 2, 1]


def test_a_head_with_the_page_s_number_is_left_out_even_if_it_never_recurs():
    first = samples.flowed("The mill by the river was built in the year of the flood by the")
    second = [(72, 750, 9, "2 Annals of the port"), *samples.flowed("traders who came from the north.")]
    assert read(samples.drawn_pdf([first, second]), "a.pdf").text.endswith(
        "by the traders who came from the north."
    )


def test_a_hyphen_stays_where_the_word_has_one():
    text = lines(
        "The well-known chemist Irène Joliot-",
        "Curie made the ﬁrst artiﬁcial radio-",
        "activity, and became well-",
        "known for the work of 1933-",
        "1934 on pre-",
        "and post-decay ﬂux.",
    )
    assert blocks(drawn_pdf([text])) == [
        "The well-known chemist Irène Joliot-Curie made the first artificial radioactivity, and became "
        "well-known for the work of 1933-1934 on pre- and post-decay flux."
    ]


def test_body_text_that_resembles_other_pages_is_no_running_header():
    rng = random.Random(0)
    alike = [f"Plant {number} was opened in {rng.randrange(1900, 2000)}." for number in range(1, 9)]
    counting = [f"This is page {number}." for number in range(1, 9)]
    for pages in (alike, counting, [CURIE] * 8, ["Annual report"] * 8):
        assert blocks(pdf(pages)) == pages


def test_a_footnote_mark_does_not_stick_to_a_name():
    page = [(72, 700, 11, "She was born in Warsaw"), (194, 704, 7, "12"), (205, 700, 11, "in 1867.")]
    assert blocks(drawn_pdf([page])) == ["She was born in Warsaw in 1867."]


def test_a_table_is_read_by_row_and_its_numbers_are_verbatim():
    rows = [("Year", "Tonnes", "Price"), ("1901", "12", "3.50"), ("1902", "15", "3.75")]
    page = [(72 + 90 * i, 600 - 14 * n, 11, cell) for n, row in enumerate(rows) for i, cell in enumerate(row)]
    document = read(drawn_pdf([page]), "a.pdf")
    assert document.text.split("\n\n") == ["\t".join(row) for row in rows]
    assert samples.prose(document) == "Year Tonnes Price"


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_page_drawn_on_its_side_reads_the_same(turn):
    writer, out = pypdf.PdfWriter(clone_from=io.BytesIO(pdf([f"{CURIE}\n\n{DARWIN}"]))), io.BytesIO()
    writer.pages[0].rotate(turn).transfer_rotation_to_content()
    writer.pages[0].rotate(-turn)
    writer.write(out)
    assert blocks(out.getvalue()) == [CURIE, DARWIN]


def test_an_encrypted_pdf_opens_with_one_of_the_passwords():
    data = samples.encrypted_pdf([CURIE], "radium")
    assert blocks(data, passwords=("polonium", "radium")) == [CURIE]
    with pytest.raises(UnreadableError, match=r"needs a password.*passwords:"):
        blocks(data)
    with pytest.raises(UnreadableError, match="no password that was given") as error:
        blocks(data, passwords=("polonium",))
    assert "polonium" not in str(error.value)


def test_a_pdf_cut_anywhere_is_called_truncated():
    whole = pdf([CURIE, DARWIN])
    for end in range(20, len(whole) - 6, 97):
        with pytest.raises(UnreadableError, match="truncated"):
            blocks(whole[:end])


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.pdf", lambda: samples.scanned_pdf([CURIE]), "scan"),
        (
            "a.pdf",
            lambda: samples.scanned_pdf([CURIE, "He sailed in 1831."], scanned=[2]),
            "Page 2 is a scan",
        ),
        ("a.png", lambda: b"\x89PNG\r\n\x1a\n", "picture"),
    ],
)
def test_without_the_extra_a_scan_fails_with_the_install_hint(monkeypatch, name, data, cause):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    with pytest.raises(UnreadableError, match=rf"{cause}.*pip install.*\[ocr\]"):
        read(data(), name)


def test_with_ocr_off_pictures_are_left_unread():
    assert blocks(samples.scanned_pdf([CURIE, DARWIN], scanned=[2]), ocr=False) == [CURIE]
    with pytest.raises(NoTextError, match="`ocr` is off"):
        blocks(samples.scanned_pdf([CURIE]), ocr=False)


@needs_ocr
def test_only_the_scanned_pages_go_through_ocr():
    document = read(samples.scanned_pdf([CURIE, DARWIN], scanned=[2]), "a.pdf")
    assert document.text.split("\n\n") == [CURIE, DARWIN]
    assert page_of(document, "Darwin") == 2


@needs_ocr
@pytest.mark.parametrize("turn", [2, 90, 180])
def test_a_picture_of_two_columns_is_read_whichever_way_it_lies(turn):
    page = drawn_pdf([flowed(CURIE, width=42) + flowed(DARWIN, x=320, width=42)])
    assert read(samples.picture(page, turn=turn), "a.png").text.split("\n\n") == [CURIE, DARWIN]


@needs_ocr
def test_a_picture_that_is_cut_short_is_unreadable():
    with pytest.raises(UnreadableError, match="damaged"):
        read(samples.picture(pdf([CURIE]))[:3000], "a.png")
