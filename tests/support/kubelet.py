"""What a scheduler and a kubelet would write about a pod, for a control plane that has neither.

Every method takes a pod as read from the server, acts on that UID alone, and returns the pod as written.
"""

import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from sparkwright.live.client import ApiError

NODE = "test-node"
# On loopback, since the operator reads pages from some pods.
POD_IP = "127.0.0.10"
_INHERITED_LABELS = ("spark-app-selector", "spark-app-name")


def _now():
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def running():
    return {"running": {"startedAt": _now()}}


def terminated(exit_code, reason=None, message=None):
    reason = reason or ("Error" if exit_code else "Completed")
    times = {"startedAt": _now(), "finishedAt": _now()}
    return {"terminated": {"exitCode": exit_code, "reason": reason, "message": message, **times}}


def waiting(reason, message=None):
    return {"waiting": {"reason": reason, "message": message}}


class Kubelet:
    def __init__(self, client):
        self._client = client

    def run(self, pod, *, ready=True):
        return self.report(pod, "Running", running(), others=running(), ready=ready)

    def succeed(self, pod):
        return self.report(pod, "Succeeded", terminated(0), others=terminated(0))

    def fail(self, pod, exit_code=1, *, reason=None, message=None):
        """`message` is the termination message, where a kubelet puts the last log lines."""
        return self.report(pod, "Failed", terminated(exit_code, reason, message), others=terminated(0))

    def oom_kill(self, pod):
        return self.fail(pod, 137, reason="OOMKilled")

    def evict(self, pod, message="The node was low on resource: memory."):
        lost = terminated(137, "ContainerStatusUnknown", "The container could not be located")
        disruption = {
            "type": "DisruptionTarget",
            "status": "True",
            "reason": "TerminationByKubelet",
            "message": message,
        }
        return self.report(pod, "Failed", lost, others=lost, conditions=[disruption], reason="Evicted", message=message)

    def finish_main_container(self, pod, exit_code=0, *, message=None):
        """Spark's container has ended, while the pod's other containers keep it Running."""
        return self.report(pod, "Running", terminated(exit_code, message=message), others=running())

    def wait(self, pod, reason="ImagePullBackOff", message="Back-off pulling image"):
        return self.report(pod, "Pending", waiting(reason, message), others=waiting("ContainerCreating"))

    def crash_loop(self, pod, exit_code=1, *, restarts=3):
        history = {"restartCount": restarts, "lastState": terminated(exit_code)}
        state = waiting("CrashLoopBackOff", "back-off 40s restarting failed container")
        return self.report(pod, "Running", state, others=running(), history=history)

    def fail_init(self, pod, exit_code=1, *, message=None):
        blocked = waiting("PodInitializing")
        return self.report(pod, "Failed", blocked, others=blocked, init=terminated(exit_code, message=message))

    def unschedulable(self, pod, message="0/3 nodes are available: 3 Insufficient cpu."):
        condition = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": message}
        return self._write(pod, {"phase": "Pending", "conditions": [condition | {"lastTransitionTime": _now()}]})

    def report(self, pod, phase, main, *, others, init=None, ready=True, history=None, conditions=(), **status):
        """Any status: `main` is the state of Spark's container, `others` that of the rest."""
        pod = self.bind(pod)
        spec = pod["spec"]
        names = [container["name"] for container in spec["containers"]]
        spark = next((name for name in names if name.startswith("spark-kubernetes-")), names[0])
        containers = [
            _container_status(container, main, ready) | (history or {})
            if container["name"] == spark
            else _container_status(container, others, ready)
            for container in spec["containers"]
        ]
        facts = {"PodScheduled": True, "Initialized": init is None}
        facts["ContainersReady"] = facts["Ready"] = all(container["ready"] for container in containers)
        conditions = [*({"type": kind, "status": str(holds)} for kind, holds in facts.items()), *conditions]
        status |= {
            "phase": phase,
            "podIP": POD_IP,
            "startTime": pod["status"].get("startTime") or _now(),
            "conditions": [condition | {"lastTransitionTime": _now()} for condition in conditions],
            "containerStatuses": containers,
            "initContainerStatuses": [
                _container_status(container, init or terminated(0), ready)
                for container in spec.get("initContainers", [])
            ],
        }
        return self._write(pod, status)

    def bind(self, pod):
        """Put it on a node. From then on, deleting it while it runs takes `finish_deletion`. A gated pod is refused."""
        metadata = pod["metadata"]
        live = self._client.get("Pod", metadata["name"], metadata["namespace"])
        if live["metadata"]["uid"] != metadata["uid"]:
            raise ApiError(409, "Conflict", f"{metadata['name']} has been replaced")
        if not live["spec"].get("nodeName"):
            binding = {"metadata": {"name": metadata["name"], "uid": metadata["uid"]}, "target": {"name": NODE}}
            self._client.request("POST", self._client.path_of(live, "binding"), binding)
        return live

    def finish_deletion(self, pod):
        try:
            self._client.delete(pod, grace_seconds=0)
        except ApiError as error:
            if error.status not in (404, 409):
                raise

    def add_executor(self, driver, number=1):
        """Create a pending executor pod, as the driver would."""
        metadata = driver["metadata"]
        labels = {
            key: value
            for key, value in metadata["labels"].items()
            if key in _INHERITED_LABELS or key.startswith("sparkoperator.k8s.io/")
        }
        owner = {
            "apiVersion": "v1",
            "kind": "Pod",
            "name": metadata["name"],
            "uid": metadata["uid"],
            "controller": True,
        }
        container = {"name": "spark-kubernetes-executor", "image": driver["spec"]["containers"][0]["image"]}
        return self._client.create(
            {
                "apiVersion": "v1",
                "kind": "Pod",
                "metadata": {
                    "name": f"{metadata['name'].removesuffix('-driver')}-{metadata['uid'][:8]}-exec-{number}",
                    "namespace": metadata["namespace"],
                    "labels": labels | {"spark-role": "executor", "spark-exec-id": str(number)},
                    "ownerReferences": [owner],
                },
                "spec": {"restartPolicy": "Never", "containers": [container]},
            }
        )

    @contextmanager
    def automatic(self, namespace, start=None, *, labels=""):
        """Meanwhile, call `start` (default: `run`) on each new ungated pod, and finish every deletion."""
        done = threading.Event()

        def work():
            while not done.wait(0.2):
                for pod in self._client.list("Pod", namespace, labels=labels):
                    # The pod may go or be replaced at any moment; the next round sees what is there then.
                    with suppress(ApiError):
                        if pod["metadata"].get("deletionTimestamp"):
                            self.finish_deletion(pod)
                        elif not pod["spec"].get("schedulingGates") and not pod["status"].get("containerStatuses"):
                            (start or self.run)(pod)

        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def _write(self, pod, status):
        return self._client.patch(
            pod, {"metadata": {"uid": pod["metadata"]["uid"]}, "status": status}, subresource="status"
        )


def _container_status(container, state, ready):
    return {
        "name": container["name"],
        "image": container["image"],
        "imageID": "",
        "state": state,
        "ready": ready and "running" in state,
        "started": "running" in state,
        "restartCount": 0,
    }
