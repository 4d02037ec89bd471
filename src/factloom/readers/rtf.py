"""Rich Text Format."""

from __future__ import annotations

import re

from striprtf.striprtf import rtf_to_text

from factloom.readers.blocks import Block, assemble, is_mostly_numbers
from factloom.readers.errors import UnreadableError, damaged
from factloom.readers.options import Content
from factloom.records import Document

# Left alone, the library writes a link's address into the sentence, a bar between cells, and a paragraph's
# end for a line break. Bytes beyond ASCII are escaped, so that the file's own code page decodes them.
_REWRITES = {b"HYPERLINK": b"LINK", b"\\cell": b"\\tab", b"\\line": b"\\'20"}
_REWRITTEN = re.compile(rb"\\[\\{}]|(?<!\w)HYPERLINK(?= +[\"\\])|\\(?:cell|line)(?![a-z])|[\x80-\xff]")


def read(content: Content) -> Document:
    """Return the paragraphs of an RTF file."""
    data = content.data
    if b"{\\rtf" not in data[:16]:
        raise UnreadableError(
            "It is not RTF: it has no RTF header. Get a good copy, or correct its extension."
        )
    if not data.rstrip(b"\0 \r\n\t").endswith(b"}"):
        raise damaged("RTF file", "its end is missing")
    source = _REWRITTEN.sub(_rewritten, data[data.index(b"{") :]).decode("ascii")
    try:
        text: str = rtf_to_text(source, errors="replace")  # type: ignore[no-untyped-call]
    except (ValueError, OverflowError, LookupError) as error:  # a character or code page that does not exist
        raise damaged("RTF file", error) from None
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    lines = (re.sub("[ \xa0]+", " ", line).strip() for line in text.split("\n"))
    return assemble(Block(line, verbatim="\t" in line and is_mostly_numbers(line)) for line in lines)


def _rewritten(match: re.Match[bytes]) -> bytes:
    return b"\\'%02x" % match[0][0] if len(match[0]) == 1 else _REWRITES.get(match[0], match[0])
