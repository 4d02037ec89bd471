"""Evidence for questions about the whole corpus: what each of its communities is about."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from pathlib import Path

from xxhash import xxh3_128_hexdigest

from factloom.knowledge import analysis, facts, lookup
from factloom.knowledge.analysis.network import SCOPES, Network
from factloom.knowledge.search import citations, neighbours, wording
from factloom.knowledge.search.citations import Chat
from factloom.knowledge.search.findings import Finding
from factloom.knowledge.snapshot import Snapshot

FOLDER = Path(analysis.FOLDER, "summaries")

_MEMBERS, _FACTS_OF_A_MEMBER, _LINKS = 6, 3, 500
_KEPT_SUMMARIES = 500
_TASK = "Summarise the evidence in two or three sentences, the most important first."
_QUESTION = "What is this group of people, places and things about?"
_CORPUS = "documents?|corpus|collection|sources|files|graph|data|dataset|archive|texts|papers"
_WHOLE = re.compile(
    rf"(?i){_CORPUS}|themes?|topics?|subjects|overview|overall|summary|summari[sz]e|everything|all|communities"
    "|主题|概述|总结|文档|文件"
)
_WHAT_ABOUT = re.compile(r"(?i)what(?:['’]s| is| are) (?:this|it|these|they)(?: all)? about\W*")
_FILLER = re.compile(
    "(?i)main|major|key|top|most|important|common|recurring|big|biggest|whole|entire|give|list|describe|cover"
    "|covered|discuss|discussed|contain|say|across|my|our|those|please|general|主要|这些"
)


def is_about_everything(question: str) -> bool:
    """Say whether a question asks about the corpus, and names nothing in it."""
    if _WHAT_ABOUT.fullmatch(question):
        return True
    words = [word.text for word in wording.words(re.sub("主要|这些", " ", question))]
    return any(map(_WHOLE.fullmatch, words)) and all(
        _WHOLE.fullmatch(w) or _FILLER.fullmatch(w) for w in words
    )


def gather(snapshot: Snapshot, chat: Chat | None, limit: int) -> list[Finding]:
    """Return a summary of each of the largest communities or, with no model, their leading facts in turn."""
    communities = Network(snapshot, SCOPES["standard"]).groups()
    groups = [_leading(snapshot, members) for members in communities[:limit]]
    if chat:
        return [line for group in groups if group for line in _summary(snapshot, chat, group)]
    return list(islice(filter(None, chain.from_iterable(zip_longest(*groups))), limit))


def _leading(snapshot: Snapshot, members: list[str]) -> list[Finding]:
    """Return the surest facts that link a community's best connected members to its others."""
    ranks: dict[str | None, int] = {iri: rank for rank, iri in enumerate(members)}
    triples = []
    for iri in members[:_MEMBERS]:
        links = neighbours.links(snapshot, lookup.by_iri(snapshot, iri) or 0, _LINKS)
        inside = (link for link in links if link.node.iri in ranks and not link.inferred)
        best = sorted(
            inside, key=lambda link: (-round(link.confidence, 1), ranks[link.node.iri], link.relation)
        )
        triples += [link.triple for link in best[:_FACTS_OF_A_MEMBER]]
    return [Finding(fact.evidence, (fact,)) for fact in facts.load(snapshot, dict.fromkeys(triples), 1)]


def _summary(snapshot: Snapshot, chat: Chat, leading: list[Finding]) -> Iterator[Finding]:
    """Yield a community's summary with the quotes that it cites or, if none of it holds, its first fact."""
    ordered = sorted(leading, key=lambda finding: finding.facts[0].id)  # a change of rank alone is no change
    reply = _remembered(snapshot.workspace / FOLDER, chat, citations.prompt(_TASK, _QUESTION, ordered))
    upheld, _ = citations.checked(reply, _QUESTION, ordered)
    cited = [ordered[number - 1] for number in dict.fromkeys(n for said in upheld for n in said.cites)]
    quotes = tuple(dict.fromkeys(quote for finding in cited for quote in finding.quotes))
    summary = " ".join(said.text for said in upheld)
    yield Finding(quotes, tuple(finding.facts[0] for finding in cited), summary) if upheld else leading[0]


def _remembered(folder: Path, chat: Chat, prompt: tuple[str, str]) -> str:
    """Return the reply to a prompt, asking only for one that was never answered."""
    path = folder / xxh3_128_hexdigest("\0".join(prompt).encode())
    if path.is_file():
        return path.read_text("utf-8")
    reply = chat(*prompt)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=folder, delete=False) as unfinished:
        unfinished.write(reply)
    Path(unfinished.name).replace(path)
    for old in sorted(folder.iterdir(), key=lambda file: -file.stat().st_mtime)[_KEPT_SUMMARIES:]:
        old.unlink(missing_ok=True)
    return reply
