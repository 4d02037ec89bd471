"""A pipeline engine that survives bad items and kills, and redoes only what changed."""

from factloom.engine.depth import Depth, choose_depth
from factloom.engine.errors import (
    CyclicDependencyError,
    FatalError,
    PipelineDefinitionError,
    RateLimitError,
    Skip,
    StopRun,
    WorkspaceBusyError,
    WorkspaceError,
)
from factloom.engine.events import Event
from factloom.engine.files import File, file_key, files, found_files
from factloom.engine.graph import DependencyGraph
from factloom.engine.items import Failure, Items
from factloom.engine.merge import Merge
from factloom.engine.notes import add_metrics, add_to_record, is_dry_run, track_file, warn
from factloom.engine.options import RunOptions
from factloom.engine.pipeline import Pipeline
from factloom.engine.result import ExecutionResult
from factloom.engine.retry import RetryPolicy, fetch_with_backoff
from factloom.engine.reuse.cleaning import erase, prune
from factloom.engine.run.handle import Run
from factloom.engine.run.plan import Plan
from factloom.engine.stage import PipelineContext, Resource, Stage, StageResult, resource, stage
from factloom.engine.steps.builder import PipelineBuilder, register_step
from factloom.engine.views.record import RunRecord
from factloom.engine.work.isolated import CallError, Isolated
from factloom.engine.workspace import lock_workspace, read_events, read_status, steer

__all__ = [
    "CallError",
    "CyclicDependencyError",
    "DependencyGraph",
    "Depth",
    "Event",
    "ExecutionResult",
    "Failure",
    "FatalError",
    "File",
    "Isolated",
    "Items",
    "Merge",
    "Pipeline",
    "PipelineBuilder",
    "PipelineContext",
    "PipelineDefinitionError",
    "Plan",
    "RateLimitError",
    "Resource",
    "RetryPolicy",
    "Run",
    "RunOptions",
    "RunRecord",
    "Skip",
    "Stage",
    "StageResult",
    "StopRun",
    "WorkspaceBusyError",
    "WorkspaceError",
    "add_metrics",
    "add_to_record",
    "choose_depth",
    "erase",
    "fetch_with_backoff",
    "file_key",
    "files",
    "found_files",
    "is_dry_run",
    "lock_workspace",
    "prune",
    "read_events",
    "read_status",
    "register_step",
    "resource",
    "stage",
    "steer",
    "track_file",
    "warn",
]
