"""Bytes to characters. A legacy encoding that nothing declares is a guess, and a close one is refused."""

from __future__ import annotations

import re
from contextlib import suppress

import chardet
import webencodings

from factloom.readers.errors import UnreadableError
from factloom.readers.options import Content

_WESTERN = "cp1252"
# What editors and spreadsheets save. Each rarer candidate would only make more files unclear.
_SAVED_AS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1250", "cp1251", _WESTERN, "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258", "cp874"),
    *("gb18030", "big5hkscs", "cp932", "euc_jis_2004", "iso2022_jp_2", "cp949"),
    *("mac-roman", "cp850", "cp866", "koi8-r", "iso8859-2"),
)
# A guess must score this many times, and this much, more than any that reads otherwise.
_LEAD, _MARGIN = 1.5, 0.02
_WESTERN_LEAD = 0.75  # most such files are Western, so that guess may even trail a little
# Nobody writes these, but other scripts, UTF-8, and Mac and DOS letters look like them in cp1252.
_NOT_WESTERN = re.compile(
    r"([¡-ÿ])(?!\1)[¡-ÿ]{3}|[ÂÃâ][€¡-¿]|ƒ.ƒ|[a-z][ŠŽŸ]|[a-zA-Z][‚ƒ„†‡ˆ‰‹›“”˜¡-©«¬¯±²³¶¸-¿][a-z]"
)
# A file that has only these beside ASCII is Western, though it has too few letters for a guess to tell.
_ONLY_SIGNS = re.compile(r"(?:[\0-\x7f\xa0€§°µ²½×·•–—‘’“”…™]|[£©®±](?![a-z]))*+")
_NOT_LATIN = r"[^\0-\u036f\u1e00-\u2bff]"
_OTHER_SCRIPT = re.compile(_NOT_LATIN)
_IN_LATIN_WORD = re.compile(rf"(?<=[a-zA-Z]){_NOT_LATIN}|{_NOT_LATIN}(?=[a-zA-Z])")
_SAMPLE = 20_000  # bytes


def characters(content: Content, *, is_markup: bool) -> str:
    """Return a file's characters, or a null if it is binary. Markup can declare any encoding itself."""
    data = content.data
    if declared := webencodings.lookup(content.charset or ""):
        with suppress(UnicodeDecodeError):  # servers put their default on every file
            return str(webencodings.decode(data, declared, "replace" if is_markup else "strict")[0])
    guesses = chardet.detect_all(
        data,
        ignore_threshold=True,
        max_bytes=len(data) + 1,
        include_encodings=None if is_markup else _SAVED_AS,
        prefer_superset=True,
        compat_names=False,
    )
    scores = {guess["encoding"]: guess["confidence"] for guess in guesses if guess["encoding"]}
    if len(scores) < 2:  # a mark, a declaration or the structure of the bytes has settled it
        return data.decode(next(iter(scores)), "replace") if scores else "\0"
    if content.options.encoding:
        return data.decode(content.options.encoding, "replace")
    return _likeliest(data, scores)


def _likeliest(data: bytes, scores: dict[str, float]) -> str:
    sample = b"\n".join(line for line in data.splitlines() if not line.isascii())[:_SAMPLE]
    scores = {name: score for name, score in scores.items() if not _mixes_scripts(sample, name)} or scores
    best = max(scores, key=scores.__getitem__)
    text, western = data.decode(best, "replace"), data.decode(_WESTERN, "replace")
    may_be_western = text == western or scores.get(_WESTERN, -1) >= _WESTERN_LEAD * scores[best]
    if _ONLY_SIGNS.fullmatch(western) or (may_be_western and _reads_as_western(western)):
        return western
    for rival, score in scores.items():
        if _LEAD * score + _MARGIN >= scores[best] and data.decode(rival, "replace") != text:
            raise _unclear(data, best, rival)
    return text


def _reads_as_western(text: str) -> bool:
    """Turkish letters become ð, ý and þ, which Icelandic seldom has without other accents."""
    is_turkish = re.search("[ðýþÝÞ]", text) and not re.search("[áéíóúæø]", text)
    return not (is_turkish or _NOT_WESTERN.search(text))


def _mixes_scripts(sample: bytes, encoding: str) -> bool:
    """Say whether a reading puts another script mostly inside Latin words, as Big5 makes "Pérez" "P廨ez"."""
    text = sample.decode(encoding, "replace")
    return 2 * len(_IN_LATIN_WORD.findall(text)) > len(_OTHER_SCRIPT.findall(text))


def _unclear(data: bytes, guess: str, rival: str) -> UnreadableError:
    before, mark, after = data.decode(errors="replace").partition("\ufffd")
    line, near = (
        before.count("\n") + 1,
        before[-15:].rpartition("\n")[2] + mark + after[:15].partition("\n")[0],
    )
    return UnreadableError(
        f"Line {line} is not UTF-8 ({near.strip()!r}), and could be {guess} or {rival}. "
        "Save the file as UTF-8, or set `encoding:` in factloom.yaml."
    )
