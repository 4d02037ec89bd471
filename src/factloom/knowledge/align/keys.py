"""The IRI that a name has by its spelling, before anything else is known of it."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from urllib.parse import quote

from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from factloom.knowledge.words import UNSPACED

ENTITY = "urn:factloom:entity:"
PERSON, ORGANIZATION, LOCATION = "Person", "Organization", "Location"

_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "&": " and "})
_LATIN_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_SILENT = re.compile(r"['’ʼ®™]|(?<![^\W_]{2})(?<=[^\W\d_])\.(?=[^\W\d_](?![^\W_]))")  # O'Neil, U.S.A
_SEPARATORS = re.compile(r"""[\s,.;:!?"“”‘«»()\[\]/_\-‐-―·]+""")
_LEGAL_FORMS = (
    "inc|incorporated|corp|corporation|co|company|and co|and company|ltd|limited|llc|llp|lp|plc|pty|pte"
    "|gmbh|ag|kg|se|sa|sas|sarl|spa|srl|nv|bv|ab|as|asa|a s|oy|oyj|kk"
)
_LEGAL_SUFFIX = re.compile(f"(?: (?:{_LEGAL_FORMS}))+$|(?<=..)(?:股份)?有限(?:责任)?公司$")
_COUNTRIES = {
    **dict.fromkeys(["us", "usa", "united states of america"], "united states"),
    **dict.fromkeys(["uk", "united kingdom of great britain and northern ireland"], "united kingdom"),
    **dict.fromkeys(["ussr", "union of soviet socialist republics"], "soviet union"),
    "uae": "united arab emirates",
    "czech republic": "czechia",
    "russian federation": "russia",
}
_TITLES = re.compile("mr|mrs|ms|miss|dr|prof|professor|sir|lord|lady|president|general|senator|judge")
_FIELD = (
    "(?:computer|computing|computational|information|informatics|data|software|systems|technology|sciences?"
    "|engineering|electrical|electronic|mechanical|civil|applied|mathematics|statistics|physics|chemistry"
    "|biology|medicine|psychology|economics|history|philosophy|law|business|management|arts|cs|cse|eecs"
    "|sales|marketing|legal|it|hr|human resources|and)"
)
_UNIT = "(?:department|dept|school|faculty|college|division)"
# "The Board" and "the Physics Department" are those of whatever their document is about.
_PART_OF_SOMETHING = re.compile(
    "board(?: of (?:directors|trustees))?|company|corporation|firm|group|bank|fund|foundation|committee"
    "|council|commission|court|government|ministry|party|university|institute|hospital|museum"
    f"|society|association|{_UNIT}(?: (?:of|for)(?: {_FIELD})+)?|(?:{_FIELD} )+{_UNIT}"
)


@lru_cache(4096)
def fold(label: str) -> str:
    """Spell a label without case, accents or punctuation: "Škoda-Auto" is "skoda auto"."""
    text = unicodedata.normalize("NFKD", _SILENT.sub("", label).casefold()).translate(_PLAIN_LETTERS)
    text = unicodedata.normalize("NFC", _LATIN_ACCENTS.sub("", text))
    return _SEPARATORS.sub(" ", text).strip() or label


def key(label: str, type_: str) -> str:
    """Return what two labels of a type share when they spell one name."""
    folded = fold(label).removeprefix("the ")
    if type_ in (LOCATION, "") and folded in _COUNTRIES:
        return _COUNTRIES[folded]
    return _LEGAL_SUFFIX.sub("", folded) if type_ in (ORGANIZATION, "") else folded


def has_other_names(label: str) -> bool:
    """Say whether a label is that of a country which goes by several, as "U.S." and "United States" are."""
    return key(label, LOCATION) in _COUNTRIES.values()


def is_local(label: str, type_: str) -> bool:
    """Say whether a name tells too little to mean one thing in two documents, as a bare surname does."""
    if type_ == ORGANIZATION:
        return bool(_PART_OF_SOMETHING.fullmatch(fold(label).removeprefix("the ")))
    if type_ != PERSON or len(UNSPACED.findall(label)) > 1:
        return False
    return sum(not _TITLES.fullmatch(word) for word in fold(label).split()) < 2


def scope_of(source: str) -> str:
    """Return the mark of the names that hold inside one source alone."""
    return xxh3_64_hexdigest(source.encode())


def mint(label: str, type_: str, scope: str = "") -> str:
    """Return a name's own IRI, such as `urn:factloom:entity:marie-curie/Person`."""
    return f"{ENTITY}{slug(key(label, type_))}{'@' if scope else ''}{scope}/{slug(type_) or 'Thing'}"


def slug(text: str) -> str:
    """Write text as one segment of an IRI."""
    return quote(text.replace(" ", "-"), safe="")


def block_of(value: str) -> int:
    """Return the block of an IRI or a literal. Minted IRIs that differ only in type share one."""
    stem = value.partition("/")[0] if value.startswith(ENTITY) else value
    return xxh3_64_intdigest(stem.encode()) >> 1
