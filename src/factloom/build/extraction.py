"""The `extract` stage: each document's mentions and claims, by the means that suits its kind."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from msgspec.structs import replace

from factloom.build.config import Config
from factloom.build.models import model_folder
from factloom.engine import Resource, Stage, resource, stage, track_file, warn
from factloom.extract import rdf, tables, values
from factloom.extract.local import LocalModel, UnreadableLanguage
from factloom.records import VALUE_TYPES, Claim, Document, Extraction, Mention, Name

if TYPE_CHECKING:
    from factloom.build.language import Consultation

Findings = Iterable[Mention | Claim]
Extractor = Callable[[Document], Findings]


def local_stages(config: Config) -> list[Stage | Resource]:
    """Return the `extract` stage, and the model that reads the prose which no language model has read."""
    folder, mappings = model_folder(config.model), config.tables

    @resource
    def local_model() -> Iterator[Callable[[], LocalModel]]:
        for file in sorted(folder.iterdir()):
            track_file(file)
        yield cache(lambda: LocalModel(folder))  # a build of tables and RDF never needs it

    @stage(name="extract", each=True)
    def extraction(
        document: Document,
        local_model: Callable[[], LocalModel],
        terms: Extraction | None = None,
        consult: Consultation | None = None,
    ) -> Extraction:
        from factloom.extract.terms import with_terms  # slow to load, for a run with nothing to do

        known = [found for found in terms or () if isinstance(found, Mention)]

        def read_prose(prose: Document) -> Findings:
            found = consult.found if consult and consult.found else local_model().extract(prose, known, warn)
            return with_terms(found, known) if known else found

        return Extraction.of(findings(document, read_prose, mappings))

    return [local_model, extraction]


def findings(
    document: Document, read_prose: Extractor, mappings: tuple[tables.TableMapping, ...]
) -> Findings:
    """Return a document's mentions and claims, with the dates and numbers of its prose as literals."""
    match document.kind:
        case "rdf":
            return rdf.extract(document)
        case "table":
            return tables.extract(document, mappings, lambda prose: _in_cells(prose, read_prose))
        case "prose":
            return map(_with_literals, read_prose(document))


def _in_cells(prose: Document, read_prose: Extractor) -> Findings:
    try:
        return findings(prose, read_prose, ())
    except UnreadableLanguage as error:  # the table's other columns still give their facts
        warn(f"Its columns of running text are left out. {error}")
        return ()


def _with_literals(finding: Mention | Claim) -> Mention | Claim:
    if isinstance(finding, Mention):
        return replace(finding, name=_literal(finding.name))
    return replace(finding, object=_literal(finding.object))


@lru_cache(4096)
def _literal(name: Name) -> Name:
    return values.typed(name) if name.type in VALUE_TYPES and not name.datatype else name
