"""What Kubeflow's chart and operator stored, trimmed to what a takeover depends on, and the same in every run."""

import json
import re

import yaml

from tests.support.moving_in import JOBS, OPERATOR, RELEASE
from tests.support.objects import JOB_ACCOUNT
from tests.support.rendering import run_tool

_SWITCHES = ("spark.serviceAccount.create", "spark.rbac.create")
_VARYING = {
    r"\d{4}-\d\d-\d\dT[\d:]+Z": "2026-01-01T00:00:00Z",
    r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}": "submission-1",
    r"spark-[0-9a-f]{32}": "spark-1",
    r"-\d{19}\b": "-1767225600000000001",
    r"-[0-9a-f]{8}-exec-": "-exec-",
    r"10\.96\.\d+\.\d+": "10.96.0.2",
}


def release_facts(cluster, chart):
    """Each object as `Kind namespace/name`, under its component or else the value that switches it off."""

    def rendered(*flags):
        command = ("template", RELEASE, chart, "-n", OPERATOR, "--set", f"spark.jobNamespaces={{{JOBS}}}", *flags)
        objects = filter(None, yaml.safe_load_all(run_tool("helm4", *command).stdout))
        return {_title(obj): obj["metadata"]["labels"].get("app.kubernetes.io/component") for obj in objects}

    client, everything = cluster.client, rendered()
    crds = [crd["spec"] for crd in client.list("CustomResourceDefinition")]
    return {
        "components": {
            component: sorted(title for title in everything if everything[title] == component)
            for component in sorted(filter(None, set(everything.values())))
        },
        "switches": {key: sorted(everything.keys() - rendered("--set", f"{key}=false")) for key in _SWITCHES},
        "jobRules": client.get("Role", JOB_ACCOUNT, JOBS)["rules"],
        "jobRoleRef": client.get("RoleBinding", JOB_ACCOUNT, JOBS)["roleRef"],
        "crds": [{"names": crd["names"], "versions": [each["name"] for each in crd["versions"]]} for crd in crds],
    }


def stored_facts(cluster, objects):
    """Each of Spark's objects as it is now, followed by what Kubeflow's operator made for it. Owners come first."""
    facts = []
    for obj in map(cluster.refresh, objects):
        metadata = obj["metadata"]
        managers = [entry["manager"] for entry in metadata["managedFields"] if entry.get("subresource") == "status"]
        facts.append(_outline(obj) | {"spec": obj["spec"], "status": obj["status"], "statusManagers": managers})
        owners = {metadata["uid"]}
        for kind in ("Pod", "Service", "ConfigMap"):
            for child in cluster.client.list(kind, metadata["namespace"]):
                if owners & {owner["uid"] for owner in child["metadata"].get("ownerReferences", ())}:
                    facts.append(_outline(child) | _DETAILS[kind](child))
    text = json.dumps(facts, sort_keys=True)
    for pattern, constant in _VARYING.items():
        text = re.sub(pattern, constant, text)
    return json.loads(text)


_DETAILS = {
    "Pod": lambda pod: {
        "spec": {"containers": [{key: each[key] for key in ("name", "image")} for each in pod["spec"]["containers"]]},
        "phase": pod["status"]["phase"],
    },
    "Service": lambda service: {"spec": {key: service["spec"][key] for key in ("ports", "selector")}},
    "ConfigMap": lambda config_map: {"data": dict.fromkeys(config_map["data"], "")},
}


def _outline(obj):
    metadata = {key: obj["metadata"][key] for key in ("name", "namespace", "labels") if key in obj["metadata"]}
    if owners := obj["metadata"].get("ownerReferences"):
        metadata["ownerReferences"] = [{key: each[key] for key in each.keys() - {"uid"}} for each in owners]
    return {"apiVersion": obj["apiVersion"], "kind": obj["kind"], "metadata": metadata}


def _title(obj):
    return f"{obj['kind']} {obj['metadata'].get('namespace', OPERATOR)}/{obj['metadata']['name']}"
