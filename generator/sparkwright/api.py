"""The Python API: build, validate and render from code. Only the names here are public."""

from sparkwright.documents import Document, read_documents
from sparkwright.documents.writing import dump_documents, dump_yaml
from sparkwright.errors import InputError
from sparkwright.lint.findings import Finding, Report
from sparkwright.lint.objects import manifest, preview, validate
from sparkwright.lint.run import lint
from sparkwright.plan.result import Change, Effect, OperatorChange, Plan
from sparkwright.plan.run import plan, plan_git, plan_live
from sparkwright.render.manifests import render_objects
from sparkwright.values.loading import load_values
from sparkwright.values.model import Values
from sparkwright.values.validation import validate_values
from sparkwright_sidecar.api.application import (
    ApplicationSpec,
    Dependencies,
    DriverSpec,
    DynamicAllocation,
    ExecutorSpec,
    MemoryGrowth,
    RestartPolicy,
    UpdateStrategy,
)
from sparkwright_sidecar.api.cluster import ClusterSpec, Master, WorkerGroup
from sparkwright_sidecar.api.connect import ConnectSpec
from sparkwright_sidecar.api.core import SecretKeyRef
from sparkwright_sidecar.api.history import HistorySpec
from sparkwright_sidecar.api.problems import InvalidSpec, Problem, parse
from sparkwright_sidecar.api.retries import RetryRule
from sparkwright_sidecar.api.schedule import ScheduleSpec

__all__ = [
    "ApplicationSpec",
    "Change",
    "ClusterSpec",
    "ConnectSpec",
    "Dependencies",
    "Document",
    "DriverSpec",
    "DynamicAllocation",
    "Effect",
    "ExecutorSpec",
    "Finding",
    "HistorySpec",
    "InputError",
    "InvalidSpec",
    "Master",
    "MemoryGrowth",
    "OperatorChange",
    "Plan",
    "Problem",
    "Report",
    "RestartPolicy",
    "RetryRule",
    "ScheduleSpec",
    "SecretKeyRef",
    "UpdateStrategy",
    "Values",
    "WorkerGroup",
    "dump_documents",
    "dump_yaml",
    "lint",
    "load_values",
    "manifest",
    "parse",
    "plan",
    "plan_git",
    "plan_live",
    "preview",
    "read_documents",
    "render_objects",
    "validate",
    "validate_values",
]
