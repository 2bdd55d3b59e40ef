"""SparkHistoryServers for tests, and on a real node a claim for them.

with real_history_server(cluster, "history", namespace) as server:
    client.create(real_application(name, namespace, historyServer="history"))
    read_api(cluster, server, "applications")
"""

import json
from contextlib import contextmanager

from sparkwright_sidecar.api.history import PORT
from tests.support.long_running import is_in, template
from tests.support.objects import merged, unique_name
from tests.support.real_cluster import SPARK_IMAGE, SPARK_VERSION


def history_server(name="history", namespace="jobs", *, metadata=None, **spec):
    """On the claim spark-events, unless it is given a `logDirectory`."""
    minimal = {"sparkVersion": "4.0.4"} | ({} if "logDirectory" in spec else {"claimName": "spark-events"})
    return {
        "apiVersion": "sparkoperator.k8s.io/v1alpha1",
        "kind": "SparkHistoryServer",
        "metadata": {"name": name, "namespace": namespace, **(metadata or {})},
        "spec": merged(minimal, spec),
    }


@contextmanager
def real_claim(cluster, namespace, *, takes_fs_group=False):
    """Yields the name of a claim on a fresh directory of the node.

    It is open to all and ignores fsGroup, as an NFS share is. Or it is root's and takes fsGroup, as a new disk does.
    """
    client, name = cluster.client, unique_name("events")
    on_node = {"path": f"/var/lib/kubelet/{name}"}
    prepare = template(
        "prepare",
        {"restartPolicy": "Never", "volumes": [{"name": "new", "hostPath": on_node | {"type": "DirectoryOrCreate"}}]},
        image=SPARK_IMAGE,
        command=["chmod", "755" if takes_fs_group else "777", "/new"],
        securityContext={"runAsUser": 0},
        volumeMounts=[{"name": "new", "mountPath": "/new"}],
    )
    # Not in `namespace`, which may forbid a hostPath.
    pod = client.create(_core("Pod", name, "default", prepare["spec"]))
    node = cluster.wait_for(pod, lambda pod: pod["status"]["phase"] == "Succeeded")["spec"]["nodeName"]
    client.delete(pod)

    both = {"storageClassName": name, "accessModes": ["ReadWriteOnce"]}
    here = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node]}]}
    volume = {
        "capacity": {"storage": "1Gi"},
        "local" if takes_fs_group else "hostPath": on_node,
        "nodeAffinity": {"required": {"nodeSelectorTerms": [here]}},
    }
    request = {"resources": {"requests": {"storage": "1Gi"}}}
    made = [
        client.create(_core("PersistentVolume", name, None, both | volume)),
        client.create(_core("PersistentVolumeClaim", name, namespace, both | request)),
    ]
    try:
        yield name
    finally:
        for obj in reversed(made):
            client.delete(obj)


@contextmanager
def real_history_server(cluster, name, namespace, *, takes_fs_group=False, **spec):
    """Yields a server that is ready, on a claim of its own. It looks for new logs every second."""
    with real_claim(cluster, namespace, takes_fs_group=takes_fs_group) as claim:
        usual = {
            "image": SPARK_IMAGE,
            "sparkVersion": SPARK_VERSION,
            "claimName": claim,
            "sparkConf": {"spark.history.fs.update.interval": "1s"},
        }
        server = cluster.client.create(history_server(name, namespace, **merged(usual, spec)))
        try:
            yield cluster.wait_for(server, is_in("Ready"))
        finally:
            cluster.client.delete(server)


def read_api(cluster, server, path):
    """The JSON at /api/v1/PATH, through the API server."""
    metadata = server["metadata"]
    proxy = f"/api/v1/namespaces/{metadata['namespace']}/services/{metadata['name']}:{PORT}/proxy"
    return json.loads(cluster.kubectl("get", "--raw", f"{proxy}/api/v1/{path}"))


def _core(kind, name, namespace, spec):
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {})
    return {"apiVersion": "v1", "kind": kind, "metadata": metadata, "spec": spec}
