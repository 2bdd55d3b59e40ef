"""Flux's source, Kustomizations and HelmRelease, with health expressions."""

import re
from itertools import accumulate
from posixpath import join, normpath

from sparkwright.errors import InputError
from sparkwright.gitops.sync import Sync, WaitFor
from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.application_status import CRASH_LOOPING
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.conditions import READY, STALLED
from sparkwright_sidecar.api.kinds import APPLICATION, CONNECT, KINDS, SCHEDULE

DEFAULT_NAMESPACE = "flux-system"
BOOTSTRAP_SOURCE = "flux-system"

_INTERVAL = "10m"
_TIMEOUT = "5m"
_SCP_ADDRESS = re.compile(r"([\w.-]+@[\w.-]+):/?(.+)")
_COMMIT = re.compile(r"[0-9a-f]{40}")

# A missing field is an error to Flux, and an error waits out the timeout: every read is guarded.
_RERUN = f"metadata.annotations['{labels.RERUN}']"
_RERUN_IS_PENDING = (
    "has(status.observedGeneration) && "
    f"has(metadata.annotations) && '{labels.RERUN}' in metadata.annotations && {_RERUN} != '' && "
    f"!(has(status.run) && has(status.run.rerunAnnotation) && status.run.rerunAnnotation == {_RERUN}) && "
    "!(has(status.conditions) && status.conditions.exists(c, has(c.reason) && c.reason == 'InvalidSpec'))"
)
_APPLICATION_STATE = "applicationState.state"
# Kubeflow's operator writes no generation and none of our conditions. Its state's field, then the values by verdict.
_KUBEFLOW_STATES = {
    APPLICATION.name: (_APPLICATION_STATE, {"failed": ["FAILED"], "current": ["RUNNING", "COMPLETED", "SUSPENDED"]}),
    SCHEDULE.name: ("scheduleState", {"failed": ["FailedValidation"], "current": ["Scheduled"]}),
    CONNECT.name: ("state", {"failed": ["Failed"], "current": ["Ready"]}),
}


def flux_objects(
    sync: Sync, *, namespace: str = DEFAULT_NAMESPACE, source: str | None = None, timeout: str | None = None
) -> list[Json]:
    """With no repository, they read `source`, an existing GitRepository. `timeout` is the wait for the jobs."""
    source = source or (sync.name if sync.repo else BOOTSTRAP_SOURCE)
    source_ref = {"kind": "GitRepository", "name": source}
    job_health = {
        "timeout": timeout or ("1h" if sync.wait_for == "completed" else _TIMEOUT),
        "healthCheckExprs": health_expressions(sync.wait_for),
    }
    install_health = job_health if sync.jobs_path is None else {"timeout": _TIMEOUT}

    def flux_object(api: str, kind: str, name: str, spec: Json) -> Json:
        return {"apiVersion": api, "kind": kind, "metadata": {"name": name, "namespace": namespace}, "spec": spec}

    def kustomization(name: str, path: str, more: Json) -> Json:
        # Never `targetNamespace`: it would move the job namespaces' Roles into the operator's.
        spec = {"interval": _INTERVAL, "retryInterval": "1m", "sourceRef": source_ref, "path": _dotted(path)}
        spec_with_policy = {**spec, "prune": True, "wait": True, **more}
        return flux_object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, spec_with_policy)

    objects = sync.namespace_objects()
    if sync.repo:
        spec = {"interval": "1m", "url": _url(sync.repo), "ref": _ref(sync.revision)}
        objects.append(flux_object("source.toolkit.fluxcd.io/v1", "GitRepository", source, spec))
    if sync.format == "helm":
        release = _release(sync, source_ref) | install_health
        objects.append(flux_object("helm.toolkit.fluxcd.io/v2", "HelmRelease", sync.name, release))
    else:
        objects.append(kustomization(sync.name, sync.path, install_health))
    if sync.jobs_path is not None:
        # A Kustomization cannot depend on a HelmRelease; there it retries until the CRDs exist.
        order = {} if sync.format == "helm" else {"dependsOn": [{"name": sync.name}]}
        # Orphan: deleting the Kustomization leaves its jobs running.
        objects.append(kustomization(sync.jobs_name, sync.jobs_path, order | {"deletionPolicy": "Orphan"} | job_health))
    return objects


def health_expressions(wait_for: WaitFor) -> list[Json]:
    """Flux compares `observedGeneration` itself, before it tries any of these."""
    checks = []
    for kind in KINDS:
        check = {"inProgress": "has(metadata.deletionTimestamp)", "failed": _holds(STALLED), "current": _holds(READY)}
        if kind.name in _KUBEFLOW_STATES:
            field, by_verdict = _KUBEFLOW_STATES[kind.name]
            for verdict, states in by_verdict.items():
                check[verdict] += f" || !has(status.observedGeneration) && {_is_in(field, states)}"
        if kind is APPLICATION:
            # An annotation raises no generation, so the last run's result would pass for the rerun's.
            check["inProgress"] += f" || {_RERUN_IS_PENDING}"
            # Flux asks this before `current`, so a short life of the driver does not pass for health.
            check["failed"] += f" || {_holds(CRASH_LOOPING)}"
            if wait_for == "completed":
                # Not a suspended job either: whatever depends on it would start without its result.
                check["current"] = f"({check['current']}) && {_is_in(_APPLICATION_STATE, ['COMPLETED'])}"
        checks.append({"apiVersion": kind.api_version, "kind": kind.name, **check})
    return checks


def _is_in(field: str, values: list[str]) -> str:
    guards = (f"has(status.{path})" for path in accumulate(field.split("."), lambda outer, inner: f"{outer}.{inner}"))
    return f"{' && '.join(guards)} && status.{field} in {values}"


def _holds(condition: str) -> str:
    return f"has(status.conditions) && status.conditions.exists(c, c.type == '{condition}' && c.status == 'True')"


def _release(sync: Sync, source_ref: Json) -> Json:
    # Revision: an edit of a values file does not change the chart's version.
    chart = {"chart": _dotted(sync.path), "sourceRef": source_ref, "reconcileStrategy": "Revision"}
    if sync.values_files:
        # The list replaces the chart's own values, so those come first.
        chart["valuesFiles"] = [_dotted(file) for file in (join(sync.path, "values.yaml"), *sync.values_files)]
    return {
        "interval": _INTERVAL,
        "releaseName": sync.name,
        "targetNamespace": sync.namespace,
        "storageNamespace": sync.namespace,
        "chart": {"spec": chart},
        # Remediation would uninstall between tries, and so run a job in the release again.
        "install": {"strategy": {"name": "RetryOnFailure"}},
        "upgrade": {"strategy": {"name": "RetryOnFailure"}},
        "driftDetection": {"mode": "enabled"},
    }


def _dotted(path: str) -> str:
    return "./" if normpath(path) == "." else f"./{normpath(path)}"


def _url(repo: str) -> str:
    if short := _SCP_ADDRESS.fullmatch(repo):
        return f"ssh://{short[1]}/{short[2]}"
    if not repo.startswith(("https://", "http://", "ssh://")):
        raise InputError(f"--repo: Flux cannot read {repo!r}; give an https:// or ssh:// address")
    return repo


def _ref(revision: str) -> Json:
    if revision == "HEAD":
        raise InputError("--revision: Flux cannot follow HEAD; name a branch, refs/tags/TAG or a whole commit hash")
    if _COMMIT.fullmatch(revision):
        return {"commit": revision}
    return {"name": revision} if revision.startswith("refs/") else {"branch": revision}
