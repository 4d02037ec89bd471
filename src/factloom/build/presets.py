"""The ready knowledge pipelines. Each is an ordinary `Pipeline`, made from a `Config`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from factloom.build.analysis import analyze, analyze_again
from factloom.build.config import Config, checked, is_script, read_options
from factloom.build.extraction import local_stages
from factloom.build.graph import align_stage, publish, store_stage
from factloom.build.ingest import ingest_stages
from factloom.build.reasoning import check_stage, infer_stage
from factloom.engine import Pipeline, Resource, Stage

NAME = "build"


def preset(name: str | None = None, config: str | os.PathLike[str] | None = None, **options: Any) -> Pipeline:
    """Return the knowledge pipeline of a preset: by default the configuration file's, or else `fast`.

    The file sets its options, and then `options` do.
    """
    written = read_options(Path(config)) if config else {}
    given = {"preset": name, **options} if name else options
    return assemble(Config(**written | checked(given, Path.cwd(), "preset()")))


def assemble(config: Config) -> Pipeline:
    """Return the pipeline that a configuration describes."""
    pipeline = Pipeline(NAME, []).add_steps(filter(is_script, config.steps))  # first, for the readers in them
    reading = [*ingest_stages(config), *_optional_stages(config), *local_stages(config)]
    for one in (*reading, store_stage(config), *graph_stages(config), analyze):
        pipeline.add_stage(one)
    for name in config.without:
        pipeline.remove_stage(name)
    return pipeline.add_steps(step for step in config.steps if not is_script(step))


def _optional_stages(config: Config) -> Iterator[Stage | Resource]:
    """Yield the stages for term lists and a language model. A build without them loads none of their code."""
    if config.terms or config.ontology or config.patterns:
        from factloom.build.terms import terms_stages

        yield from terms_stages(config)
    if config.preset == "standard":
        from factloom.build.language import language_stages

        yield from language_stages(config)


def regraph(config: Config) -> Pipeline:
    """Return the part of that pipeline which works on the sources that the graph already holds."""
    align, *later = graph_stages(config)
    pipeline = Pipeline("correct", [align.with_options(depends_on=[]), *later, analyze_again])
    for name in pipeline.stages.keys() & config.without:
        pipeline.remove_stage(name)
    return pipeline


def graph_stages(config: Config) -> list[Stage]:
    """Return the stages that take stored claims to a published version."""
    return [align_stage(config), infer_stage(config), check_stage(config), publish]
