"""What a queue, a scheduler or a platform refuses, and the operator cannot put right."""

import re
from collections.abc import Callable, Iterator, Sequence

from sparkwright.live.client import Client
from sparkwright.live.doctor.access import values_of
from sparkwright.live.doctor.check import Check, Level
from sparkwright.live.installs import Install
from sparkwright.live.objects import name_of, namespace_of, part
from sparkwright.text import counted, some
from sparkwright_sidecar.api.base import Json
from sparkwright_sidecar.api.conditions import READY
from sparkwright_sidecar.api.kinds import CLUSTER, HISTORY, Kind
from sparkwright_sidecar.spark.cluster.status import MASTER_READY
from sparkwright_sidecar.views.application import ApplicationView
from sparkwright_sidecar.views.base import AnyView

# The first that honours scheduling gates. An older one binds a gated driver, is refused, and does not try again.
_OLDEST_YUNIKORN = (1, 7)
# Tags are scheduler-1.7.0, scheduler-plugin-1.7.0 or scheduler-amd64-1.7.0. Its other programs share the repository.
_YUNIKORN_IMAGE = re.compile(r"yunikorn[^/]*:scheduler-(?:[a-z0-9]+-)*?(?:v?(\d+)\.(\d+)|[^-]*$)")
_YUNIKORN_CONTAINER = "yunikorn-scheduler-k8s"
_OPENSHIFT_RANGE = "openshift.io/sa.scc.uid-range"


def check_yunikorn(client: Client, installs: Sequence[Install]) -> Iterator[Check]:
    """Also if no release allows it: its admission controller hands it every pod by default."""
    is_allowed = any(map(allows_yunikorn, installs))
    found = [
        _judge_yunikorn(f"{namespace_of(deployment)}/{name_of(deployment)}", image, is_allowed=is_allowed)
        for deployment in client.list("Deployment")
        for container in deployment["spec"]["template"]["spec"]["containers"]
        if _YUNIKORN_IMAGE.search(image := container.get("image", "")) or container["name"] == _YUNIKORN_CONTAINER
    ]
    yield from found
    if is_allowed and not found:
        message = "batchSchedulers.yunikorn is on, but no Deployment looks like its scheduler; jobs need {}.{} or later"
        yield Check(Level.UNKNOWN, "yunikorn", message.format(*_OLDEST_YUNIKORN))


def allows_yunikorn(install: Install) -> bool:
    return values_of(install).batch_schedulers.yunikorn


def _judge_yunikorn(title: str, image: str, *, is_allowed: bool) -> Check:
    oldest, tag = "{}.{}".format(*_OLDEST_YUNIKORN), _YUNIKORN_IMAGE.search(image)
    if tag is None or tag[1] is None:
        return Check(Level.UNKNOWN, "yunikorn", f"{title} runs {image}, which names no version; jobs need {oldest}")
    message = f"{title} is YuniKorn {tag[1]}.{tag[2]}"
    if (int(tag[1]), int(tag[2])) >= _OLDEST_YUNIKORN:
        return Check(Level.OK, "yunikorn", message)
    return Check(
        Level.ERROR if is_allowed else Level.WARNING,
        "yunikorn",
        f"{message}, which ignores scheduling gates, so a driver that it is given may never be scheduled",
        f"upgrade it to {oldest} or later.",
    )


def check_openshift(client: Client, objects: Sequence[AnyView]) -> Iterator[Check]:
    """A pod that runs has been allowed its user and group, by another SCC than restricted-v2."""

    def on_openshift(kind: Kind, condition: str, has_our_id: Callable[[Json], bool]) -> list[str]:
        return [
            f"{obj.namespace}/{obj.name}"
            for obj in objects
            if obj.kind is kind
            and has_our_id(obj.spec)
            and not obj.status.true_condition(condition)
            and _OPENSHIFT_RANGE in part(client.find("Namespace", obj.namespace), "metadata", "annotations")
        ]

    if refused := on_openshift(CLUSTER, MASTER_READY, lambda spec: _has_our_group(part(spec, "master"))):
        message = f"restricted-v2 refuses the fsGroup that a recovery volume gives the master of {some(refused)}"
        yield Check(Level.WARNING, "openshift", message, "set spec.master.recovery.setFsGroup to false.")
    if refused := on_openshift(HISTORY, READY, _has_our_user_or_group):
        message = f"restricted-v2 refuses the user or group 185 of the history server {some(refused)}"
        fix = (
            "set runAsNonRoot to true in spec.template.spec.securityContext, and with a claim spec.setFsGroup to false."
        )
        yield Check(Level.WARNING, "openshift", message, fix)


def _has_our_user_or_group(history: Json) -> bool:
    security = part(history, "template", "spec", "securityContext")
    has_our_group = history.get("claimName") and history.get("setFsGroup") is not False and "fsGroup" not in security
    return bool(has_our_group) or security.keys().isdisjoint(("runAsNonRoot", "runAsUser"))


def _has_our_group(master: Json) -> bool:
    is_wanted = "recovery" in master and part(master, "recovery").get("setFsGroup") is not False
    return is_wanted and "fsGroup" not in part(master, "template", "spec", "securityContext")


def check_queues(install: Install, jobs: list[AnyView], *, may_requeue: bool) -> Iterator[Check]:
    submitted = [job for job in jobs if isinstance(job, ApplicationView) and job.queue and job.status.submission_id]
    if unadmitted := [f"{job.namespace}/{job.name}" for job in submitted if not job.has_kueue_record]:
        advice = (
            "turn on Kueue's feature gate SparkApplicationIntegration, and list sparkoperator.k8s.io/sparkapplication "
            "among its frameworks."
        )
        yield Check(Level.WARNING, "kueue", f"jobs that name a queue ran without admission: {some(unadmitted)}", advice)
    elif submitted and not may_requeue:
        message = f"{install.title} may not send a job back to its queue, so a rerun or a retried submission would wait"
        yield Check(Level.WARNING, "kueue", message, "set the value kueue.enabled.")
    elif submitted:
        yield Check(Level.OK, "kueue", f"Kueue has admitted {counted(len(submitted), 'job')} of {install.title}")
