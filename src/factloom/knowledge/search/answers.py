"""Answer a question from the graph's evidence, and check what a language model makes of it."""

from __future__ import annotations

from msgspec import Struct

from factloom.knowledge.search import citations, findings, overview
from factloom.knowledge.search.citations import Chat, Statement
from factloom.knowledge.search.findings import Finding
from factloom.knowledge.snapshot import Snapshot

_INSTRUCTIONS = "Answer the question from the evidence alone, in a few sentences, in the question's language."


class Answer(Struct, frozen=True):
    """The evidence for a question, best first, and what a language model says from it.

    `known` is false if there is no evidence, or if none answers the question; it is None where no model
    judged that. `withheld` has the model's sentences that their citations do not bear out.
    """

    question: str
    known: bool | None
    sentences: tuple[Statement, ...]
    evidence: tuple[Finding, ...]
    withheld: tuple[Statement, ...] = ()


def ask(
    snapshot: Snapshot, text: str, chat: Chat | None = None, limit: int = 8, whole: bool | None = None
) -> Answer:
    """Answer a question about some things or, if `whole`, about the corpus. By default its words decide."""
    if overview.is_about_everything(text) if whole is None else whole:
        evidence = overview.gather(snapshot, chat, limit)
    else:
        evidence = findings.gather(snapshot, findings.understand(snapshot, text), limit)
    if not (chat and evidence):
        return Answer(text, None if evidence else False, (), tuple(evidence))
    upheld, withheld = citations.checked(
        chat(*citations.prompt(_INSTRUCTIONS, text, evidence)), text, evidence
    )
    return Answer(text, bool(upheld), upheld, tuple(evidence), withheld)
