"""A job in a Kueue queue, for tests beside the real Kueue and for those that replay its writes."""

from tests.support.objects import application, merged
from tests.support.recordings import recorded, replay
from tests.support.webhooks import ALLOW, patching, webhook

WORKLOAD_API = "kueue.x-k8s.io/v1beta2"
QUEUE_LABEL = "kueue.x-k8s.io/queue-name"
FLAVOR_LABELS = {"pool": "batch"}
FLAVOR_TOLERATION = {"key": "batch", "operator": "Exists", "effect": "NoSchedule"}
OWN_TOLERATION = {"key": "spot", "operator": "Exists"}


def queued_job(name, namespace, queue, *, priority=None, **spec):
    """It asks for two CPUs, and has every field that an admission overwrites or removes."""
    role = {"coreRequest": "1", "memory": "512m", "tolerations": [OWN_TOLERATION]}
    sized = {"nodeSelector": {"zone": "a"}, "driver": role | {"nodeSelector": {"disk": "ssd"}}, "executor": role}
    labels = {QUEUE_LABEL: queue} | ({"kueue.x-k8s.io/priority-class": priority} if priority else {})
    return merged(application(name, namespace, metadata={"labels": labels}, **sized), {"spec": spec})


def sync(job, queue=None, **spec):
    """Apply the manifest of a `Jobs`, as Argo CD and Flux do."""
    return job.client.apply(queued_job(job.name, job.namespace, queue or job.name, **spec), manager="sync")


def play(job, step):
    """Kueue's recorded write: admit, evict or readmit."""
    return replay(job.client, job.get(), recorded("kueue")[step])


def add_workload(job, conditions):
    """With the recorded conditions of a `pending` or a `finished` one."""
    labels = {"kueue.x-k8s.io/job-uid": job.get()["metadata"]["uid"]}
    metadata = {"generateName": f"{job.name}-", "namespace": job.namespace, "labels": labels}
    workload = {"apiVersion": WORKLOAD_API, "kind": "Workload", "metadata": metadata, "spec": {"active": True}}
    return job.client.create(workload | {"status": {"conditions": recorded("kueue")[conditions]}})


def recorded_webhook(cluster, namespace):
    """Gives Kueue's recorded answer to each creation of a queued job in the namespace."""

    def answer(request):
        if request["operation"] != "CREATE" or QUEUE_LABEL not in request["object"]["metadata"].get("labels", ()):
            return ALLOW
        # Its zero values are for the fields that a job lacks.
        present = [f"/spec/{field}" for field in request["object"]["spec"]]
        return patching(*(step for step in recorded("kueue")["webhook"] if step["path"] not in present))

    return webhook(cluster, namespace, ["sparkapplications"], answer)
