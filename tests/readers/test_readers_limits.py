import io
import struct

import fuzzing
import openpyxl
import pytest
import samples

from factloom.readers import UnreadableError, read


def understated(data, part):
    """A zip file whose directory claims that a part is small."""
    entry = data.rindex(b"PK\x01\x02", 0, data.rindex(part.encode()))
    return data[: entry + 24] + struct.pack("<I", 100) + data[entry + 28 :]


@pytest.mark.parametrize("part", ["content.xml", "xl/worksheets/sheet1.xml"])
def test_a_document_that_unpacks_past_the_limit_is_refused(part):
    data = samples.zipped({part: b" " * (60 << 20)})
    with pytest.raises(UnreadableError, match="unpacks to over"):
        read(data, "a.docx")
    with pytest.raises(UnreadableError, match="damaged"):
        read(understated(data, part), "a.docx")


def test_a_chapter_counts_against_the_limit_each_time_it_is_listed():
    spine = '<itemref idref="c"/>' * 100
    parts = {
        "META-INF/container.xml": '<container><rootfile full-path="a.opf"/></container>',
        "a.opf": f'<package><item id="c" href="c.html"/>{spine}</package>',
        "c.html": "<!--" + "a" * (4 << 20) + "-->",
    }
    with pytest.raises(UnreadableError, match="unpacks to over"):
        read(samples.zipped(parts), "a.epub")


def test_entities_are_expanded_within_a_limit():
    assert read(b'<!DOCTYPE a [<!ENTITY c "Curie">]><a>Marie &c;</a>', "a.xml").text == "Marie Curie"
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    with pytest.raises(UnreadableError, match="entities"):
        read(f'<!DOCTYPE a [<!ENTITY e0 "ha">{entities}]><a>&e10;</a>'.encode(), "a.xml")


def test_xml_opens_no_other_file(tmp_path):
    (other := tmp_path / "other.txt").write_text("private")
    with pytest.raises(UnreadableError, match="entities"):
        read(f'<!DOCTYPE a [<!ENTITY e SYSTEM "{other.as_uri()}">]><a>&e;</a>'.encode(), "a.xml")


def nested(depth):
    parts = "".join(f"Content-Type: multipart/mixed; boundary=b{n}x\n\n--b{n}x\n" for n in range(depth))
    return {
        "a.json": b"[" * depth + b'"deep"' + b"]" * depth,
        "a.xml": b"<a>" * depth + b"deep" + b"</a>" * depth,
        "a.html": b"<div>" * depth + b"deep",
        "tables.html": b"<table><tr><td>" * (depth // 3) + b"deep",
        "a.docx": samples.docx(body="<w:sdt>" * depth + samples.word_paragraph("deep") + "</w:sdt>" * depth),
        "a.md": b"> " * (depth // 2) + b"deep",
        "a.eml": f"{parts}\ndeep".encode(),
    }


@pytest.mark.parametrize("name", nested(1))
def test_nesting_is_read_up_to_a_limit_and_refused_past_it(name):
    assert "deep" in read(nested(150)[name], name).text
    with pytest.raises(UnreadableError, match="levels deep"):
        read(nested(5000)[name], name)


def test_an_old_page_that_never_closes_its_tags_is_read():
    assert read(b"<font>a<br>" * 1500, "a.html").text == "\n".join("a" * 1500)


def test_a_sheet_with_a_stray_cell_far_away_is_refused():
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(out)
    with pytest.raises(UnreadableError, match="stray cells"):
        read(out.getvalue(), "a.xlsx")


def test_a_damaged_file_gives_a_sound_document_or_a_clear_refusal():
    for name, data in fuzzing.mutants(fuzzing.seeds(), seed=0, count=1500):
        fuzzing.check(name, data)
