"""Run one query in a process of its own, and turn the way that process ends into a result or an error."""

from __future__ import annotations

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence

from factloom.knowledge import dataset
from factloom.knowledge.errors import KnowledgeError
from factloom.knowledge.snapshot import Snapshot
from factloom.knowledge.sparql import evaluator, mending
from factloom.knowledge.sparql.errors import QueryError, QueryFailedError, QueryLimitError
from factloom.knowledge.sparql.index import Index
from factloom.knowledge.sparql.result import Form, QueryResult

DEFAULT_TIMEOUT = 30.0
MAX_TIMEOUT = 7 * 24 * 3600
MAX_LENGTH = 1_000_000
MAX_BYTES = 1 << 30

_HEAD = re.compile(rb'\{"head":\{"vars":(\[[^]]*\])')
_PROJECTION = re.compile(r"(?i)\bselect\s*(?:(?:distinct|reduced)\s*)?([*?$(])")
_FORMS: dict[int, Form] = {evaluator.SELECT: "select", evaluator.ASK: "ask", evaluator.GRAPH: "graph"}


def query(
    snapshot: Snapshot,
    text: str,
    *,
    timeout: float = DEFAULT_TIMEOUT,
    max_bytes: int = MAX_BYTES,
    default_graphs: Sequence[str] = (),
    named_graphs: Sequence[str] = (),
) -> QueryResult:
    """Answer a SPARQL query. The time spent bringing the index up to date is not counted in `timeout`.

    `default_graphs` and `named_graphs` replace the dataset, as in the SPARQL protocol.
    """
    if not 0 < timeout <= MAX_TIMEOUT:
        raise QueryError(f"A query's time limit must be above 0 and at most {MAX_TIMEOUT} seconds.")
    if len(text) > MAX_LENGTH:
        raise QueryLimitError(f"The query is longer than {MAX_LENGTH:,} characters. Split it.")
    chosen = bool(default_graphs or named_graphs)
    request = evaluator.Request(
        text=text,
        index=None,
        base=dataset.BASE,
        prefixes=dataset.PREFIXES,
        graphs=(list(default_graphs), list(named_graphs)) if chosen else None,
        seconds=timeout,
        memory=max(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 4, 1 << 30),
        max_bytes=max_bytes,
    )
    provenance = _reads_provenance(request)
    form, data = _answer(
        Index(snapshot, provenance=provenance), _mended(snapshot, request) if provenance else request
    )
    return QueryResult(form, _in_written_order(data, text))


def _reads_provenance(request: evaluator.Request) -> bool:
    """Say whether a query may read a named graph beside the ontology. If it may, it is also valid."""
    if not (request["graphs"] or re.search("(?i)graph|from", request["text"])):
        return False
    checked = _run(request, subprocess.DEVNULL)
    if checked.returncode not in (evaluator.NEEDS_FACTS, evaluator.NEEDS_PROVENANCE):
        raise _failure(checked, request)
    return checked.returncode == evaluator.NEEDS_PROVENANCE


def _mended(snapshot: Snapshot, request: evaluator.Request) -> evaluator.Request:
    mended = request.copy()
    default, named = request["graphs"] or mending.from_clauses(request["text"])
    if default or named:
        mended["graphs"] = list(dict.fromkeys(default)), list(dict.fromkeys(named))
    graphs = mended["graphs"][1] if mended["graphs"] else dataset.graph_names(snapshot)
    mended["text"] = mending.graph_by_graph(request["text"], graphs)
    return mended


def _answer(index: Index, request: evaluator.Request) -> tuple[Form, bytes]:
    try:
        ended = _evaluate(index, request)
        if ended.returncode == evaluator.DAMAGED_INDEX:
            index.discard()
            ended = _evaluate(index, request)
    except OSError as error:
        raise QueryFailedError(
            f"The SPARQL index in {index.folder} cannot be written: {error}. "
            "Check that the workspace is writable and its disk has room."
        ) from error
    if ended.returncode not in _FORMS:
        raise _failure(ended, request)
    return _FORMS[ended.returncode], ended.stdout


def _in_written_order(results: bytes, text: str) -> bytes:
    """The engine gives the columns of SELECT * by the alphabet. Readers, and the W3C's CSV tests, do not."""
    head, projection = _HEAD.match(results), _PROJECTION.search(text)
    if not (head and projection and projection[1] == "*"):
        return results
    names = json.loads(head[1])
    written = {name: n for n, name in reversed(list(enumerate(re.findall(r"[?$](\w+)", text))))}
    names.sort(key=lambda name: written.get(name, 0))
    return results.replace(head[1], json.dumps(names).encode(), 1)


def _evaluate(index: Index, request: evaluator.Request) -> subprocess.CompletedProcess[bytes]:
    with index.opened() as path, tempfile.TemporaryFile(dir=index.folder) as output:
        ended = _run({**request, "index": str(path)}, output.fileno())
        output.seek(0)
        ended.stdout = output.read() if ended.returncode in _FORMS else b""
        return ended


def _run(request: evaluator.Request, output: int) -> subprocess.CompletedProcess[bytes]:
    command = [sys.executable, "-P", evaluator.__file__]
    return subprocess.run(
        command, input=json.dumps(request).encode(), stdout=output, stderr=subprocess.PIPE, check=False
    )


def _failure(ended: subprocess.CompletedProcess[bytes], request: evaluator.Request) -> KnowledgeError:
    code, said = ended.returncode, ended.stderr.decode(errors="replace").strip()
    if code == evaluator.REFUSED:
        return QueryError(said)
    if code == -signal.SIGALRM:
        passed = f"its time limit of {request['seconds']:g} s. Narrow it, or raise the timeout"
    elif code == evaluator.TOO_LARGE:
        passed = f"the limit of {request['max_bytes']:,} bytes of results. Add a LIMIT"
    elif code in (-signal.SIGABRT, -signal.SIGKILL):
        passed = f"its memory limit of {request['memory'] >> 20:,} MiB. Narrow it"
    elif code == -signal.SIGSEGV:
        passed = "the depth of nesting that can be evaluated. Make it flatter"
    else:
        return QueryFailedError(f"The query could not be answered: {said[-300:] or f'exit code {code}'}")
    return QueryLimitError(f"The query was stopped at {passed}.")
