"""What a scheduler and a kubelet would write about a pod, for a control plane that has neither.

Every method takes a pod as read from the server, acts on that UID alone, and returns the pod as written.
"""

import copy
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Self

from sparkwright.live.client import ApiError, Client
from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json, format_time

# On loopback, since the operator reads pages from some pods.
POD_IP = "127.0.0.10"
_INHERITED_LABELS = (labels.SPARK_APP_SELECTOR, "spark-app-name")


def _time(time: datetime | None = None) -> str:
    return format_time(time or datetime.now(UTC))


def running() -> Json:
    return {"running": {"startedAt": _time()}}


def terminated(exit_code: int, reason: str | None = None, message: str | None = None) -> Json:
    reason = reason or ("Error" if exit_code else "Completed")
    times = {"startedAt": _time(), "finishedAt": _time()}
    return {"terminated": {"exitCode": exit_code, "reason": reason, "message": message, **times}}


def waiting(reason: str, message: str | None = None) -> Json:
    return {"waiting": {"reason": reason, "message": message}}


class Kubelet:
    def __init__(self, client: Client, node: str) -> None:
        self._client, self._node = client, node
        self._start: datetime | None = None
        self._end: datetime | None = None

    def during(self, start: datetime, end: datetime | None = None) -> Self:
        """One that tells of pods which started and ended at those times, and not now."""
        other = copy.copy(self)
        other._start, other._end = start, end
        return other

    def run(self, pod: Json, *, ready: bool = True) -> Json:
        return self.report(pod, "Running", running(), others=running(), ready=ready)

    def succeed(self, pod: Json) -> Json:
        return self.report(pod, "Succeeded", terminated(0), others=terminated(0))

    def fail(self, pod: Json, exit_code: int = 1, *, reason: str | None = None, message: str | None = None) -> Json:
        """`message` is the termination message, where a kubelet puts the last log lines."""
        return self.report(pod, "Failed", terminated(exit_code, reason, message), others=terminated(0))

    def oom_kill(self, pod: Json) -> Json:
        return self.fail(pod, 137, reason="OOMKilled")

    def evict(self, pod: Json, message: str = "The node was low on resource: memory.") -> Json:
        lost = terminated(137, "ContainerStatusUnknown", "The container could not be located")
        disruption = {
            "type": "DisruptionTarget",
            "status": "True",
            "reason": "TerminationByKubelet",
            "message": message,
        }
        return self.report(pod, "Failed", lost, others=lost, conditions=[disruption], reason="Evicted", message=message)

    def wait(self, pod: Json, reason: str = "ImagePullBackOff", message: str = "Back-off pulling image") -> Json:
        return self.report(pod, "Pending", waiting(reason, message), others=waiting("ContainerCreating"))

    def unschedulable(self, pod: Json, message: str = "0/3 nodes are available: 3 Insufficient cpu.") -> Json:
        condition = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": message}
        return self._write(pod, {"phase": "Pending", "conditions": self._dated([condition])})

    def report(
        self,
        pod: Json,
        phase: str,
        main: Json,
        *,
        others: Json,
        init: Json | None = None,
        ready: bool = True,
        history: Json | None = None,
        conditions: Sequence[Json] = (),
        **more: str,
    ) -> Json:
        """Any status: `main` is the state of Spark's container, `others` that of the rest."""
        pod = self.bind(pod)
        spec = pod["spec"]
        names = [container["name"] for container in spec["containers"]]
        spark = next((name for name in names if name.startswith("spark-kubernetes-")), names[0])
        containers = [
            self._container_status(container, main, ready) | (history or {})
            if container["name"] == spark
            else self._container_status(container, others, ready)
            for container in spec["containers"]
        ]
        facts = {"PodScheduled": True, "Initialized": init is None}
        facts["ContainersReady"] = facts["Ready"] = all(container["ready"] for container in containers)
        conditions = [*({"type": kind, "status": str(holds)} for kind, holds in facts.items()), *conditions]
        status = {
            "phase": phase,
            "podIP": POD_IP,
            "startTime": pod["status"].get("startTime") or _time(self._start),
            "conditions": self._dated(conditions),
            "containerStatuses": containers,
            "initContainerStatuses": [
                self._container_status(container, init or terminated(0), ready)
                for container in spec.get("initContainers", [])
            ],
        }
        return self._write(pod, status | more)

    def bind(self, pod: Json) -> Json:
        """Put it on a node. From then on, deleting it while it runs takes `finish_deletion`. A gated pod is refused."""
        metadata = pod["metadata"]
        live = self._client.get("Pod", metadata["name"], metadata["namespace"])
        if live["metadata"]["uid"] != metadata["uid"]:
            raise ApiError(409, "Conflict", f"{metadata['name']} has been replaced")
        if not live["spec"].get("nodeName"):
            binding = {"metadata": {"name": metadata["name"], "uid": metadata["uid"]}, "target": {"name": self._node}}
            self._client.request("POST", self._client.path_of(live, "binding"), binding)
        return live

    def finish_deletion(self, pod: Json) -> None:
        try:
            self._client.delete(pod, grace_seconds=0)
        except ApiError as error:
            if error.status not in (404, 409):
                raise

    def add_executor(self, driver: Json, number: int = 1, resources: Json | None = None) -> Json:
        """Create a pending executor pod, as the driver would."""
        metadata = driver["metadata"]
        inherited = {
            key: value
            for key, value in metadata["labels"].items()
            if key in _INHERITED_LABELS or key.startswith(f"{labels.GROUP}/")
        }
        owner = {
            "apiVersion": "v1",
            "kind": "Pod",
            "name": metadata["name"],
            "uid": metadata["uid"],
            "controller": True,
        }
        image = driver["spec"]["containers"][0]["image"]
        container = {"name": "spark-kubernetes-executor", "image": image, "resources": resources}
        return self._client.create(
            {
                "apiVersion": "v1",
                "kind": "Pod",
                "metadata": {
                    "name": f"{metadata['name'].removesuffix('-driver')}-{metadata['uid'][:8]}-exec-{number}",
                    "namespace": metadata["namespace"],
                    "labels": inherited | {labels.SPARK_ROLE: "executor", labels.SPARK_EXECUTOR_ID: str(number)},
                    "ownerReferences": [owner],
                },
                "spec": {"restartPolicy": "Never", "containers": [container]},
            }
        )

    def _write(self, pod: Json, status: Json) -> Json:
        return self._client.patch(
            pod, {"metadata": {"uid": pod["metadata"]["uid"]}, "status": status}, subresource="status"
        )

    def _dated(self, conditions: Sequence[Json]) -> list[Json]:
        return [condition | {"lastTransitionTime": _time(self._end or self._start)} for condition in conditions]

    def _container_status(self, container: Json, state: Json, ready: bool) -> Json:
        state = copy.deepcopy(state)
        for field, time in (("startedAt", self._start), ("finishedAt", self._end)):
            for details in state.values():
                if time and field in details:
                    details[field] = _time(time)
        return {
            "name": container["name"],
            "image": container["image"],
            "imageID": "",
            "state": state,
            "ready": ready and "running" in state,
            "started": "running" in state,
            "restartCount": 0,
        }
