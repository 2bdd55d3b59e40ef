"""The pods of a Spark object."""

from collections.abc import Container

from sparkwright.errors import InputError
from sparkwright.live.client import Client
from sparkwright.live.objects import name_of, part, title
from sparkwright_sidecar.api import history, labels
from sparkwright_sidecar.api.application_status import ApplicationStatus
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.conditions import container_statuses
from sparkwright_sidecar.api.kinds import APPLICATION, CLUSTER, CONNECT, HISTORY
from sparkwright_sidecar.spark.application.raw_spec import driver_container_name
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.base import AnyView

EXECUTOR = "executor"
IMAGE_REASONS = ("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "ImageInspectError")
IMAGE_PULL = "ImagePull"
"""The one cause that all of those stand for."""

_NAME_LABELS = {
    APPLICATION: labels.APP_NAME,
    CLUSTER: labels.CLUSTER_NAME,
    CONNECT: labels.CONNECT_NAME,
    HISTORY: labels.HISTORY_NAME,
}
_MAIN_ROLES = {APPLICATION: "driver", CLUSTER: "master", CONNECT: "connect-server", HISTORY: history.ROLE}
_SPARK_CONTAINERS = ("spark-kubernetes-driver", "spark-kubernetes-executor", "master", "worker", history.ROLE)


def role_of(pod: Json) -> str:
    return str(part(pod, "metadata", "labels").get(labels.SPARK_ROLE, ""))


def pods_of(client: Client, obj: AnyView) -> list[Json]:
    """Of an application, only those of its current attempt. Executors come in the order of their numbers."""
    selector = f"{_NAME_LABELS[obj.kind]}={obj.name}"
    if isinstance(obj, ApplicationView):
        if not obj.status.submission_id:
            return []
        selector += f",{labels.SUBMISSION_ID}={obj.status.submission_id}"
    pods = client.list("Pod", obj.namespace, labels=selector)
    return sorted(pods, key=lambda pod: (role_of(pod), len(name_of(pod)), name_of(pod)))


def main_pod(client: Client, obj: AnyView) -> Json | None:
    """The driver, the master or the server. Never a pod that only has the driver's name."""
    if not isinstance(obj, ApplicationView):
        return next((pod for pod in pods_of(client, obj) if role_of(pod) == _MAIN_ROLES[obj.kind]), None)
    info = obj.status.driver_info
    pod = client.find("Pod", info.pod_name, obj.namespace)
    return pod if pod and info.pod_uid in ("", pod["metadata"]["uid"]) else None


def no_main_pod(obj: AnyView) -> InputError:
    state = f"it is {obj.state}" if obj.state else "it has not started"
    return InputError(f"{title(obj)} has no {_MAIN_ROLES[obj.kind]} pod: {state}")


def find_executor(client: Client, obj: AnyView, number: str) -> Json:
    pods = (pod for pod in pods_of(client, obj) if role_of(pod) == EXECUTOR)
    executors = {pod["metadata"]["labels"].get(labels.SPARK_EXECUTOR_ID, ""): pod for pod in pods}
    if number not in executors:
        others = f"it has {', '.join(executors)}" if executors else "Spark deletes executors when they end"
        raise InputError(f"{title(obj)} has no executor {number}; {others}")
    return executors[number]


def gone_executors(status: ApplicationStatus, present: Container[str]) -> list[tuple[str, str]]:
    """The name and state of each that only the status remembers. Those that completed come last."""
    gone = ((name, state) for name, state in status.executor_state.items() if name not in present)
    return sorted(gone, key=lambda each: (each[1] == "COMPLETED", len(each[0]), each[0]))


def spark_container(pod: Json) -> Json:
    containers: list[Json] = pod["spec"]["containers"]
    by_name = {container["name"]: container for container in containers}
    return next(
        (by_name[name] for name in (driver_container_name(pod), *_SPARK_CONTAINERS) if name in by_name), containers[0]
    )


def container_state(pod: Json, container: str) -> Json:
    statuses = container_statuses(part(pod, "status"))
    return next((part(each, "state") for each in statuses if each["name"] == container), {})


def pod_state(pod: Json) -> str:
    """As in the STATUS column of `kubectl get pods`."""
    if pod["metadata"].get("deletionTimestamp"):
        return "Terminating"
    state, status = container_state(pod, spark_container(pod)["name"]), part(pod, "status")
    cause = part(state, "waiting") or part(state, "terminated")
    return str(status.get("reason") or cause.get("reason") or status.get("phase", "Unknown"))
