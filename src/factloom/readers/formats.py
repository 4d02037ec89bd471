"""Which module reads a file, going by its first bytes, its media type and its name."""

from __future__ import annotations

import re

from factloom.readers.options import ReadOptions


def _by_word(groups: dict[str, str]) -> dict[str, str]:
    return {word: key for key, words in groups.items() for word in words.split()}


EXTENSIONS = _by_word(
    {
        "text": ".txt .text .rst .adoc .asciidoc .org",
        "markdown": ".md .markdown .mdown .mdx .qmd .rmd",
        "notebook": ".ipynb",
        "html": ".html .htm .xhtml .shtml",
        "pdf": ".pdf",
        "image": ".png .jpg .jpeg .jpe .jfif .tif .tiff .bmp .gif .webp",
        "office": ".docx .docm .dotx .pptx .pptm .ppsx .potx .xlsx .xlsm .xlsb .xltx .xls .odt .ott .ods .odp"
        " .odg .epub .msg .doc .ppt",
        "rtf": ".rtf",
        "mail": ".eml .mht .mhtml",
        "delimited": ".csv .tsv .tab .psv",
        "json": ".json .jsonl .ndjson .geojson",
        "xml": ".xml .jats .nxml .tei .dita .dbk",
        "rdf": ".ttl .turtle .nt .nq .trig .n3 .rdf .rdfs .owl .jsonld",
        "code": ".py .js .jsx .ts .tsx .java .kt .c .h .cc .cpp .hpp .cs .go .rs .rb .php .pl .r .swift"
        " .lua .sh .bat .ps1 .sql .css .scss .yaml .yml .toml .ini .cfg .conf .lock .log .bib .diff .patch",
    }
)
_MEDIA_TYPES = _by_word(
    {
        "markdown": "text/markdown text/x-markdown",
        "html": "text/html application/xhtml+xml",
        "pdf": "application/pdf",
        "mail": "message/rfc822",
        "delimited": "text/csv text/tab-separated-values",
        "json": "application/json application/x-ndjson application/jsonl",
        "xml": "text/xml application/xml",
        "rdf": "text/turtle text/n3 application/n-triples application/n-quads application/trig"
        " application/rdf+xml application/ld+json",
    }
)
_START = rb"(?:\xef\xbb\xbf)?\s*"
_SIGNATURES = {
    "pdf": re.compile(_START + rb"%PDF-\d"),
    "office": re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0"),
    "rtf": re.compile(_START + rb"\{\\rtf"),
    "image": re.compile(rb"\x89PNG\r\n|\xff\xd8\xff[\xdb-\xef]|II\*\0|MM\0\*|GIF8[79]a|(?s:RIFF....WEBP)"),
    "rdf": re.compile(
        _START + rb'(?:(?:<[?!][^>]*>\s*|\]>\s*)*<rdf:RDF\s|(?:\[\s*)?\{\s*"@context"\s*:\s*'
        rb'(?:\{|"https?://schema\.org/?"))'
    ),
}
_OPENINGS = {
    "html": re.compile(_START + rb"(?i:(?:<\?xml[^>]*>\s*)?(?:<!doctype\s+html|<html[\s>]|<table[\s>]))"),
    "xml": re.compile(_START + rb"<\?xml\s"),
    "mail": re.compile(rb"(?:Return-Path|Received|Delivered-To|Message-ID|MIME-Version): .*\n[\w\s-]"),
}
_WITHOUT_TEXT = _by_word(
    {
        "audio": ".mp3 .wav .flac .aac .m4a .ogg .oga .opus .wma .aif .aiff .mid .midi",
        "video": ".mp4 .m4v .mov .avi .mkv .webm .wmv .flv .mpg .mpeg .3gp .ogv",
        "a program": ".exe .dll .so .dylib .o .a .lib .class .jar .pyc .pyd .wasm .msi .apk .deb .rpm .whl",
        "a font": ".ttf .otf .ttc .woff .woff2 .eot .pfb",
        "a disk image": ".iso .dmg .img .vmdk .vhd .vhdx .qcow2",
        "a drawing or an icon": ".ico .icns .cur .psd .xcf .blend .stl .dwg .svg .emf .wmf .eps",
        "a key or a certificate": ".pem .crt .cer .der .p12 .pfx .p7s .sig .kdbx",
        "binary data": ".onnx .pt .pth .safetensors .gguf .npy .npz .pkl .pickle .h5 .lnk",
    }
)
WAYS_OUT = _by_word(
    {
        "Save it as PDF": ".pages .wpd .wps .pub .one .vsd .vsdx .xps .djvu .mobi .azw .azw3 .chm .indd",
        "Save it as CSV": ".numbers .parquet .feather .arrow .avro .orc .sav .dta .sas7bdat .dbf .mdb .accdb",
        "Save it as JPEG": ".heic .heif .avif .jp2",
        "Unpack it": ".7z .rar .cab .zst .tzst .lz4 .lz .lzma .z",
        "Export it as mbox": ".pst .ost .olm",
        "Name it as a database, with a URL that starts sqlite:///": ".sqlite .sqlite3",
    }
)
"""Formats that hold text but have no reader. To skip one would hide that something is missing."""


def way_out(data: bytes, extension: str) -> str | None:
    """Return how to make a file readable, if it is of a format that holds text but has no reader."""
    return WAYS_OUT.get(".sqlite" if data.startswith(b"SQLite format 3\0") else extension)


def extension_of(name: str) -> str:
    """Return the last extension of a file's name, in lower case, with its dot."""
    match = re.search(r"\.[^./\\]+$", name)
    return match[0].lower() if match else ""


def skip_reason(name: str, options: ReadOptions | None = None) -> str | None:
    """Return why a file of this name is not worth opening, if it is of a kind that holds no text."""
    kind = _WITHOUT_TEXT.get(extension_of(name))
    if kind is None or (options or ReadOptions()).reader_for(name):
        return None
    return f"It is {kind}, which holds no text."


def format_of(data: bytes, extension: str, media_type: str) -> str | None:
    """Return the module that reads this file. A signature outranks a label, which may be wrong."""
    head = data[:4096]
    syntax = f"application/{media_type.partition('+')[2]}"  # as in application/geo+json
    by_name, by_server = EXTENSIONS.get(extension), _MEDIA_TYPES.get(media_type) or _MEDIA_TYPES.get(syntax)
    if by_name == "rdf" and by_server in ("json", "xml"):  # true, but less exact
        by_server = None
    if by_server is None and (extension in WAYS_OUT or extension in _WITHOUT_TEXT):
        return None
    label = _matching(_SIGNATURES, head) or by_server or by_name
    # Programs export HTML under the name .doc or .xls, since Office opens it all the same.
    return (label in (None, "office", "xml") and _matching(_OPENINGS, head)) or label


def _matching(patterns: dict[str, re.Pattern[bytes]], head: bytes) -> str | None:
    return next((name for name, pattern in patterns.items() if pattern.match(head)), None)
