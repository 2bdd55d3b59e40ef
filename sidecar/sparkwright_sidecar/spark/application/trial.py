"""What `updateStrategy.preflight` tries, to learn whether a submission's pods could start. None of it runs the job."""

from collections.abc import Iterator
from dataclasses import dataclass

from sparkwright_sidecar.api import labels
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.spark.application.job import K8S, Role
from sparkwright_sidecar.spark.application.submission import JobPlan, SubmissionObjects

TRIAL_ROLE = "preflight"

# What decides whether a pod is admitted, where it may run, and whose credentials pull its images.
_POD_FIELDS = (
    "automountServiceAccountToken",
    "hostUsers",
    "imagePullSecrets",
    "nodeSelector",
    "os",
    "runtimeClassName",
    "securityContext",
    "serviceAccountName",
    "tolerations",
)
_CONTAINER_FIELDS = ("name", "image", "imagePullPolicy", "envFrom", "securityContext")
_KEY_REFERENCES = {"secretKeyRef", "configMapKeyRef"}
# The kubelet proves these. A claim is only looked up, since the old driver may be the one pod that can mount it.
_VOLUME_KINDS = {"configMap", "secret", "projected", "image"}
# By these, Spark, a queue or a gang would take a trial pod for one of the job's.
_CLAIMING_KEYS = (
    "spark-",
    f"{labels.GROUP}/",
    "kueue.",
    "scheduling.",
    "pod-group.scheduling.",
    "volcano.",
    "yunikorn.",
)
# Spelt out, since a quota demands figures. With these a trial fits beside the old pods in a full quota or node.
_NOTHING = {"cpu": "0", "memory": "0"}


@dataclass(frozen=True, slots=True)
class Trial:
    real_pods: dict[Role, Json]
    """For dry runs."""
    config_maps: list[str]
    claims: list[str]
    stand_ins: dict[Role, Json]
    """Pods with the real ones' images and references. The controller names them."""


def build_trial(plan: JobPlan, submission: SubmissionObjects) -> Trial:
    real: dict[Role, Json] = {"driver": submission.pod, "executor": _executor(plan, submission.pod)}
    made = {obj["metadata"]["name"] for obj in (*submission.pod_objects, *submission.app_objects)}
    volumes = [volume for pod in real.values() for volume in pod["spec"].get("volumes", ())]
    config_maps = {each["name"] for volume in volumes if (each := volume.get("configMap")) and not each.get("optional")}
    claims = {claim for role, pod in real.items() for claim in _claims_to_find(plan, role, pod)}
    stand_ins = {role: _stand_in(plan, pod, made) for role, pod in real.items()}
    return Trial(real, sorted(config_maps - made), sorted(claims), stand_ins)


def without_resources(pod: Json) -> Json:
    """For a namespace whose LimitRange refuses a request of nothing, and has defaults that it accepts."""
    containers = [{**each, "resources": {}} for each in pod["spec"]["containers"]]
    return {**pod, "spec": {**pod["spec"], "containers": containers}}


def _executor(plan: JobPlan, driver: Json) -> Json:
    """As near as can be told to the pod that the driver will ask for."""
    metadata = plan.executors.template["metadata"] | {"generateName": "executor-", "namespace": plan.job.namespace}
    metadata.pop("name", None)
    spec = {"serviceAccountName": driver["spec"].get("serviceAccountName", "default"), **plan.executors.pod_spec}
    pull_secrets = [{"name": name} for name in plan.conf.items(f"{K8S}container.image.pullSecrets")]
    spec["imagePullSecrets"] = [*spec.get("imagePullSecrets", ()), *pull_secrets]
    return {**driver, "metadata": metadata, "spec": spec}


def _claims_to_find(plan: JobPlan, role: Role, pod: Json) -> Iterator[str]:
    """Not those that are made with the pod, nor those that are named after an executor."""
    for volume in pod["spec"].get("volumes", ()):
        options = plan.conf.under(f"{K8S}{role}.volumes.persistentVolumeClaim.{volume['name']}.options.")
        name = volume.get("persistentVolumeClaim", {}).get("claimName")
        if name and "SPARK_EXECUTOR_ID" not in name and not {"storageClass", "sizeLimit"} <= options.keys():
            yield name


def _stand_in(plan: JobPlan, pod: Json, not_made_yet: set[str]) -> Json:
    real = pod["spec"]
    volumes = [
        volume
        for volume in real.get("volumes", ())
        if _VOLUME_KINDS & volume.keys() and volume.get("configMap", {}).get("name") not in not_made_yet
    ]
    containers = [_idle(each) for each in (*real["containers"], *real.get("initContainers", ()))]
    # The kubelet sets up only the volumes that are mounted.
    containers[0]["volumeMounts"] = [{"name": each["name"], "mountPath": f"/trial/{each['name']}"} for each in volumes]
    spec = {field: real[field] for field in _POD_FIELDS if field in real} | {
        "containers": containers,
        "volumes": volumes,
        "restartPolicy": "Never",
        "terminationGracePeriodSeconds": 0,
        # Never ready, so that no Service which selects the user's labels sends it traffic.
        "readinessGates": [{"conditionType": f"{labels.GROUP}/never"}],
    }
    # Affinity to pods is left out: it may well forbid a place beside the old ones.
    if node_affinity := real.get("affinity", {}).get("nodeAffinity"):
        spec["affinity"] = {"nodeAffinity": node_affinity}
    # An admission policy may require the user's own.
    metadata: Json = {
        field: {
            key: value for key, value in pod["metadata"].get(field, {}).items() if not key.startswith(_CLAIMING_KEYS)
        }
        for field in ("labels", "annotations")
    }
    metadata["labels"] |= {labels.LAUNCHED_BY: "true", labels.APP_NAME: plan.job.name, labels.SPARK_ROLE: TRIAL_ROLE}
    metadata |= {"namespace": plan.job.namespace, "ownerReferences": [plan.job.owner_reference()]}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}


def _idle(container: Json) -> Json:
    """An image that lacks `true` fails to start it, which proves as much: it was pulled, and its references found."""
    env = [each for each in container.get("env", ()) if _KEY_REFERENCES & each.get("valueFrom", {}).keys()]
    kept = {field: container[field] for field in _CONTAINER_FIELDS if field in container}
    return kept | {"command": ["true"], "env": env, "resources": {"requests": _NOTHING, "limits": _NOTHING}}
