"""The sandbox's node for logs, which here also runs pods and serves port forwards."""

from contextlib import contextmanager

from sparkwright.sandbox import log_node as sandbox
from tests.support.objects import unique_name
from tests.support.port_forward import serve_port_forward


class LogNode(sandbox.LogNode):
    def __init__(self, cluster):
        super().__init__(unique_name("logs"))
        # By a pod's name and port: the port on loopback that stands for it.
        self.ports = {}
        self._cluster = cluster

    def run(self, pod):
        """Start it on this node, with an empty log."""
        self.open(pod)
        binding = {"metadata": {"name": pod["metadata"]["name"]}, "target": {"name": self.name}}
        self._cluster.client.request("POST", self._cluster.client.path_of(pod, "binding"), binding)
        return self._cluster.kubelet.run(pod)

    def exit(self, pod, code=0):
        self.close(pod)
        return self._cluster.kubelet.fail(pod, code) if code else self._cluster.kubelet.succeed(pod)

    def answer(self, request, what, pod, query):
        port = int(query.get("port", 0))
        if what == "portForward" and (pod, port) in self.ports:
            serve_port_forward(request, port, self.ports[pod, port])
        else:
            super().answer(request, what, pod, query)


@contextmanager
def log_node(cluster):
    node = LogNode(cluster)
    with node.serving(cluster.files, {"cpu": "4", "memory": "16Gi"}) as manifest:
        stored = cluster.client.create(manifest)
        try:
            yield node
        finally:
            cluster.client.delete(stored)
