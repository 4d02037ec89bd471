"""Which module reads a file, going by its first bytes, its name and its media type."""

from __future__ import annotations

import re

from factloom.readers.options import ReadOptions


def _by_word(groups: dict[str, str]) -> dict[str, str]:
    return {word: key for key, words in groups.items() for word in words.split()}


_EXTENSIONS = _by_word(
    {
        "text": ".txt .text .rst .adoc .asciidoc .org .log",
        "markdown": ".md .markdown .mdown .mdx .qmd .rmd",
        "html": ".html .htm .xhtml .shtml",
        "pdf": ".pdf",
        "image": ".png .jpg .jpeg .jpe .jfif .tif .tiff .bmp .gif .webp",
        "xml": ".xml .jats .nxml .tei .dita .dbk",
    }
)
_MEDIA_TYPES = _by_word(
    {
        "markdown": "text/markdown text/x-markdown",
        "html": "text/html application/xhtml+xml",
        "pdf": "application/pdf",
        "xml": "text/xml application/xml",
    }
)
_SIGNATURES = {"pdf": re.compile(rb"\s*(\xef\xbb\xbf)?%PDF-\d")}
_OPENINGS = {
    "html": re.compile(rb"(?is)(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?(<!doctype\s+html|<html[\s>])"),
    "xml": re.compile(rb"(\xef\xbb\xbf)?\s*<\?xml\s"),
}
_WITHOUT_TEXT = _by_word(
    {
        "audio": ".mp3 .wav .flac .aac .m4a .ogg .oga .opus .wma .aif .aiff .mid .midi",
        "video": ".mp4 .m4v .mov .avi .mkv .webm .wmv .flv .mpg .mpeg .3gp .ogv",
        "a program": ".exe .dll .so .dylib .o .a .lib .class .jar .pyc .pyo .pyd .wasm .msi .apk .deb .rpm .whl",
        "a font": ".ttf .otf .ttc .woff .woff2 .eot .pfb",
        "a disk image": ".iso .dmg .img .vmdk .vhd .vhdx .qcow2",
        "a drawing or an icon": ".ico .icns .cur .psd .xcf .blend .stl .dwg .svg .emf .wmf",
        "binary data": ".onnx .pt .pth .safetensors .gguf .npy .npz .pkl .pickle .h5 .lnk",
    }
)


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
    head = data[:1024]
    return (
        _matching(_SIGNATURES, head)
        or _MEDIA_TYPES.get(media_type)
        or _EXTENSIONS.get(extension)
        or _matching(_OPENINGS, head)
    )


def _matching(patterns: dict[str, re.Pattern[bytes]], head: bytes) -> str | None:
    return next((name for name, pattern in patterns.items() if pattern.match(head)), None)
