"""Keep what each source says, in its own names, in the draft."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import islice
from urllib.parse import quote

from xxhash import xxh3_64_hexdigest, xxh3_128_hexdigest

from factloom.knowledge import passages, terms
from factloom.knowledge.align import clues, keys
from factloom.knowledge.align.groups import ACRONYM, GIVEN, LABEL, PREDICATE, SAME_AS, TEXT, VALUE
from factloom.knowledge.draft import Draft
from factloom.knowledge.terms import OWL, XSD, Term
from factloom.knowledge.words import indexable
from factloom.records import VALUE_TYPES, Claim, Document, Mention, Name, Predicate

REVISION = 1
"""Part of every source's fingerprint. Raise it when the rules for storing or aligning change."""

_BATCH = 10_000
_THIS_DOCUMENT = "file:///@"  # the base of relative IRIs, since a document does not know its path
_LABELLED_TYPES = (keys.PERSON, keys.ORGANIZATION, keys.LOCATION)
_NAME = """SELECT name.id FROM name CROSS JOIN term ON term.id = name.term
           WHERE (block, label, type, role, hint, value, datatype, language) = (?, ?, ?, ?, ?, ?, ?, ?)"""


def fingerprints(draft: Draft) -> dict[str, str]:
    """Return the fingerprint with which each source of the draft was stored."""
    return dict(draft.db.execute("SELECT key, fingerprint FROM source"))


def remove(draft: Draft, key: str) -> None:
    """Take a source out of the draft. Earlier versions keep it."""
    if source := draft.value("SELECT id FROM source WHERE key = ?", key):
        draft.db.execute("UPDATE source_history SET until = ? WHERE id = ?", (draft.version, source))
        count_uses(draft, source, -1)


def put(
    draft: Draft,
    key: str,
    fingerprint: str,
    document: Document,
    findings: Iterable[Mention | Claim],
    apart: Collection[str] = (),
) -> None:
    """Add a source to the draft, in place of any of that key. The labels in `apart` hold in it alone."""
    remove(draft, key)
    source = terms.insert(
        draft.db,
        "INSERT INTO source_history VALUES (NULL, ?, ?, ?, ?, ?, NULL)",
        (key, fingerprint, xxh3_128_hexdigest(document.text.encode()), document.kind, draft.version),
    )
    passages.write(draft.db, source, document)
    writer = _Writer(draft, source, key, document.text, apart)
    if document.kind == "prose":
        writer.write_prose(*_sort(findings))
    else:  # tables and RDF can be far too many to hold at once
        stream = iter(findings)
        while batch := list(islice(stream, _BATCH)):
            writer.write(*_sort(batch))
    count_uses(draft, source, +1)


def index_name(draft: Draft, name: int, label: str, term: Term) -> None:
    """Let a name be found by its words."""
    words = indexable(keys.fold(label or terms.local_name(term.value)))
    draft.db.execute("INSERT INTO name_words (rowid, words) VALUES (?, ?)", (name, words))


def count_uses(draft: Draft, source: int, step: int) -> None:
    """Count a source's names as used once more, or once less."""
    # Without OR FAIL it would open a savepoint, at which the full-text indexes write out all that they hold.
    draft.db.execute(
        "UPDATE OR FAIL name SET uses = uses + ? WHERE id IN (SELECT name FROM occurrence WHERE source = ?)",
        (step, source),
    )


def _sort(findings: Iterable[Mention | Claim]) -> tuple[list[Mention], list[Claim]]:
    """Part mentions from claims, and drop the claims about a value, which no graph can hold."""
    found = list(findings)
    claims = [f for f in found if isinstance(f, Claim) and not _literal(f.subject)]
    return [f for f in found if isinstance(f, Mention)], claims


def _literal(name: Name) -> Term | None:
    if name.datatype or (name.type in VALUE_TYPES and not name.iri):
        return Term(name.label, name.datatype or XSD + "string", name.language or "")
    return None


class _Writer:
    """Writes the rows of one source."""

    def __init__(self, draft: Draft, source: int, key: str, text: str, apart: Collection[str]) -> None:
        self._draft, self._db = draft, draft.db
        self._source, self._key, self._text, self._apart = source, key, text, apart
        self._scope = keys.scope_of(key)
        self._hints: dict[Name, str] = {}
        self._number = lru_cache(_BATCH)(self._intern)
        self._value = lru_cache(_BATCH)(lambda literal: terms.intern(draft.db, literal))

    def write_prose(self, mentions: list[Mention], claims: list[Claim]) -> None:
        self._hints = clues.hints(self._text, mentions, claims)
        self.write(mentions, claims)
        for acronym, name in clues.acronyms(self._text, mentions):
            self._alias(keys.mint(acronym, name.type or ""), self._number(name), ACRONYM)

    def write(self, mentions: list[Mention], claims: list[Claim]) -> None:
        self._db.executemany(
            "INSERT OR IGNORE INTO mention VALUES (?, ?, ?, ?, ?)", list(self._mentions(mentions))
        )
        self._db.executemany(
            "INSERT INTO claim VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", list(self._claims(claims))
        )

    def _mentions(self, mentions: list[Mention]) -> Iterator[tuple[object, ...]]:
        for mention in mentions:
            text = self._text[mention.start : mention.end]
            spelling = None if text == mention.name.label else text
            yield self._number(mention.name), self._source, mention.start, mention.end, spelling

    def _claims(self, claims: list[Claim]) -> Iterator[tuple[object, ...]]:
        for claim in claims:
            literal = _literal(claim.object)
            object_ = (None, self._value(literal)) if literal else (self._number(claim.object), None)
            if claim.predicate.iri == OWL + "sameAs" and not literal:
                self._alias(self._identify(claim.subject)[0].value, self._number(claim.object), SAME_AS)
            ends = self._number(claim.subject), self._number(claim.predicate), *object_
            yield self._source, *ends, claim.start, claim.end, claim.confidence, claim.location

    def _identify(self, name: Name | Predicate) -> tuple[Term, str, str, str]:
        """Return a name's own term, type, role and hint."""
        if isinstance(name, Predicate):
            return self._resource(name.iri), "", PREDICATE, ""
        type_ = name.type or ""
        if literal := _literal(name):
            return literal, type_, VALUE, ""
        if name.iri:
            return self._resource(name.iri), type_, GIVEN, ""
        local = name.label in self._apart or keys.is_local(name.label, type_)
        return (
            Term(keys.mint(name.label, type_, self._scope if local else "")),
            type_,
            TEXT,
            self._hints.get(name, ""),
        )

    def _resource(self, iri: str) -> Term:
        """Return the term of an IRI. A blank node, or an IRI of the document itself, is this source's own."""
        if iri.startswith("_:"):
            return Term(f"_:b{xxh3_64_hexdigest((self._scope + iri).encode())}")
        if iri == _THIS_DOCUMENT or iri.startswith((f"{_THIS_DOCUMENT}#", f"{_THIS_DOCUMENT}?")):
            return Term("file:///" + quote(self._key.lstrip("/")) + iri.removeprefix(_THIS_DOCUMENT))
        return Term(iri)

    def _intern(self, name: Name | Predicate) -> int:
        """Return a name's number, and note that this source has it."""
        term, type_, role, hint = self._identify(name)
        block, traits = keys.block_of(term.value), (name.label, type_, role, hint)
        number: int | None = self._draft.value(_NAME, block, *traits, *term)
        if number is None:
            row = block, terms.intern(self._db, term), *traits
            number = terms.insert(self._db, "INSERT INTO name VALUES (NULL, ?, ?, ?, ?, ?, ?, 0)", row)
            index_name(self._draft, number, name.label, term)
        self._db.execute("INSERT OR IGNORE INTO occurrence VALUES (?, ?)", (self._source, number))
        if role == GIVEN and name.label and type_ in _LABELLED_TYPES and name.label not in self._apart:
            self._alias(keys.mint(name.label, type_), number, LABEL)
        return number

    def _alias(self, iri: str, name: int, reason: str) -> None:
        row = self._source, name, iri, reason, keys.block_of(iri)
        self._db.execute("INSERT OR IGNORE INTO alias VALUES (?, ?, ?, ?, ?)", row)
