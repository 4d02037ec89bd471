"""The `extract` stage: each document's mentions and claims, by the means that suits its kind."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path

from msgspec.structs import replace

from factloom.build.config import Config
from factloom.engine import PipelineDefinitionError, Stage, resource, stage, track_file
from factloom.extract import rdf, tables, values
from factloom.extract.local import SHIPPED, LocalModel
from factloom.records import VALUE_TYPES, Claim, Document, Extraction, Mention, Name

Findings = Iterable[Mention | Claim]
Extractor = Callable[[Document], Findings]


def local_stages(config: Config) -> list[Stage]:
    """Return the `extract` stage of the `fast` preset, and the model that it uses."""
    folder, mappings = _model_folder(config.model), config.tables

    @resource
    def local_model() -> Iterator[Extractor]:
        for file in sorted(folder.iterdir()):
            track_file(file)
        load = cache(lambda: LocalModel(folder))  # a build of tables and RDF never needs it
        yield lambda document: load().extract(document)

    @stage(name="extract", each=True)
    def extraction(document: Document, local_model: Extractor) -> Extraction:
        return Extraction.of(findings(document, local_model, mappings))

    return [local_model, extraction]


def findings(
    document: Document, read_prose: Extractor, mappings: tuple[tables.TableMapping, ...]
) -> Findings:
    """Return a document's mentions and claims, with the dates and numbers of its prose as literals."""
    match document.kind:
        case "rdf":
            return rdf.extract(document)
        case "table":
            return tables.extract(document, mappings, lambda prose: findings(prose, read_prose, ()))
        case "prose":
            return map(_with_literals, read_prose(document))


def _with_literals(finding: Mention | Claim) -> Mention | Claim:
    if isinstance(finding, Mention):
        return replace(finding, name=_literal(finding.name))
    return replace(finding, object=_literal(finding.object))


@lru_cache(4096)
def _literal(name: Name) -> Name:
    return values.typed(name) if name.type in VALUE_TYPES and not name.datatype else name


def _model_folder(model: str | None) -> Path:
    if model is None:
        return SHIPPED
    if not Path(model).is_dir():
        raise PipelineDefinitionError(f"The model {model} is not a folder.")
    return Path(model)
