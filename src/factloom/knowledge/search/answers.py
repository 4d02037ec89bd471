"""Answer a question from the graph's evidence, and check what a language model makes of it."""

from __future__ import annotations

from msgspec import Struct

from factloom.knowledge.search import citations, findings, overview
from factloom.knowledge.search.citations import Chat, Statement
from factloom.knowledge.search.findings import Finding
from factloom.knowledge.search.question import understand
from factloom.knowledge.snapshot import Snapshot

_INSTRUCTIONS = "Answer the question from the evidence alone, in a few sentences, in the question's language."


class Answer(Struct, frozen=True):
    """The evidence for a question, best first, and what a language model says from it.

    `known` is false if there is no evidence, or if none answers the question; it is None where no model
    judged that. `missing` has the question's names that the evidence lacks, and `withheld`
    has the model's sentences that their citations do not bear out.
    """

    question: str
    known: bool | None
    sentences: tuple[Statement, ...]
    evidence: tuple[Finding, ...]
    missing: tuple[str, ...] = ()
    withheld: tuple[Statement, ...] = ()


def ask(
    snapshot: Snapshot, text: str, chat: Chat | None = None, limit: int = 8, whole: bool | None = None
) -> Answer:
    """Answer a question about some things or, if `whole`, about the corpus. By default its words decide."""
    missing: tuple[str, ...] = ()
    if overview.is_about_everything(text) if whole is None else whole:
        evidence = tuple(overview.gather(snapshot, chat, limit))
    else:
        evidence = tuple(findings.gather(snapshot, understand(snapshot, text), limit))
        missing = citations.unmentioned(text[:1].lower() + text[1:1000], evidence)
    if not (chat and evidence):
        return Answer(text, None if evidence else False, (), evidence, missing)
    reply = chat(*citations.prompt(_INSTRUCTIONS, text, evidence))
    upheld, withheld = citations.checked(reply, text, evidence)
    return Answer(text, bool(upheld), upheld, evidence, missing, withheld)
