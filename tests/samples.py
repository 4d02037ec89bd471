"""Builders of small sample files."""

import io
import random
import textwrap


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
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R>>"
            % (len(objects) + 2),
            b"<</Length %d>>\nstream\n%s\nendstream" % (len(stream), stream),
        ]
    data = _pdf_file(objects)
    return data if password is None else _encrypted(data, password)


def _glyphs(text):
    return text.replace("ﬁ", "\1").replace("ﬂ", "\2").encode("cp1252").hex().encode()


def _pdf_file(objects):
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
