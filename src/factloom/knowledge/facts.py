"""Turn the triples of a snapshot into facts, with their labels and evidence."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import starmap

from factloom.knowledge import passages, terms
from factloom.knowledge.errors import KnowledgeError
from factloom.knowledge.snapshot import Snapshot
from factloom.knowledge.terms import XSD, Term, Triple
from factloom.records import DATE, NUMBER, Evidence, Fact, Node, Predicate

_LITERAL_TYPES = {XSD + name: DATE for name in ("date", "dateTime", "gYear", "gYearMonth")} | {
    XSD + name: NUMBER for name in ("integer", "decimal", "double", "float", "int", "long")
}
_BY_CONTENT = """CROSS JOIN term tp ON tp.id = p CROSS JOIN term tob ON tob.id = o
                 ORDER BY ts.value, tp.value, tob.value, tob.datatype, tob.language"""


def node(snapshot: Snapshot, term: int) -> Node:
    """Describe a term as one end of a fact."""
    value, datatype, language, label, type_ = snapshot.db.execute(
        """SELECT value, datatype, language,
                  coalesce(nullif((SELECT label FROM entity WHERE term = ?1), ''),
                           (SELECT label FROM label WHERE term = ?1)),
                  (SELECT type FROM entity WHERE term = ?1)
           FROM term WHERE id = ?1""",
        (term,),
    ).fetchone()
    if datatype:
        return Node(None, value, _LITERAL_TYPES.get(datatype, type_ or None), datatype, language or None)
    return Node(value, label or terms.local_name(value), type_ or None)


def as_predicate(node: Node) -> Predicate:
    """Describe a term as the middle of a fact."""
    return Predicate(_value(node), node.label)


def load(snapshot: Snapshot, triples: Iterable[Triple], max_evidence: int | None = None) -> Iterator[Fact]:
    """Yield the fact of each triple that holds in the snapshot, in the order given."""
    describe = lru_cache(4096)(partial(node, snapshot))
    # A sentence or a row often states several facts.
    place_at = lru_cache(256)(partial(passages.place, snapshot.db))
    quote = lru_cache(256)(partial(passages.quote, snapshot.db))

    def cite(source: int, key: str, start: int, end: int, location: str | None) -> Evidence:
        place = place_at(source, start)
        return Evidence(key, place.page, start, end, quote(source, start, end), location or place.location)

    for triple in triples:
        row = snapshot.db.execute(
            "SELECT confidence, inferred FROM fact WHERE s = ? AND p = ? AND o = ?", triple
        ).fetchone()
        if row:
            subject, relation, object_ = map(describe, triple)
            ends = subject, as_predicate(relation), object_
            spans = [] if row[1] or max_evidence == 0 else _spans(snapshot, triple, max_evidence)
            evidence = tuple(starmap(cite, spans))
            yield Fact(identify(*ends), *ends, row[0], bool(row[1]), evidence)


def _spans(
    snapshot: Snapshot, triple: Triple, limit: int | None
) -> list[tuple[int, str, int, int, str | None]]:
    """Return each place where a source states a triple, the surest first."""
    return snapshot.db.execute(
        """SELECT source.id, source.key, start, end, location FROM evidence
           CROSS JOIN claim ON claim.id = evidence.claim CROSS JOIN source ON source.id = claim.source
           WHERE s = ? AND p = ? AND o = ?
           GROUP BY source.id, start, end, location
           ORDER BY max(confidence) DESC, source.key, start, end, location LIMIT ?""",
        (*triple, -1 if limit is None else limit),
    ).fetchall()


def in_order(query: str) -> str:
    """Sort a query for `s, p, o` by content, so that the order does not depend on the graph's history."""
    return f"SELECT s, p, o FROM ({query}) CROSS JOIN term ts ON ts.id = s {_BY_CONTENT}"


def all_in_order(query: str) -> str:
    """The same for a query of `many` triples, whose first come at once: it is put to each subject in turn."""
    return f"SELECT s, p, o FROM term ts CROSS JOIN ({query}) ON s = ts.id AND ts.datatype = '' {_BY_CONTENT}"


def many(snapshot: Snapshot) -> int:
    """Return the number of triples from which it is quicker to visit every subject than to sort them."""
    return int(snapshot.value("SELECT coalesce(max(id), 0) FROM term")) // 16 + 100


def identify(subject: Node, predicate: Predicate, object_: Node) -> str:
    """Return the id of the fact with these parts."""
    literal = (object_.datatype or "", object_.language or "")
    return terms.format_id(terms.fact_number(_value(subject), predicate.iri, _value(object_), *literal))


def terms_of(fact: Fact) -> tuple[Term, Term, Term]:
    """Return the subject, predicate and object of a fact as terms."""
    literal = (fact.object.datatype or "", fact.object.language or "")
    return Term(_value(fact.subject)), Term(fact.predicate.iri), Term(_value(fact.object), *literal)


def by_id(snapshot: Snapshot, id: str) -> Triple | None:
    """Return the triple of the snapshot that has this id, or an id that starts with it."""
    if not (bounds := terms.id_range(id)):
        return None
    found: list[Triple] = snapshot.db.execute(
        "SELECT s, p, o FROM fact_id CROSS JOIN fact USING (s, p, o) WHERE id BETWEEN ? AND ? LIMIT 2", bounds
    ).fetchall()
    if len(found) > 1:
        raise KnowledgeError(f"More than one fact has an id that starts with {id}. Give more of it.")
    return found[0] if found else None


def _value(node: Node) -> str:
    return node.iri or node.label
