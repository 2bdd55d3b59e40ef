"""SparkClusters and SparkConnects for tests."""

import json
from pathlib import Path

from sparkwright_sidecar.spark.longrunning import launch
from tests.support.objects import JOB_ACCOUNT, condition_of, merged

CLUSTER_LABEL = "sparkoperator.k8s.io/cluster-name"
CONNECT_LABEL = "sparkoperator.k8s.io/connect-name"
HISTORY_LABEL = "sparkoperator.k8s.io/history-name"
GROUP_LABEL = "sparkoperator.k8s.io/worker-group"
CHILD_KINDS = ("ConfigMap", "Service", "PersistentVolumeClaim", "StatefulSet", "Deployment", "Ingress", "NetworkPolicy")
_NAME_LABELS = {"SparkCluster": CLUSTER_LABEL, "SparkConnect": CONNECT_LABEL, "SparkHistoryServer": HISTORY_LABEL}


def template(name, pod=None, **container):
    return {"spec": {"containers": [{"name": name, **container}], **(pod or {})}}


def group(name, replicas=1, *, cpu=1, memory="2Gi", **fields):
    sized = template("spark-worker", resources={"limits": {"cpu": cpu, "memory": memory}})
    return merged({"name": name, "template": sized}, {"replicas": replicas, **fields})


def spark_cluster(name="demo", namespace="jobs", *, metadata=None, **spec):
    minimal = {"sparkVersion": "4.0.4", "workerGroups": [group("a"), group("b", 2)]}
    return _resource("SparkCluster", name, namespace, metadata, merged(minimal, spec))


def spark_connect(name="demo", namespace="jobs", *, metadata=None, **spec):
    server = {"template": {"spec": {"serviceAccountName": JOB_ACCOUNT}}}
    minimal = {"sparkVersion": "4.0.4", "server": server, "executor": {"instances": 1}}
    return _resource("SparkConnect", name, namespace, metadata, merged(minimal, spec))


def _resource(kind, name, namespace, metadata, spec):
    metadata = {"name": name, "namespace": namespace, **(metadata or {})}
    return {"apiVersion": "sparkoperator.k8s.io/v1alpha1", "kind": kind, "metadata": metadata, "spec": spec}


def released(kind):
    """From release 0.1.0, and never to be rebuilt: a `manifest`, the `declared` hash that its status stored for each
    child, and the workloads and pods that were `made`."""
    return json.loads(Path(__file__).with_name("released_children.json").read_text())[kind]


def as_run_in(directory, script):
    """A start script as the kubelet passes it on, with each of its files in `directory`."""
    for path, moved in {launch.CONF_DIR: "conf", launch.RUN_DIR: "", "/etc/passwd": "etc-passwd"}.items():
        script = script.replace(path, str(directory / moved))
    return script.replace("$$", "$")


def is_in(state, reason=None):
    """A check for `wait_for`: the current generation has that state, and that reason on its Ready condition."""

    def check(obj):
        current = obj["status"]["observedGeneration"] == obj["metadata"]["generation"]
        return current and obj["status"]["state"] == state and reason in (None, condition_of(obj, "Ready")["reason"])

    return check


def children_of(client, parent, kinds=CHILD_KINDS):
    """The objects that carry the parent's label, by Kind/name."""
    metadata = parent["metadata"]
    label = _NAME_LABELS[parent["kind"]]
    return {
        f"{kind}/{obj['metadata']['name']}": obj
        for kind in kinds
        for obj in client.list(kind, metadata["namespace"], labels=f"{label}={metadata['name']}")
    }


def pods_of(client, parent, selector):
    """A cluster's pods that are not being deleted: `master`, or those of the group of that name."""
    pods = children_of(client, parent, ["Pod"]).values()
    label = "spark-role" if selector == "master" else GROUP_LABEL
    return [
        pod
        for pod in pods
        if pod["metadata"]["labels"].get(label) == selector and not pod["metadata"].get("deletionTimestamp")
    ]


def uids(objects):
    return {obj["metadata"]["uid"] for obj in objects}
