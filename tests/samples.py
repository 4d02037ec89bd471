"""Builders of small sample files."""

import io
import json
import random
import textwrap
import unicodedata
import zipfile
from email.message import EmailMessage
from xml.sax.saxutils import escape


def noise(size=4096, seed=0):
    return random.Random(seed).randbytes(size)


def pdf(pages, password=None):
    """A PDF with the given text on each page. A blank line in the text ends a paragraph."""
    return drawn_pdf([flowed(text) for text in pages], password)


def encrypted_pdf(pages=("Marie Curie was born in Warsaw.",), password="radium"):
    return pdf(pages, password)


def truncated_pdf():
    whole = pdf(["Marie Curie was born in Warsaw."])
    return whole[: len(whole) // 2]


def flowed(text, x=72, y=720, width=85, size=11):
    """Wrapped text, as the (x, y, size, line) that `drawn_pdf` takes."""
    lines = []
    for paragraph in text.split("\n\n"):
        for line in textwrap.wrap(paragraph, width, break_on_hyphens=False):
            lines.append((x, y, size, line))
            y -= size * 1.25
        y -= size
    return lines


def drawn_pdf(pages, password=None):
    """A PDF whose pages are lists of (x, y, size, text), drawn in that order."""
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>".encode(),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica"
        b"/Encoding<</BaseEncoding/WinAnsiEncoding/Differences[1/fi/fl]>>>>",
    ]
    for lines in pages:
        stream = b"\n".join(
            b"BT /F %g Tf %g %g Td <%s> Tj ET" % (size, x, y, _glyphs(text)) for x, y, size, text in lines
        )
        objects += [
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
            b"/Contents %d 0 R>>" % (len(objects) + 2),
            b"<</Length %d>>\nstream\n%s\nendstream" % (len(stream), stream),
        ]
    data = pdf_file(objects)
    return data if password is None else _encrypted(data, password)


def _glyphs(text):
    return text.replace("ﬁ", "\1").replace("ﬂ", "\2").encode("cp1252").hex().encode()


def pdf_file(objects):
    data, offsets = bytearray(b"%PDF-1.4\n"), []
    for number, body in enumerate(objects, 1):
        offsets.append(len(data))
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    size = len(objects) + 1
    table = b"xref\n0 %d\n0000000000 65535 f \n" % size + b"".join(b"%010d 00000 n \n" % at for at in offsets)
    return bytes(
        data + table + b"trailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (size, len(data))
    )


def _encrypted(data, password):
    import pypdf

    writer, out = pypdf.PdfWriter(clone_from=io.BytesIO(data)), io.BytesIO()
    writer.encrypt(password, algorithm="RC4-128")
    writer.write(out)
    return out.getvalue()


def zipped(parts):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return out.getvalue()


_OOXML = "http://schemas.openxmlformats.org"
_NAMESPACES = (
    f'xmlns:w="{_OOXML}/wordprocessingml/2006/main" xmlns:p="{_OOXML}/presentationml/2006/main" '
    f'xmlns:a="{_OOXML}/drawingml/2006/main" xmlns:r="{_OOXML}/officeDocument/2006/relationships" '
    f'xmlns:mc="{_OOXML}/markup-compatibility/2006"'
)


def _relationships(*links):
    entries = "".join(
        f'<Relationship Id="r{n}" Type="{_OOXML}/officeDocument/2006/relationships/{kind}"'
        f' Target="{target}"/>'
        for n, (kind, target) in enumerate(links)
    )
    return f'<Relationships xmlns="{_OOXML}/package/2006/relationships">{entries}</Relationships>'


def word_paragraph(text, style="Normal"):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{escape(text)}</w:t></w:r></w:p>'


def docx(paragraphs=(), body="", **parts):
    """A Word file of `paragraphs` and then the markup `body`, with parts such as `footnotes=markup`."""
    body = "".join(map(word_paragraph, paragraphs)) + body
    return zipped(
        {
            "_rels/.rels": _relationships(("officeDocument", "word/document.xml")),
            "word/document.xml": f"<w:document {_NAMESPACES}><w:body>{body}</w:body></w:document>",
            "word/_rels/document.xml.rels": _relationships(*((kind, f"{kind}.xml") for kind in parts)),
        }
        | {f"word/{kind}.xml": f"<w:{kind} {_NAMESPACES}>{xml}</w:{kind}>" for kind, xml in parts.items()}
    )


def pptx(slides, notes=None):
    """A presentation whose slides' files are numbered backwards. `notes` are those of the last slide."""

    def slide(text):
        number = (
            '<p:nvSpPr><p:nvPr><p:ph type="sldNum"/></p:nvPr></p:nvSpPr><a:p><a:r><a:t>9</a:t></a:r></a:p>'
        )
        words = f"<p:txBody><a:p><a:r><a:t>{escape(text)}</a:t></a:r></a:p></p:txBody>"
        return f"<p:sld {_NAMESPACES}><p:sp>{words}</p:sp><p:sp>{number}</p:sp></p:sld>"

    names = [f"slides/slide{len(slides) - index}.xml" for index in range(len(slides))]
    order = "".join(f'<p:sldId id="{256 + n}" r:id="r{n}"/>' for n in range(len(slides)))
    parts = {
        "_rels/.rels": _relationships(("officeDocument", "ppt/presentation.xml")),
        "ppt/presentation.xml": f"<p:presentation {_NAMESPACES}>"
        f"<p:sldIdLst>{order}</p:sldIdLst></p:presentation>",
        "ppt/_rels/presentation.xml.rels": _relationships(*(("slide", name) for name in names)),
    } | {f"ppt/{name}": slide(text) for name, text in zip(names, slides, strict=True)}
    if notes:
        parts["ppt/slides/_rels/slide1.xml.rels"] = _relationships(("notesSlide", "../notes.xml"))
        parts["ppt/notes.xml"] = slide(notes)
    return zipped(parts)


def opendocument(kind, body):
    """An OpenDocument file of the kind "text", "presentation" or "spreadsheet", with this markup."""
    prefixes = {"office": "office", "text": "text", "draw": "drawing", "table": "table"}
    names = " ".join(
        f'xmlns:{a}="urn:oasis:names:tc:opendocument:xmlns:{b}:1.0"' for a, b in prefixes.items()
    )
    content = f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {names}>{content}</office:document-content>",
        }
    )


def odt(paragraphs):
    return opendocument("text", "".join(f"<text:p>{escape(text)}</text:p>" for text in paragraphs))


def odp(slides):
    page = (
        "<draw:page><draw:frame><draw:text-box><text:p>{}</text:p></draw:text-box></draw:frame></draw:page>"
    )
    return opendocument("presentation", "".join(page.format(escape(text)) for text in slides))


def ods(sheets):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'

    def table(name, rows):
        lines = ("".join(cell.format(escape(str(value))) for value in row) for row in rows)
        body = "".join(f"<table:table-row>{line}</table:table-row>" for line in lines)
        return f'<table:table table:name="{name}">{body}</table:table>'

    return opendocument("spreadsheet", "".join(table(name, rows) for name, rows in sheets.items()))


def xlsx(sheets):
    """A workbook from {sheet name: rows}."""
    import openpyxl

    book, out = openpyxl.Workbook(write_only=True), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


def epub(chapters):
    """A book whose chapters have this markup."""
    items = "".join(f'<item id="c{n}" href="part%20{n}.xhtml"/>' for n in reversed(range(len(chapters))))
    spine = "".join(f'<itemref idref="c{n}"/>' for n in range(len(chapters)))
    page = '<html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head><body>{}</body></html>'
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="book/contents.opf"/></container>',
            "book/contents.opf": f"<package><manifest>{items}</manifest><spine>{spine}</spine></package>",
        }
        | {f"book/part {n}.xhtml": page.format(markup) for n, markup in enumerate(chapters)}
    )


def rtf(paragraphs):
    text = "\\par\n".join("".join(c if c.isascii() else f"\\u{ord(c)}?" for c in line) for line in paragraphs)
    return ("{\\rtf1\\ansi{\\fonttbl{\\f0 Arial;}}" + text + "}").encode()


def eml(body, subject=None, charset="utf-8", subtype="plain"):
    message = EmailMessage()
    message["From"] = "archive@example.org"
    if subject:
        message["Subject"] = subject
    message.set_content(body, subtype=subtype, charset=charset, cte="quoted-printable")
    return bytes(message)


def picture(page, format="PNG", turn=0):
    """The first page of a PDF, as a picture turned by so many degrees. It needs the `ocr` extra."""
    import pypdfium2

    image, out = pypdfium2.PdfDocument(page)[0].render(scale=2).to_pil(), io.BytesIO()
    image.rotate(turn, expand=True, fillcolor="white").save(out, format)
    return out.getvalue()


def scanned_pdf(pages, scanned=None):
    """Like `pdf`, but the pages whose numbers are in `scanned`, or all of them, are pictures."""
    import pypdfium2

    document, out = pypdfium2.PdfDocument(pdf(pages)), io.BytesIO()
    for number in scanned or range(1, len(pages) + 1):
        image = pypdfium2.PdfImage.new(document)
        image.set_bitmap(document[number - 1].render(scale=2))
        image.set_matrix(pypdfium2.PdfMatrix().scale(612, 792))
        document.del_page(number - 1)
        page = document.new_page(612, 792, number - 1)
        page.insert_obj(image)
        page.gen_content()
    document.save(out)
    return out.getvalue()


def in_every_format(paragraph):
    """One paragraph, which must fit Windows-1252, as {file name: bytes}."""
    wrapped = textwrap.fill(paragraph, 40, break_on_hyphens=False)
    first, rest = paragraph.split(" ", 1)
    page = '<html><head><meta charset="{}"><title>Page</title></head><body>{}</body></html>'
    site = f'<nav><a href="/">Home</a></nav><p><a href="/a">{first}</a> {rest}</p><footer>Contact us</footer>'
    return {
        "plain.txt": paragraph.encode(),
        "bom.txt": paragraph.encode("utf-8-sig"),
        "utf-16.txt": paragraph.encode("utf-16"),
        "crlf.txt": wrapped.replace("\n", "\r\n").encode(),
        "decomposed.txt": unicodedata.normalize("NFD", paragraph).encode(),
        "windows.txt": paragraph.encode("cp1252"),
        "居里 夫人.TXT": paragraph.encode(),
        "a.md": f"[**{first}**](https://example.org/a_(b)) {rest}\n".encode(),
        "legacy.html": page.format("windows-1252", f"<p>{wrapped}</p>").encode("cp1252"),
        "site.html": page.format("utf-8", site).encode(),
        "legacy.xml": f'<?xml version="1.0" encoding="cp1252"?><a><b>{first}</b> {rest}</a>'.encode("cp1252"),
        "a.json": json.dumps({"id": 1, "text": paragraph}).encode(),
        "a.jsonl": json.dumps({"id": 1, "source": "archive", "text": paragraph}).encode(),
        "a.ipynb": json.dumps({"cells": [{"cell_type": "markdown", "source": [wrapped]}]}).encode(),
        "a.pdf": pdf([paragraph]),
        "a.docx": docx([paragraph]),
        "a.pptx": pptx([paragraph]),
        "a.odt": odt([paragraph]),
        "a.odp": odp([paragraph]),
        "a.epub": epub([f"<p>{paragraph}</p>"]),
        "a.rtf": rtf([paragraph]),
        "legacy.eml": eml(wrapped, charset="windows-1252"),
        "html.eml": eml(f"<p>{paragraph}</p>", subtype="html"),
    }


def prose(document):
    """The words of a document that an extractor of prose sees."""
    text = document.text
    for start, end in reversed(document.verbatim):
        text = text[:start] + text[end:]
    return " ".join(text.split())
