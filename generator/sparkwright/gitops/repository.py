"""A new GitOps repository: its files, and writing them over nothing."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import jinja2

from sparkwright.documents import parse_documents
from sparkwright.documents.writing import dump_documents
from sparkwright.errors import InputError
from sparkwright.gitops import argocd, flux
from sparkwright.gitops.generated import GENERATED, RENDERED, generated_files
from sparkwright.gitops.sync import Sync
from sparkwright.importers.job import SPARK_VERSION
from sparkwright.render.kustomize import tree_files
from sparkwright.render.manifests import DEFAULT_NAME, render_outlines
from sparkwright.render.output import apply_changes, with_record
from sparkwright.values.loading import values_from
from sparkwright.values.model import Image, Values
from sparkwright_sidecar import __version__
from sparkwright_sidecar.api.base import Json

TOOL_NAMES = {"argocd": "Argo CD", "flux": "Flux"}
_TREES = (RENDERED, GENERATED)


@dataclass(frozen=True)
class Plan:
    tool: str
    repo: str
    namespace: str
    environments: Sequence[str]
    job_namespaces: tuple[str, ...]
    image: Image


def repository_files(plan: Plan) -> dict[str, str]:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("sparkwright.gitops", "starter"),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    context = asdict(plan) | {
        "tool_name": TOOL_NAMES[plan.tool],
        "merge_command": argocd.merge_command(),
        "version": __version__,
        "spark_version": SPARK_VERSION,
    }

    def fill(template: str, **more: str) -> str:
        return templates.get_template(f"{template}.j2").render(context | more)

    files = {name: fill(name) for name in ("README.md", "Makefile", "values.yaml")}
    files[".github/workflows/spark.yaml"] = fill("workflow.yaml")
    if plan.tool == "argocd":
        files["argocd-cm.patch.yaml"] = argocd.patch_text(argocd.customizations())

    def values(*names: str) -> Values:
        return values_from([document for name in names for document in parse_documents(files[name], name)])

    def outlines(own: Values) -> list[Json]:
        return render_outlines(own, DEFAULT_NAME, plan.namespace)

    environments = {}
    for name in plan.environments:
        files[f"environments/{name}.yaml"] = fill("environment.yaml", environment=name)
        files[f"operator/{name}/kustomization.yaml"] = fill("operator.yaml", environment=name)
        files[f"jobs/{name}/kustomization.yaml"] = fill("jobs.yaml")
        files[f"jobs/{name}/pi.yaml"] = fill("job.yaml")
        files[f"clusters/{name}/spark.yaml"] = dump_documents(_cluster_objects(plan, name))
        environments[name] = values("values.yaml", f"environments/{name}.yaml")
    overlays = {name: outlines(own) for name, own in environments.items()}
    trees = {
        RENDERED: tree_files(outlines(values("values.yaml")), overlays),
        GENERATED: generated_files(environments, plan.namespace),
    }
    # With their records, so that the next `make render` knows these files as its own.
    return files | {f"{top}/{name}": text for top, tree in trees.items() for name, text in with_record(tree).items()}


def create(directory: Path, files: Mapping[str, str]) -> None:
    """Write all of the files or none, and replace nothing."""
    # A file of the user's inside the rendered tree would be synced with it.
    taken = [name for name in (*files, *_TREES) if os.path.lexists(directory / name)]
    if taken := [name for name in taken if not name.startswith(tuple(f"{top}/" for top in _TREES))]:
        raise InputError(
            f"{directory} already has {', '.join(taken)}; nothing was written. Move them away, or name another folder"
        )
    try:
        apply_changes(directory, {name: (None, text) for name, text in files.items()})
    except OSError as error:
        raise InputError(f"{error.filename or directory}: {error.strerror}; nothing was written") from None


def _cluster_objects(plan: Plan, environment: str) -> list[Json]:
    sync = Sync(
        DEFAULT_NAME,
        plan.namespace,
        f"operator/{environment}",
        repo=plan.repo,
        jobs_path=f"jobs/{environment}",
        job_namespaces=plan.job_namespaces,
        # The operator's sync creates them, so that they follow the values.
        with_namespaces=False,
    )
    return flux.flux_objects(sync) if plan.tool == "flux" else argocd.applications(sync)
