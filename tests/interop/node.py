"""Runs the pods of operators' Deployments as local processes, so that a sync or a Helm install really starts them."""

import threading
from contextlib import contextmanager, suppress

from sparkwright.live.client import ApiError
from sparkwright.live.installs import CONTAINER
from sparkwright.sandbox.process import scratch_directory
from tests.support.operator import Replica


def start_reconciler(cluster, pod, directory):
    replica = Replica(
        cluster.client,
        {"metadata": pod["metadata"], "spec": {"template": pod}},
        directory,
        authority=cluster.files.certificate,
    )
    replica.start(wait=False)
    return replica


class Node:
    """Finishes every pod's deletion, and starts the pods whose container `starters` knows by name.

    A starter takes the cluster, the pod and a folder, and returns something with `is_ready()`, `stop()` and `log`.
    Spark's own pods are left to the test, which plays them with `cluster.kubelet`. So is a pod whose image has the
    tag `broken`: it never becomes ready.
    """

    def __init__(self, cluster, directory, starters):
        self._cluster = cluster
        self._directory = directory
        self._starters = {CONTAINER: start_reconciler, **starters}
        self._processes = {}

    def tend(self):
        pods = {pod["metadata"]["uid"]: pod for pod in self._cluster.client.list("Pod")}
        for uid in self._processes.keys() - pods.keys():
            self._processes.pop(uid).stop()
        for pod in pods.values():
            # The pod may go at any moment; the next round sees what is there then.
            with suppress(ApiError):
                self._tend(pod)

    def stop(self):
        while self._processes:
            self._processes.popitem()[1].stop()

    def failure_sections(self, lines):
        logs = sorted(self._directory.glob("*.log"))
        return [(log.name, "\n".join(log.read_text(errors="replace").splitlines()[-lines:])) for log in logs]

    def _tend(self, pod):
        uid, kubelet = pod["metadata"]["uid"], self._cluster.kubelet
        container = pod["spec"]["containers"][0]
        if "deletionTimestamp" in pod["metadata"]:
            if process := self._processes.pop(uid, None):
                process.stop()
            kubelet.finish_deletion(pod)
        elif container["name"] not in self._starters or container["image"].endswith(":broken"):
            return
        elif uid not in self._processes:
            kubelet.bind(pod)
            self._processes[uid] = self._starters[container["name"]](self._cluster, pod, self._directory)
        elif pod["status"]["phase"] == "Pending" and self._processes[uid].is_ready():
            kubelet.run(pod)


@contextmanager
def running_node(cluster, starters=None):
    done = threading.Event()
    with scratch_directory() as directory:
        node = Node(cluster, directory, starters or {})

        def work():
            while not done.wait(0.3):
                node.tend()

        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        try:
            yield node
        finally:
            done.set()
            thread.join()
            node.stop()
