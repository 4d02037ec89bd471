"""The `infer` and `check` stages, and the check of their ontologies, rules and shapes before a build."""

from __future__ import annotations

from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from xxhash import xxh3_128_hexdigest

from factloom.build.config import Config
from factloom.build.handwritten import read_bytes, read_rdf, read_text
from factloom.engine import PipelineDefinitionError, Stage, add_metrics, stage
from factloom.knowledge import KnowledgeError, NotFoundError
from factloom.knowledge.check import checking, count_conflicts, upkeep
from factloom.knowledge.draft import Draft
from factloom.knowledge.infer import infer, rulebook, rules
from factloom.knowledge.ontology import default, stored
from factloom.knowledge.snapshot import Snapshot


def validate(config: Config, workspace: Path) -> None:
    """Refuse a wrong ontology, rule or shape before any work. RDF that the graph holds is not parsed."""
    try:
        for name, text in _rule_files(config.rules):
            rules.parse(text, name)
    except KnowledgeError as error:
        raise PipelineDefinitionError(f"A rule is wrong. {error}") from None
    if config.shapes and not find_spec("pyshacl"):
        raise PipelineDefinitionError('Shapes need pySHACL. Install it with: pip install "factloom[shacl]"')
    for kind, paths in (("ontology", config.ontology), ("shapes", config.shapes)):
        if paths and _digest(kind, paths) != _digest_held(workspace, kind):
            read_rdf(paths, f"{kind} file")


def infer_stage(config: Config) -> Stage:
    """Return the stage that adds what follows from the facts, and takes back what no longer does."""
    ontologies, rule_paths, effort = config.ontology, config.rules, config.inference_effort

    @stage(name="infer", depends_on=["align"], cache=False)
    def inferred(workspace: Path) -> None:
        with Draft(workspace) as draft, draft.transaction():
            if _is_begun(draft):
                if draft.remember("ontology digest", _digest("ontology", ontologies)):
                    stored.replace_axioms(draft, read_rdf(ontologies, "ontology file"))
                rulebook.keep(draft, _rule_files(rule_paths))
                infer(draft, effort)
            upkeep.mark_done(draft, upkeep.INFER)

    return inferred


def check_stage(config: Config) -> Stage:
    """Return the stage that finds the conflicts."""
    shapes, priority = config.shapes, config.priority

    @stage(name="check", depends_on=["infer"], cache=False)
    def checked(workspace: Path) -> None:
        with Draft(workspace) as draft, draft.transaction():
            if _is_begun(draft):
                if draft.remember("shapes digest", _digest("shapes", shapes)):
                    stored.keep_setting(draft, "shapes", read_rdf(shapes, "shapes file"))
                stored.keep_setting(draft, "priority", priority)
                checking.check(draft)
            upkeep.mark_done(draft, upkeep.CHECK)
            add_metrics(conflicts=count_conflicts(draft))

    return checked


def _is_begun(draft: Draft) -> bool:
    """A build that found no data must leave no version, not even one that holds only an ontology."""
    return draft.version > 1 or draft.has_changes()


def _rule_files(paths: Iterable[str]) -> list[tuple[str, str]]:
    return [(path.name, read_text(path, "rules file")) for path in map(Path, paths)]


def _digest(kind: str, paths: Iterable[str]) -> list[str]:
    contents = [default.FILE.read_bytes(), *(read_bytes(Path(path), f"{kind} file") for path in paths)]
    return sorted(map(xxh3_128_hexdigest, contents))


def _digest_held(workspace: Path, kind: str) -> object:
    try:
        with Snapshot(workspace) as snapshot:
            return snapshot.recall(f"{kind} digest")
    except NotFoundError:
        return None
