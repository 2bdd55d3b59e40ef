"""Replays what Kubeflow's real chart and operator stored, as tests/interop/test_kubeflow_helm.py recorded it."""

import json

import yaml

from tests.support.moving_in import JOBS, RELEASE
from tests.support.objects import JOB_ACCOUNT
from tests.support.recordings import recorded

GROUP = "sparkoperator.k8s.io"
# The recording has this for every time.
RECORDED_TIME = "2026-01-01T00:00:00Z"
_API_GROUPS = {
    "Deployment": "apps/v1",
    "Role": "rbac.authorization.k8s.io/v1",
    "Configuration": "admissionregistration.k8s.io/v1",
}


def write_chart(directory):
    """A chart with the real one's objects, labels and switches. Its operator's objects are empty shells."""
    release = recorded("kubeflow")["release"]
    templates = [_template(title, name) for name, titles in release["components"].items() for title in titles]
    for title in sorted(set().union(*release["switches"].values())):
        needs = " ".join(f".Values.{switch}" for switch, titles in release["switches"].items() if title in titles)
        templates += ["{{ if and true ", needs, " }}\n", _template(title), "{{ end }}\n"]
    files = {
        "Chart.yaml": "{apiVersion: v2, name: spark-operator, version: 2.0.0}",
        "values.yaml": "spark: {jobNamespaces: [default], serviceAccount: {create: true}, rbac: {create: true}}",
        "templates/all.yaml": "".join(templates),
        "crds/all.yaml": yaml.safe_dump_all(map(_crd, release["crds"])),
    }
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)
    return directory


def _template(title, component=None):
    kind, namespace, name = title.replace("/", " ").split()
    labels = {"app.kubernetes.io/name": "spark-operator", "app.kubernetes.io/instance": RELEASE}
    labels |= {"app.kubernetes.io/component": component} if component else {}
    namespace = "{{ . }}" if namespace == JOBS else namespace
    obj = {
        "apiVersion": next((group for word, group in _API_GROUPS.items() if word in kind), "v1"),
        "kind": kind,
        "metadata": {"name": name, "namespace": namespace, "labels": labels},
    }
    text = f"---\n{json.dumps(obj | _body(kind, name, namespace, labels))}\n"
    return f"{{{{ range .Values.spark.jobNamespaces }}}}\n{text}{{{{ end }}}}\n" if "{{" in namespace else text


def _body(kind, name, namespace, labels):
    release = recorded("kubeflow")["release"]
    if kind == "Deployment":
        pod = {"serviceAccountName": name, "containers": [{"name": name, "image": "registry.example.com/kubeflow"}]}
        return {
            "spec": {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}}
        }
    if kind == "Service":
        return {"spec": {"ports": [{"port": 9443}]}}
    if kind.endswith("Binding"):
        role = release["jobRoleRef"] | ({} if name == JOB_ACCOUNT else {"kind": kind[: -len("Binding")], "name": name})
        return {"roleRef": role, "subjects": [{"kind": "ServiceAccount", "name": name, "namespace": namespace}]}
    return {"rules": release["jobRules"]} if (kind, name) == ("Role", JOB_ACCOUNT) else {}


def _crd(facts):
    """It prunes nothing, so what is missing later was lost by the new schema."""
    (version,) = facts["versions"]
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    approval = {"api-approved.kubernetes.io": "https://example.com"}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{facts['names']['plural']}.{GROUP}", "annotations": approval},
        "spec": {
            "group": GROUP,
            "scope": "Namespaced",
            "names": facts["names"],
            "versions": [
                {"name": version, "served": True, "storage": True, "schema": schema, "subresources": {"status": {}}}
            ],
        },
    }


def store(client, obj, status, manager="spark-operator"):
    created = client.create(obj)
    return client.request(
        "PUT", client.path_of(created, "status"), created | {"status": status}, query={"fieldManager": manager}
    )


def store_recorded_objects(cluster, time):
    """As if all had happened at `time`. Returns Spark's own objects, by name."""
    kubelet, stored, uids = cluster.kubelet, {}, {}
    play = {"Running": kubelet.run, "Succeeded": kubelet.succeed, "Failed": kubelet.fail}
    for obj in json.loads(json.dumps(recorded("kubeflow")["objects"]).replace(RECORDED_TIME, time)):
        name = obj["metadata"]["name"]
        for owner in obj["metadata"].get("ownerReferences", ()):
            owner["uid"] = uids[owner["kind"], owner["name"]]
        if "status" in obj:
            made = stored[name] = store(cluster.client, obj, obj.pop("status"), *obj.pop("statusManagers"))
        elif phase := obj.pop("phase", None):
            made = play[phase](cluster.client.create(obj))
        else:
            made = cluster.client.create(obj)
        uids[obj["kind"], name] = made["metadata"]["uid"]
    return stored
