"""The graph as one HTML file: the explorer, with the facts and their quotes inside it."""

from __future__ import annotations

import base64
import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import msgspec

from factloom.knowledge import versions
from factloom.knowledge.browse.overview import Overview, overview, title
from factloom.knowledge.errors import KnowledgeError
from factloom.knowledge.export.tables import all_facts
from factloom.knowledge.facts import by_id
from factloom.knowledge.infer.proofs import Prover, leaves
from factloom.knowledge.snapshot import Snapshot
from factloom.records import Evidence, Fact, Node, Proof

EXPLORER = Path(__file__).parents[2] / "explorer"
MOST_FACTS = 100_000

_SHORT_PROOF, _WORK_ON_LONG_PROOFS = 12, 1_000_000
_IMPORT = re.compile(r'(?<=from ")[./\w]*?(\w+\.js)(?=";)')


class _Row(msgspec.Struct, array_like=True):
    """A fact whose parts are positions in the list of nodes."""

    id: str
    subject: int
    predicate: int
    object: int
    confidence: float
    evidence: tuple[Evidence, ...]
    rule: str | None
    premises: list[str]


class _Data(msgspec.Struct):
    name: str
    overview: Overview
    nodes: list[Node]
    facts: list[_Row]
    joined: dict[str, str]


def write(snapshot: Snapshot, path: Path) -> None:
    """Write a page that needs no server, and whose policy lets it reach nothing outside itself."""
    if (size := versions.current(snapshot).facts) > MOST_FACTS:
        raise KnowledgeError(
            f"The graph has {size:,} facts, and one page holds at most {MOST_FACTS:,}. Use `factloom serve`."
        )
    imports = _embeddable({"imports": {name: _data_url(code) for name, code in _modules().items()}})
    start = 'import "exported.js";'
    style = "".join(
        (EXPLORER / "styles" / f"{name}.css").read_text("utf-8") for name in ("page", "facts", "graph")
    )
    policy = f"default-src 'none'; script-src data: {_hash(imports)} {_hash(start)}; style-src {_hash(style)}"
    path.write_text(
        f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}"><title>factloom</title><style>{style}</style>
<script type="importmap">{imports}</script><script type="module">{start}</script>
<script type="application/json" id="graph">{_embeddable(_data(snapshot))}</script>
</head><body><noscript>This page needs JavaScript.</noscript></body></html>
""",
        "utf-8",
    )


def _data(snapshot: Snapshot) -> _Data:
    numbers: defaultdict[Node, int] = defaultdict(count().__next__)
    rows = [_row(fact, proof, numbers) for fact, proof in _proved(snapshot)]
    joined = snapshot.db.execute(
        """SELECT DISTINCT own.value, whole.value FROM link CROSS JOIN term own ON own.id = link.term
           CROSS JOIN term whole ON whole.id = entity WHERE link.term != entity ORDER BY 1"""
    )
    return _Data(title(snapshot.workspace), overview(snapshot), list(numbers), rows, dict(joined))


def _proved(snapshot: Snapshot) -> Iterator[tuple[Fact, Proof | None]]:
    """Yield each fact with its proof. A long proof costs the square of its length, and a chain has many.

    So once they have had their share, the relations that have such proofs get no more.
    """
    prover, spent = Prover(snapshot, max_evidence=0), 0
    deep: set[str] = set()
    for fact in all_facts(snapshot):
        wanted = fact.inferred and not (spent > _WORK_ON_LONG_PROOFS and fact.predicate.iri in deep)
        triple = by_id(snapshot, fact.id) if wanted else None
        proof = prover.prove(triple) if triple else None
        if proof and (length := len(list(leaves(proof)))) > _SHORT_PROOF:
            deep.add(fact.predicate.iri)
            spent += length**2
        yield fact, proof


def _row(fact: Fact, proof: Proof | None, numbers: defaultdict[Node, int]) -> _Row:
    rule, premises = (proof.rule, [premise.id for premise in proof.premises]) if proof else (None, [])
    predicate = Node(fact.predicate.iri, fact.predicate.label, None)
    ends = numbers[fact.subject], numbers[predicate], numbers[fact.object]
    return _Row(fact.id, *ends, fact.confidence, fact.evidence, rule, premises)


def _modules() -> dict[str, str]:
    """Return the code of the modules that the page reaches, each importing the others by file name alone."""
    files = {file.name: file for file in EXPLORER.rglob("*.js")}
    files["api.js"] = files["embedded.js"]
    found: dict[str, str] = {}
    wanted = ["exported.js"]
    for name in wanted:
        if name not in found:
            code = files[name].read_text("utf-8")
            found[name] = _IMPORT.sub(r"\1", code)
            wanted += _IMPORT.findall(code)
    return found


def _embeddable(value: object) -> str:
    """Write JSON that cannot end the element that holds it."""
    return msgspec.json.encode(value).decode().replace("<", "\\u003c")


def _data_url(code: str) -> str:
    return "data:text/javascript;base64," + base64.b64encode(code.encode()).decode()


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
