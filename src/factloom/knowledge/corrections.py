"""The user's decisions about the graph, kept as plain text in `corrections.yaml`."""

from __future__ import annotations

import os
from pathlib import Path

import msgspec
from msgspec import Struct

from factloom.knowledge.errors import KnowledgeError
from factloom.knowledge.terms import Term
from factloom.records import Fact

FILE_NAME = "corrections.yaml"
_HEADER = b"# Decisions about the graph. Every build applies them; delete one to undo it.\n"


class Reference(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A name or an IRI, perhaps of one type only, or as one source alone uses it."""

    name: str
    type: str | None = None
    source: str | None = None

    @classmethod
    def of(cls, written: str | Reference) -> Reference:
        return cls(written) if isinstance(written, str) else written

    def __str__(self) -> str:
        return (
            f'"{self.name}"' + f" ({self.type})" * bool(self.type) + f" in {self.source}" * bool(self.source)
        )


class Statement(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A fact by its parts, which outlast its id when its entities are joined to others."""

    subject: str
    predicate: str
    object: str
    datatype: str = ""
    language: str = ""
    id: str = ""
    says: str = ""

    @classmethod
    def of(cls, fact: Fact) -> Statement:
        subject, object_ = fact.subject, fact.object
        parts = subject.iri or subject.label, fact.predicate.iri, object_.iri or object_.label
        return cls(*parts, object_.datatype or "", object_.language or "", fact.id, str(fact))

    def terms(self) -> tuple[Term, Term, Term]:
        return Term(self.subject), Term(self.predicate), Term(self.object, self.datatype, self.language)


class Corrections(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Names that are one entity or are not, and facts that are wrong or that win a conflict."""

    same: tuple[tuple[str | Reference, ...], ...] = ()
    different: tuple[tuple[str | Reference, str | Reference], ...] = ()
    reject: tuple[Statement, ...] = ()
    prefer: tuple[Statement, ...] = ()

    def set_apart(self) -> dict[str, set[str]]:
        """Return, by source, the labels that mean something of their own in that source."""
        labels: dict[str, set[str]] = {}
        for reference in (Reference.of(written) for pair in self.different for written in pair):
            if reference.source:
                labels.setdefault(reference.source, set()).add(reference.name)
        return labels


def load(workspace: Path) -> Corrections:
    """Read a workspace's decisions."""
    path = workspace / FILE_NAME
    if not path.exists():
        return Corrections()
    data = path.read_bytes()
    try:
        corrections: Corrections | None = msgspec.yaml.decode(data, type=Corrections | None)
        _refuse_repeated_sections(data)
        return corrections or Corrections()
    except msgspec.DecodeError as error:
        raise KnowledgeError(f"{path} is not valid: {error}. Mend it, or delete the decision.") from error


def _refuse_repeated_sections(data: bytes) -> None:
    """PyYAML keeps the last of two equal keys, so the next save would erase the other's decisions."""
    import yaml

    document = yaml.compose(data, yaml.SafeLoader)
    names = [key.value for key, _ in document.value] if isinstance(document, yaml.MappingNode) else []
    if repeated := [name for name in names if names.count(name) > 1]:
        raise msgspec.DecodeError(f"`{repeated[0]}` stands twice, and its two lists must be one")


def save(workspace: Path, corrections: Corrections) -> None:
    """Replace a workspace's decisions, all at once."""
    unfinished = workspace / f"{FILE_NAME}.new"
    with unfinished.open("wb") as file:
        file.write(_HEADER + msgspec.yaml.encode(corrections))
        file.flush()
        os.fsync(file.fileno())  # or a power cut could leave an empty file in place of every decision
    unfinished.replace(workspace / FILE_NAME)
