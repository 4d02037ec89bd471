import json
from email.message import EmailMessage

import pytest
import samples
from samples import prose, word_paragraph

from factloom.readers import UnreadableError, read

BORN, DIED = "Marie Curie was born in Warsaw.", "She died in Passy in 1934."


def location(document, words):
    return document.place_of(document.text.index(words)).location


def test_markdown_leaves_no_markup_in_the_prose():
    source = (
        "---\ntitle: Notes\n---\n# Life\n\n*Marie* [Curie][c] was ![portrait](a.png)born in `Warsaw`.\n\n"
        f"```\nx = 1\n```\n\n## Death\n\n> - {DIED}\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n[c]: https://example.org\n"
    )
    document = read(source.encode(), "a.md")
    assert prose(document) == f"Life {BORN} Death {DIED} a b"
    assert [document.text[start:end] for start, end in document.verbatim] == ["title: Notes", "x = 1", "1\t2"]
    assert (location(document, "born"), location(document, "died")) == ("Life", "Death")


def test_a_reference_list_is_verbatim_and_what_follows_it_is_not():
    source = f"# References\n\nCurie, E. (1937). Madame Curie.\n\n{DIED}\n\n# Notes\n\nSee Curie, E. (1937)."
    assert prose(read(source.encode(), "a.md")) == f"References {DIED} Notes See Curie, E. (1937)."


def test_a_page_from_a_site_gives_its_headline_and_article():
    menu = "".join(f'<li><a href="/{n}">Section {n}</a></li>' for n in range(20))
    body = "".join(f"<p>{BORN} That is said here for time number {n}.<sup>[{n}]</sup></p>" for n in range(8))
    page = f"<nav><ul>{menu}</ul></nav><h1>Life</h1><article>{body}</article><footer>All rights</footer>"
    document = read(page.encode(), "a.html")
    assert document.text.split("\n\n") == ["Life"] + [
        f"{BORN} That is said here for time number {n}." for n in range(8)
    ]


def test_a_page_that_is_only_a_document_is_read_whole():
    page = (
        "<title>T</title><style>p{}</style><div>Note</div><p hidden>Draft"
        "<p>10<sup>6</sup> m<br>high<script>x</script>"
        f"<table><tr><td>Warsaw<td><td>Poland<tr><td>{BORN}<td>{DIED}</table>"
    )
    assert (
        read(page.encode(), "a.html").text == f"Note\n\n10⁶ m\nhigh\n\nWarsaw\t\tPoland\n\n{BORN}\n\n{DIED}"
    )


def test_html_saved_as_doc_is_read():
    assert read(f"<html><p>{BORN}</p></html>".encode(), "a.doc").text == BORN


def test_word_text_is_as_its_reader_sees_it():
    box = f"<w:txbxContent>{word_paragraph('In a box.')}</w:txbxContent>"
    body = word_paragraph("Leben", "berschrift1") + (
        "<w:p>\n  <w:r><w:t>Marie Cu</w:t></w:r>\n  <w:r><w:t>rie</w:t></w:r>"
        '<w:r><w:t xml:space="preserve"> </w:t></w:r>'
        f"<w:r><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></w:r>"
        "<w:del><w:r><w:delText>is</w:delText></w:r></w:del><w:ins><w:r><w:t>was</w:t></w:r></w:ins>"
        "<w:r><w:rPr><w:vanish/></w:rPr><w:t>not</w:t></w:r><w:r><w:instrText>REF a</w:instrText></w:r>"
        "<w:r><w:tab/><w:t>born in Warsaw.</w:t></w:r></w:p>"
    )
    styles = '<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>'
    data = samples.docx(
        body=body, styles=styles, footnotes=word_paragraph(DIED), header=word_paragraph("Draft")
    )
    document = read(data, "a.docx")
    assert document.text == f"Leben\n\n{BORN}\n\nIn a box.\n\n{DIED}"
    assert (location(document, "born"), location(document, "died")) == ("Leben", "footnotes")


def test_slides_are_numbered_as_they_are_shown():
    document = read(samples.pptx([BORN, "", DIED], notes="Mention radium."), "a.pptx")
    assert document.text == f"{BORN}\n\n{DIED}\n\nMention radium."
    assert [place.location for place in document.places] == ["slide 1", "slide 3", "slide 3, notes"]
    assert location(read(samples.odp([BORN, DIED]), "a.odp"), "died") == "slide 2"


def test_an_opendocument_footnote_does_not_split_its_sentence():
    note = (
        f"<text:note-citation>1</text:note-citation><text:note-body><text:p>{DIED}</text:p></text:note-body>"
    )
    sentence = f"Marie<text:s/>Curie<text:note>{note}</text:note> was born in Warsaw."
    body = f"<text:h>Life</text:h><text:p>{sentence}</text:p>"
    document = read(samples.opendocument("text", body), "a.odt")
    assert document.text == f"Life\n\n{BORN}\n\n{DIED}"
    assert location(document, "born") == "Life"


def test_a_book_is_read_in_the_order_of_its_spine():
    document = read(samples.epub([f"<h1>One</h1><p>{BORN}</p>", f"<h1>Two</h1><p>{DIED}</p>"]), "a.epub")
    assert document.text == f"One\n\n{BORN}\n\nTwo\n\n{DIED}"
    assert location(document, "died") == "Two"


def test_rtf_gives_a_link_s_words_in_its_own_code_page():
    link = rb'{\field{\*\fldinst{HYPERLINK "https://example.org"}}{\fldrslt{Marie}}}'
    data = (
        rb"{\rtf1\ansi\ansicpg1250 "
        + link
        + b" Sk\xb3odowska\\line lived in \\'a3\\'f3d\\'9f.\\par a\\cell b\\row}"
    )
    assert read(data, "a.rtf").text == "Marie Skłodowska lived in Łódź.\n\na\tb"


def test_a_message_gives_its_body_once_and_not_its_attachments():
    message = EmailMessage()
    message["Subject"], message["From"] = "Skłodowska", "archive@example.org"
    message.set_content(f"> Marie Curie was\n> born in Warsaw.\n\n{DIED}")
    assert prose(read(bytes(message), "a.eml")) == f"Skłodowska {BORN} {DIED}"
    message.add_alternative(f"<p>{BORN}</p><p>{DIED}</p>", subtype="html")
    message.add_attachment("Attached.", filename="a.txt")
    document = read(bytes(message), "a.eml")
    assert document.text == f"Skłodowska\n\nFrom: archive@example.org\n\n{BORN}\n\n{DIED}"
    assert location(document, "died") == "Skłodowska"


def test_xml_keeps_inline_elements_in_their_sentence():
    data = f"<a><title>Life</title><x>Marie <i>Curie</i> was born in Warsaw.</x><x>{DIED}</x></a>".encode()
    document = read(data, "a.xml")
    assert document.text == f"Life\n\n{BORN}\n\n{DIED}"
    assert location(document, "died") == "Life"


def test_json_prose_is_located_by_its_path():
    document = read(json.dumps({"year": 1867, "parts": [{"text": BORN}, {"text": DIED}]}).encode(), "a.json")
    assert prose(document) == f"{BORN} {DIED}"
    assert location(document, "died") == "/parts/1/text"
    lines = "\n".join(json.dumps({"text": text}) for text in (BORN, DIED))
    assert location(read(lines.encode(), "a.jsonl"), "died") == "record 2 /text"


def test_source_code_is_text_but_not_prose():
    document = read(f"# {BORN}\n".encode(), "a.py")
    assert (document.text, prose(document)) == (f"# {BORN}\n", "")


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.docx", samples.docx([BORN])[:-40], "truncated"),
        ("a.docx", samples.zipped({"a.txt": BORN}), "zip archive"),
        ("a.docx", samples.docx(body="<w:p>"), "XML is damaged"),
        (
            "a.odt",
            samples.zipped({"content.xml": "", "META-INF/manifest.xml": "<encryption-data/>"}),
            "encrypted",
        ),
        ("a.xls", bytes.fromhex("d0cf11e0a1b11ae1") + bytes(22) + b"\xff" * 2000, "damaged"),
        ("a.rtf", samples.rtf([BORN])[:-5], "end is missing"),
        ("a.rtf", rb"{\rtf1 \u9999999999?}", "damaged"),
        ("a.jsonl", b'{"a": 1}\n{"a": }\n', "line 2, column 7"),
        ("a.xml", b"<a>\n<b></a>", "line 2"),
        ("a.eml", b"Content-Type: multipart/encrypted; boundary=x\n\n--x\n\na\n--x--", "encrypted"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(name, data, cause):
    with pytest.raises(UnreadableError, match=cause):
        read(data, name)
