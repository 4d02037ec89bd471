"""The knowledge layer without the engine around it, for tests that build hundreds of versions."""

from factloom import readers
from factloom.extract import rdf
from factloom.knowledge import KnowledgeBase, check, erasure, store, versions
from factloom.knowledge.align.alignment import align
from factloom.knowledge.check import checking, upkeep
from factloom.knowledge.corrections import Corrections
from factloom.knowledge.dataset import PREFIXES
from factloom.knowledge.draft import Draft
from factloom.knowledge.infer import infer, rulebook
from factloom.knowledge.ontology import stored
from factloom.records import Claim, Document, Name, Predicate

EX = "http://example.org/"
HEADER = "".join(f"@prefix {p}: <{iri}> .\n" for p, iri in (PREFIXES | {"": EX}).items())
UNDECIDED = Corrections()


def document(turtle):
    return readers.read((HEADER + turtle).encode(), "a.ttl")


def claim(words, confidence=0.9, named=False):
    """Return a claim as prose gives it, from words such as "marie P19 warsaw" or "a :in b"."""
    subject, relation, object_ = words.split()
    iri = EX + relation[1:] if relation[0] == ":" else PREFIXES["wdt"] + relation
    one, other = (
        Name(w.replace("_", " "), "Location") if named else Name("", iri=EX + w) for w in (subject, object_)
    )
    return Claim(one, Predicate(iri, ""), other, 0, 4, confidence)


def inferred(kb):
    return {f"{f.subject.label} {f.predicate.label} {f.object.label}" for f in kb.facts(inferred=True)}


class Reasoner:
    """Publishes versions of a workspace from sources that are Turtle, or lists of claims from prose."""

    def __init__(self, workspace):
        self.workspace = workspace
        workspace.mkdir()

    def update(
        self, sources, ontology="", rules="", corrections=UNDECIDED, priority=(), shapes="", publish=True
    ):
        with Draft(self.workspace) as draft:
            with draft.transaction():
                _store(draft, sources)
            align(draft, corrections)
            with draft.transaction():
                if draft.remember("ontology digest", ontology):
                    stored.replace_axioms(draft, [document(ontology).text] if ontology else [])
                rulebook.keep(
                    draft, [("my.rules", "prefix : <http://example.org/> " + rules)] if rules else []
                )
                infer(draft, effort=1)
                upkeep.mark_done(draft, upkeep.INFER)
                stored.keep_setting(draft, "priority", priority)
                stored.keep_setting(draft, "shapes", [document(shapes).text] if shapes else [])
                checking.check(draft)
                upkeep.mark_done(draft, upkeep.CHECK)
            if publish:
                check.withdraw_stale(draft)
                versions.publish(draft)
        return KnowledgeBase(self.workspace)

    def forget(self, *keys):
        with Draft(self.workspace) as draft:
            erasure.erase(draft, keys)


def _store(draft, sources):
    held = store.fingerprints(draft)
    for key in held.keys() - sources.keys():
        store.remove(draft, key)
    for key, content in sources.items():
        if held.get(key) != (fingerprint := str(hash(repr(content)))):
            read = document(content) if isinstance(content, str) else Document(f"{key} says so.")
            store.put(
                draft, key, fingerprint, read, rdf.extract(read) if isinstance(content, str) else content
            )
