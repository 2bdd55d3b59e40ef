"""Argo CD's Applications, and the health checks and actions for its ConfigMap."""

import json
import textwrap
from importlib.resources import files

from sparkwright.documents.writing import dump_yaml
from sparkwright.gitops.sync import Sync, WaitFor
from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.kinds import APPLICATION, CLUSTER, CONNECT, KINDS, SCHEDULE

DEFAULT_NAMESPACE = "argocd"
CONFIG_MAP = "argocd-cm-spark"
_THIS_CLUSTER = "https://kubernetes.default.svc"


def applications(
    sync: Sync, *, namespace: str = DEFAULT_NAMESPACE, project: str = "default", recurse: bool = False
) -> list[Json]:
    """One for the operator and, with a jobs path, one for the jobs, so that a failed job never blocks an upgrade.

    With `recurse`, Argo CD reads the subfolders of the jobs' path, and no longer looks for a kustomization there.
    """

    def application(name: str, source: Json, destination: str, **automated: bool) -> Json:
        # With no finalizer, deleting the Application leaves its jobs running.
        return {
            "apiVersion": "argoproj.io/v1alpha1",
            "kind": "Application",
            "metadata": {"name": name, "namespace": namespace},
            "spec": {
                "project": project,
                "source": {"repoURL": sync.repo, "targetRevision": sync.revision, **source},
                "destination": {"server": _THIS_CLUSTER, "namespace": destination},
                "syncPolicy": {
                    "automated": {"prune": True, "selfHeal": True, **automated},
                    "syncOptions": ["ServerSideApply=true"],
                    # The jobs' first sync fails until the operator's has made the CRDs.
                    "retry": {"limit": 10, "backoff": {"duration": "10s", "factor": 2, "maxDuration": "3m"}},
                },
            },
        }

    source: Json = {"path": sync.path}
    if sync.format == "helm":
        # Without the slash, Argo CD looks in the chart's folder.
        values = {"valueFiles": [f"/{file}" for file in sync.values_files]} if sync.values_files else {}
        source["helm"] = {"releaseName": sync.name, **values}
    objects = [*sync.namespace_objects(), application(sync.name, source, sync.namespace)]
    if sync.jobs_path is not None:
        jobs = {"path": sync.jobs_path, **({"directory": {"recurse": True}} if recurse else {})}
        # Without allowEmpty, Argo CD refuses to prune the last job.
        objects.append(application(sync.jobs_name, jobs, (*sync.job_namespaces, "default")[0], allowEmpty=True))
    return objects


def customizations(*, wait_for: WaitFor = "running", suspended_is_healthy: bool = False) -> dict[str, str]:
    """The health checks and actions, as keys of argocd-cm."""
    health = _script(
        "kueue",
        "health",
        mustComplete=wait_for == "completed",
        whenSuspended="Healthy" if suspended_is_healthy else "Suspended",
    )
    suspension = {
        "suspend": _script("kueue", "suspend", suspend=True),
        "resume": _script("kueue", "suspend", suspend=False),
    }
    actions = {
        APPLICATION: {"rerun": _script("token", annotation=labels.RERUN), **suspension},
        SCHEDULE: {"run-now": _script("token", annotation=labels.RUN_NOW), **suspension},
        CLUSTER: suspension,
        CONNECT: {"wake": _script("token", annotation=labels.WAKE), **suspension},
    }
    data = {f"resource.customizations.health.{labels.GROUP}_{kind.name}": health for kind in KINDS}
    for kind, scripts in actions.items():
        definitions = [{"name": name, "action.lua": script} for name, script in scripts.items()]
        text = dump_yaml({"discovery.lua": _script("kueue", "discovery"), "definitions": definitions})
        data[f"resource.customizations.actions.{labels.GROUP}_{kind.name}"] = text
    return data


# An apply of a ConfigMap named argocd-cm, even server-side, would drop the keys that an earlier apply set, single
# sign-on included. So the patch has no kind, which `kubectl apply` refuses, and the ConfigMap has another name.
def patch_text(data: dict[str, str], namespace: str = DEFAULT_NAMESPACE) -> str:
    return f"# Merge it: {merge_command(namespace)} FILE\n" + dump_yaml({"data": data})


def config_map_text(data: dict[str, str], namespace: str) -> str:
    metadata = {"name": CONFIG_MAP, "namespace": namespace}
    config_map = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}
    return textwrap.indent(merge_advice(namespace), "# ") + "\n" + dump_yaml(config_map)


def merge_command(namespace: str = DEFAULT_NAMESPACE) -> str:
    return f"kubectl patch configmap argocd-cm -n {namespace} --type merge --patch-file"


def merge_advice(namespace: str) -> str:
    return (
        f"The health checks and actions in {CONFIG_MAP} take effect only once they are merged into argocd-cm.\n"
        f"Save them with --only config, then run: {merge_command(namespace)} FILE"
    )


def _script(*parts: str, **constants: str | bool) -> str:
    body = "".join((files("sparkwright.gitops") / "lua" / f"{part}.lua").read_text(encoding="utf-8") for part in parts)
    return "".join(f"local {key} = {json.dumps(value)}\n" for key, value in constants.items()) + body
